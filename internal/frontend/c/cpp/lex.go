package cpp

import (
	"iter"
	"slices"
	"strings"
)

// A Token is a preprocessing token, as written.
type Token struct {
	Text   string
	Offset int
	Spaced bool // white space or a comment comes before it
}

// An Item is a token of code, or a whole directive.
type Item struct {
	Token
	Words []Token // what follows the # of a directive
	// Lead is where the item's line begins, or the comment lines just above it; -1 if the
	// item is not the first of its line.
	Lead int
	Next int // where the following line begins; -1 if the item is not the last of its line
}

// Directive returns the name of a directive, such as "define", and "" for code.
func (it Item) Directive() string {
	switch {
	case it.Text != "#" || it.Lead < 0:
		return ""
	case len(it.Words) == 0:
		return "#"
	}
	return it.Words[0].Text
}

// Pragma returns the first word of a #pragma, and "" for anything else.
func (it Item) Pragma() string {
	if it.Directive() != "pragma" || len(it.Words) < 2 {
		return ""
	}
	return it.Words[1].Text
}

// OpensConditional reports whether it is #if, #ifdef or #ifndef.
func (it Item) OpensConditional() bool { return strings.HasPrefix(it.Directive(), "if") }

// StartsAlternative reports whether it is #else, #elif or their kin.
func (it Item) StartsAlternative() bool { return strings.HasPrefix(it.Directive(), "el") }

// IsConditional reports whether it is any directive of an #if.
func (it Item) IsConditional() bool {
	return it.OpensConditional() || it.StartsAlternative() || it.Directive() == "endif"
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

// Lex returns the items of text. It accepts anything, since skipped groups need not be C.
func Lex(text string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		l := newLexer(text)
		var line []Token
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

func yieldLine(line []Token, lead, next int, yield func(Item) bool) bool {
	if line[0].Text == "#" {
		return yield(Item{Token: line[0], Words: slices.Clone(line[1:]), Lead: lead, Next: next})
	}
	for i, t := range line {
		it := Item{Token: t, Lead: lead, Next: -1}
		if i == len(line)-1 {
			it.Next = next
		}
		if !yield(it) {
			return false
		}
		lead = -1
	}
	return true
}

// appendLine appends the tokens up to the next newline that is not in a comment.
func (l *lexer) appendLine(line []Token) []Token {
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
		line = append(line, Token{Text: rest[:n], Offset: l.original(l.at+1) - 1, Spaced: spaced})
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
	case IsNumber(s):
		return numberLength(s)
	case IsIdentifier(s):
		n := 1
		for n < len(s) && (IsIdentifier(s[n:]) || isDigit(s[n])) {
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
	for n < len(s) && (IsIdentifier(s[n:]) || isDigit(s[n]) || s[n] == '.' ||
		s[n] == '\'' && n+1 < len(s) && (IsIdentifier(s[n+1:]) || isDigit(s[n+1])) ||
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

// IsNumber reports whether s starts with a number.
func IsNumber(s string) bool { return isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]) }

// IsIdentifier reports whether s starts with an identifier.
func IsIdentifier(s string) bool {
	c := s[0]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$' || c >= 0x80
}

// Words returns the text of the items that are not directives.
func Words(items []Item) []string {
	all := make([]string, 0, len(items))
	for i := range items {
		if it := &items[i]; it.Text != "#" || it.Lead < 0 {
			all = append(all, it.Text)
		}
	}
	return all
}

// HasWord reports whether a directive has one of the words.
func (it Item) HasWord(words ...string) bool {
	return slices.ContainsFunc(it.Words, func(t Token) bool { return slices.Contains(words, t.Text) })
}

// Bracket returns 1 for any opening bracket, -1 for a closing one, and else 0.
func Bracket(word string) int {
	switch word {
	case "{", "[":
		return 1
	case "}", "]":
		return -1
	}
	return Nesting(word)
}
