package c

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"

	"polyloop/internal/diag"
)

// A source is the text of the main file or of a header.
type source struct {
	name string
	// text has the offsets of the file, but is rid of what misleads cc/v4: a lone carriage
	// return is a newline, and #line directives and standard attributes are blank.
	text         string
	lineStarts   []int
	items        []item
	renumberings []renumbering
	runs         []codeRun // the active code, in order, as the survey first met it
	// entries counts how often the survey entered each arm of an #if, by the offset of its directive.
	entries map[int]int
	system  bool // it comes with the compiler
}

// wholeFile stands for the file itself among its entries.
const wholeFile = -1

// bytesPerItem is about what a system header has, most of it comments.
const bytesPerItem = 20

func newSource(name string, text []byte) *source {
	checkText(name, text)
	clean := bytes.Clone(text)
	s := &source{name: name, lineStarts: []int{0}, entries: map[int]int{}, items: make([]item, 0, len(text)/bytesPerItem)}
	for i, c := range text {
		if c == '\n' || c == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")) {
			clean[i] = '\n'
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	var depth rawDepth
	for it := range lex(string(clean)) {
		if directive := it.directive(); directive == "line" || directive != "" && isNumber(directive) {
			if r, ok := readRenumbering(it); ok {
				s.renumberings = append(s.renumberings, r)
			}
			blank(clean[it.offset:it.next])
			continue
		}
		joinDigits(clean, &it.token)
		for i := range it.words {
			joinDigits(clean, &it.words[i])
		}
		s.items = append(s.items, it)
		depth.check(s, it)
	}
	blankAttributes(clean)
	s.text = string(clean)
	return s
}

// joinDigits takes the separators out of a number such as 1'000, which cc/v4 does not know.
func joinDigits(text []byte, t *token) {
	if isNumber(t.text) && strings.Contains(t.text, "'") && bytes.HasPrefix(text[t.offset:], []byte(t.text)) {
		blank(text[t.offset:][:len(t.text)])
		t.text = strings.ReplaceAll(t.text, "'", "")
		copy(text[t.offset:], t.text)
	}
}

// blankAttributes removes the standard attributes of C23, which cc/v4 lacks and which change no meaning.
func blankAttributes(text []byte) {
	if !bytes.Contains(text, []byte("[[")) {
		return
	}
	standard := regexp.MustCompile(`\[\[\s*(deprecated|fallthrough|maybe_unused|nodiscard|noreturn)\s*(\("[^"\n]*"\))?\s*\]\]`)
	for _, attribute := range standard.FindAll(text, -1) {
		blank(attribute)
	}
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func (s *source) pos(offset int) diag.Pos {
	line := sort.SearchInts(s.lineStarts, offset+1)
	column := offset - s.lineStarts[line-1] + 1
	if line == 1 && strings.HasPrefix(s.text, byteOrderMark) {
		column = max(1, column-len(byteOrderMark))
	}
	return diag.Pos{File: s.name, Line: line, Column: column}
}

// find returns the position of the first token of code that starts with prefix, or else of the file.
func (s *source) find(prefix string) diag.Pos {
	if i := slices.IndexFunc(s.items, func(it item) bool { return strings.HasPrefix(it.text, prefix) }); i >= 0 {
		return s.pos(s.items[i].offset)
	}
	return diag.Pos{File: s.name}
}

// index returns the index of the first item at or after offset.
func (s *source) index(offset int) int {
	i, _ := slices.BinarySearchFunc(s.items, offset, func(it item, offset int) int { return it.offset - offset })
	return i
}

// between returns the items from offset start up to offset end.
func (s *source) between(start, end int) []item {
	return s.items[s.index(start):s.index(max(start, end))]
}

// lineStart returns the offset at which the line holding offset begins.
func (s *source) lineStart(offset int) int { return s.lineStarts[s.pos(offset).Line-1] }

// A branch is one arm of an #if, as the indexes of the directives around it.
type branch struct{ open, close int }

// branches returns, for each item, the innermost arm that it stands in. The directives of an #if
// stand outside it only if text may be inserted before them, that is, #if does and #else does not.
func (s *source) branches() []*branch {
	stack := []*branch{{open: -1, close: len(s.items)}}
	of := make([]*branch, len(s.items))
	for i, it := range s.items {
		of[i] = stack[len(stack)-1]
		if (it.startsAlternative() || it.directive() == "endif") && len(stack) > 1 {
			of[i].close, stack = i, stack[:len(stack)-1]
		}
		if it.opensConditional() || it.startsAlternative() {
			stack = append(stack, &branch{open: i, close: len(s.items)})
		}
	}
	return of
}

func (b *branch) holds(index int) bool { return b.open < index && index <= b.close }

// runAt returns the active code that holds an offset, or nil.
func (s *source) runAt(offset int) *codeRun {
	i := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].end > offset })
	if i == len(s.runs) || offset < s.runs[i].start {
		return nil
	}
	return &s.runs[i]
}

// isTaken reports whether the arm that a directive opens is active.
func (s *source) isTaken(directive item) bool { return s.entries[directive.offset] > 0 }

// armsFrom returns the arms of the #if that is item i, given the result of branches.
func (s *source) armsFrom(branches []*branch, i int) []*branch {
	var arms []*branch
	for ; i+1 < len(s.items) && s.items[i].directive() != "endif"; i = branches[i+1].close {
		arms = append(arms, branches[i+1])
	}
	return arms
}
