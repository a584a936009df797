// Package cpp sees a C file as the preprocessor does: tokens, directives, arms of #if and macros.
// Unlike a parser it keeps what another build would read, and knows which macro a token came from.
//
// Input that passes a limit makes it panic with a *diag.Diagnostic.
package cpp

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"

	"polyloop/internal/diag"
)

// A Source is the text of the main file or of a header.
type Source struct {
	Name string
	// Text has the offsets of the file, but is rid of what misleads cc/v4: a lone carriage
	// return is a newline, and #line directives and standard attributes are blank.
	Text         string
	LineStarts   []int
	Items        []Item
	renumberings []renumbering
	System       bool // it comes with the compiler

	// Whoever follows the preprocessor through the file sets the rest.
	Runs []CodeRun // the active code, in order, as it was first met
	// Entries counts how often each arm of an #if was entered, by the offset of its directive.
	Entries map[int]int
}

// WholeFile stands for the file itself among its entries.
const WholeFile = -1

// bytesPerItem is about what a system header has, most of it comments.
const bytesPerItem = 20

// NewSource splits a file into items.
func NewSource(name string, text []byte) *Source {
	checkText(name, text)
	clean := bytes.Clone(text)
	s := &Source{Name: name, LineStarts: []int{0}, Entries: map[int]int{}, Items: make([]Item, 0, len(text)/bytesPerItem)}
	for i, c := range text {
		if c == '\n' || c == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")) {
			clean[i] = '\n'
			s.LineStarts = append(s.LineStarts, i+1)
		}
	}
	var depth rawDepth
	for it := range Lex(string(clean)) {
		if directive := it.Directive(); directive == "line" || directive != "" && IsNumber(directive) {
			if r, ok := readRenumbering(it); ok {
				s.renumberings = append(s.renumberings, r)
			}
			Blank(clean[it.Offset:it.Next])
			continue
		}
		joinDigits(clean, &it.Token)
		for i := range it.Words {
			joinDigits(clean, &it.Words[i])
		}
		s.Items = append(s.Items, it)
		depth.check(s, it)
	}
	blankAttributes(clean)
	s.Text = string(clean)
	return s
}

// joinDigits takes the separators out of a number such as 1'000, which cc/v4 does not know.
func joinDigits(text []byte, t *Token) {
	if IsNumber(t.Text) && strings.Contains(t.Text, "'") && bytes.HasPrefix(text[t.Offset:], []byte(t.Text)) {
		Blank(text[t.Offset:][:len(t.Text)])
		t.Text = strings.ReplaceAll(t.Text, "'", "")
		copy(text[t.Offset:], t.Text)
	}
}

// blankAttributes removes the standard attributes of C23, which cc/v4 lacks and which change no meaning.
func blankAttributes(text []byte) {
	if !bytes.Contains(text, []byte("[[")) {
		return
	}
	standard := regexp.MustCompile(`\[\[\s*(deprecated|fallthrough|maybe_unused|nodiscard|noreturn)\s*(\("[^"\n]*"\))?\s*\]\]`)
	for _, attribute := range standard.FindAll(text, -1) {
		Blank(attribute)
	}
}

// Blank overwrites text with spaces, but for its newlines.
func Blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// Pos returns the line and column of an offset.
func (s *Source) Pos(offset int) diag.Pos {
	line := sort.SearchInts(s.LineStarts, offset+1)
	column := offset - s.LineStarts[line-1] + 1
	if line == 1 && strings.HasPrefix(s.Text, byteOrderMark) {
		column = max(1, column-len(byteOrderMark))
	}
	return diag.Pos{File: s.Name, Line: line, Column: column}
}

// Find returns the position of the first token of code that starts with prefix, or else of the file.
func (s *Source) Find(prefix string) diag.Pos {
	if i := slices.IndexFunc(s.Items, func(it Item) bool { return strings.HasPrefix(it.Text, prefix) }); i >= 0 {
		return s.Pos(s.Items[i].Offset)
	}
	return diag.Pos{File: s.Name}
}

// Index returns the index of the first item at or after offset.
func (s *Source) Index(offset int) int {
	i, _ := slices.BinarySearchFunc(s.Items, offset, func(it Item, offset int) int { return it.Offset - offset })
	return i
}

// Between returns the items from offset start up to offset end.
func (s *Source) Between(start, end int) []Item {
	return s.Items[s.Index(start):s.Index(max(start, end))]
}

// LineStart returns the offset at which the line holding offset begins.
func (s *Source) LineStart(offset int) int { return s.LineStarts[s.Pos(offset).Line-1] }

// RunAt returns the active code that holds an offset, or nil.
func (s *Source) RunAt(offset int) *CodeRun {
	i := sort.Search(len(s.Runs), func(i int) bool { return s.Runs[i].End > offset })
	if i == len(s.Runs) || offset < s.Runs[i].Start {
		return nil
	}
	return &s.Runs[i]
}

// AfterCall returns the index after item i and, if that is a macro's name, after its arguments.
func (s *Source) AfterCall(i int) int {
	end := i + 1
	for depth := 0; IsIdentifier(s.Items[i].Text) && end < len(s.Items) && (depth > 0 || s.Items[end].Text == "("); end++ {
		depth += Nesting(s.Items[end].Text)
	}
	return end
}

// TokenEnd returns the offset after a token, which backslash-newlines may have split.
func (s *Source) TokenEnd(t Token) int {
	at := t.Offset
	for range len(t.Text) {
		for strings.HasPrefix(s.Text[at:], "\\\n") || strings.HasPrefix(s.Text[at:], "\\\r\n") {
			at += strings.IndexByte(s.Text[at:], '\n') + 1
		}
		at++
	}
	return at
}

// MacroDirectives returns the directives between two offsets that bear on macros.
func (s *Source) MacroDirectives(start, end int) string {
	var text strings.Builder
	for _, it := range s.Between(start, end) {
		if slices.Contains([]string{"define", "undef", "include", "endif"}, it.Directive()) || it.OpensConditional() ||
			it.StartsAlternative() || strings.HasSuffix(it.Pragma(), "_macro") {
			text.WriteString(s.Text[it.Offset:it.Next])
		}
	}
	return text.String()
}

// A CodeRun is the code between two directives.
type CodeRun struct {
	Start, End int // offsets in the file
	Macros     MacroTable
}
