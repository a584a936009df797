package c

import (
	"iter"
	"slices"
	"strings"
)

// A token is a preprocessing token, as written.
type token struct {
	text   string
	offset int
	spaced bool // white space or a comment comes before it
}

// An item is a token of code, or a whole directive.
type item struct {
	token
	words []token // what follows the # of a directive
	// lead is where the item's line begins, or the comment lines just above it; -1 if the
	// item is not the first of its line.
	lead int
	next int // where the following line begins; -1 if the item is not the last of its line
}

// directive returns the name of a directive, such as "define", and "" for code.
func (it item) directive() string {
	switch {
	case it.text != "#" || it.lead < 0:
		return ""
	case len(it.words) == 0:
		return "#"
	}
	return it.words[0].text
}

// pragma returns the first word of a #pragma, and "" for anything else.
func (it item) pragma() string {
	if it.directive() != "pragma" || len(it.words) < 2 {
		return ""
	}
	return it.words[1].text
}

func (it item) opensConditional() bool  { return strings.HasPrefix(it.directive(), "if") }
func (it item) startsAlternative() bool { return strings.HasPrefix(it.directive(), "el") }

func (it item) isConditional() bool {
	return it.opensConditional() || it.startsAlternative() || it.directive() == "endif"
}

const byteOrderMark = "\xef\xbb\xbf"

// A lexer splits text, from which each backslash-newline has been removed, into tokens.
type lexer struct {
	text    string
	at      int
	splices []int // where in text something was removed
	removed []int // removed[i] is the total length of the first i splices
}

func newLexer(text string) *lexer {
	l := &lexer{removed: []int{0}}
	var joined strings.Builder
	joined.Grow(len(text))
	for line := range strings.Lines(text) {
		kept := strings.TrimSuffix(strings.TrimSuffix(line, "\\\n"), "\\\r\n")
		joined.WriteString(kept)
		if len(kept) < len(line) {
			l.splices = append(l.splices, joined.Len())
			l.removed = append(l.removed, l.removed[len(l.removed)-1]+len(line)-len(kept))
		}
	}
	l.text = joined.String()
	if strings.HasPrefix(text, byteOrderMark) {
		l.at = len(byteOrderMark)
	}
	return l
}

// original returns the first offset in the file that corresponds to an offset in l.text.
func (l *lexer) original(offset int) int {
	before, _ := slices.BinarySearch(l.splices, offset)
	return offset + l.removed[before]
}

// lex returns the items of text. It accepts anything, since skipped groups need not be C.
func lex(text string) iter.Seq[item] {
	return func(yield func(item) bool) {
		l := newLexer(text)
		var line []token
		for lead := l.at; l.at < len(l.text); {
			start := l.at
			line = l.appendLine(line[:0])
			if len(line) > 0 && !yieldLine(line, l.original(lead), l.original(l.at), yield) {
				return
			}
			if len(line) > 0 || strings.TrimSpace(l.text[start:l.at]) == "" {
				lead = l.at
			}
		}
	}
}

func yieldLine(line []token, lead, next int, yield func(item) bool) bool {
	if line[0].text == "#" {
		return yield(item{token: line[0], words: slices.Clone(line[1:]), lead: lead, next: next})
	}
	for i, t := range line {
		it := item{token: t, lead: lead, next: -1}
		if i == len(line)-1 {
			it.next = next
		}
		if !yield(it) {
			return false
		}
		lead = -1
	}
	return true
}

// appendLine appends the tokens up to the next newline that is not in a comment.
func (l *lexer) appendLine(line []token) []token {
	for spaced := true; l.at < len(l.text); {
		rest := l.text[l.at:]
		if rest[0] == '\n' {
			l.at++
			break
		}
		if n := blankLength(rest); n > 0 {
			l.at, spaced = l.at+n, true
			continue
		}
		n := tokenLength(rest)
		line = append(line, token{text: rest[:n], offset: l.original(l.at+1) - 1, spaced: spaced})
		l.at, spaced = l.at+n, false
	}
	return line
}

// blankLength returns the length of the white-space character or comment that s starts with.
func blankLength(s string) int {
	switch {
	case s[0] <= ' ':
		return 1
	case strings.HasPrefix(s, "//"):
		comment, _, _ := strings.Cut(s, "\n")
		return len(comment)
	case strings.HasPrefix(s, "/*"):
		_, rest, _ := strings.Cut(s[2:], "*/")
		return len(s) - len(rest)
	}
	return 0
}

func tokenLength(s string) int {
	switch {
	case isNumber(s):
		return numberLength(s)
	case isIdentifier(s):
		n := 1
		for n < len(s) && (isIdentifier(s[n:]) || isDigit(s[n])) {
			n++
		}
		return n
	case s[0] == '"' || s[0] == '\'':
		return quotedLength(s)
	}
	for n := min(3, len(s)); n > 1; n-- {
		switch s[:n] {
		case "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
			"*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##":
			return n
		}
	}
	return 1
}

func numberLength(s string) int {
	n := 1
	for n < len(s) && (isIdentifier(s[n:]) || isDigit(s[n]) || s[n] == '.' ||
		s[n] == '\'' && n+1 < len(s) && (isIdentifier(s[n+1:]) || isDigit(s[n+1])) ||
		(s[n] == '+' || s[n] == '-') && strings.IndexByte("eEpP", s[n-1]) >= 0) {
		n++
	}
	return n
}

// quotedLength lets an unterminated literal end with its line.
func quotedLength(s string) int {
	for n := 1; n < len(s); n++ {
		switch s[n] {
		case '\\':
			n++
		case '\n':
			return n
		case s[0]:
			return n + 1
		}
	}
	return len(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(s string) bool { return isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]) }

func isIdentifier(s string) bool {
	c := s[0]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$' || c >= 0x80
}

// words returns the text of the items that are not directives.
func words(items []item) []string {
	all := make([]string, 0, len(items))
	for i := range items {
		if it := &items[i]; it.text != "#" || it.lead < 0 {
			all = append(all, it.text)
		}
	}
	return all
}
