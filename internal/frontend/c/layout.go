package c

import (
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A File is a translated file, and what it takes to edit and move its text without changing its meaning.
type File struct {
	*loops.File
	// SeesPositions is set if the file may use __LINE__ or __FILE__, as assert does.
	SeesPositions bool
	// Quoted lists the headers that the file looks for in its own directory first.
	Quoted []HeaderName

	unit *unit
}

// A HeaderName is the operand of #include or __has_include.
type HeaderName struct {
	Start, End int // offsets of the string, or of the macros that expand to it
	Name       string
}

// Glance reports, without preprocessing, whether a file may have a loop and a plan of its own.
func Glance(text []byte) (hasLoop, hasPlan bool) {
	for it := range lex(strings.ReplaceAll(string(text), "\r", "\n")) {
		hasLoop = hasLoop || it.text == "for" || it.text == "while" || it.pragma() == "scop"
		hasPlan = hasPlan || it.isPlan()
	}
	return hasLoop, hasPlan
}

func (u *unit) seesPositions() bool {
	reached := u.history.reach(words(u.items))
	return slices.ContainsFunc([]string{"__LINE__", "__FILE__", "__FILE_NAME__", "__builtin_LINE", "__builtin_FILE"},
		func(name string) bool { return reached[name] })
}

// writtenHeaderNames returns the quoted names in directives, skipped ones included.
func (s *source) writtenHeaderNames() []HeaderName {
	var names []HeaderName
	for _, it := range s.items {
		for i, word := range it.words {
			isOperand := i == 1 && (it.directive() == "include" || it.directive() == "import") ||
				i > 2 && it.words[i-2].text == "__has_include"
			if isOperand && word.text[0] == '"' {
				names = append(names, HeaderName{word.offset, s.tokenEnd(word), strings.Trim(word.text, `"`)})
			}
		}
	}
	return names
}

// tokenEnd returns the offset after a token, which backslash-newlines may have split.
func (s *source) tokenEnd(t token) int {
	at := t.offset
	for range len(t.text) {
		for strings.HasPrefix(s.text[at:], "\\\n") || strings.HasPrefix(s.text[at:], "\\\r\n") {
			at += strings.IndexByte(s.text[at:], '\n') + 1
		}
		at++
	}
	return at
}

// A renumbering is a #line directive.
type renumbering struct {
	next int // the offset of the line that it numbers
	line int
	name string // empty if it stays
}

// readRenumbering reads #line 7 "name" or # 7 "name", unless it uses macros.
func readRenumbering(it item) (renumbering, bool) {
	operands := slices.DeleteFunc(slices.Clone(it.words), func(t token) bool { return t.text == "line" })
	if len(operands) == 0 {
		return renumbering{}, false
	}
	r := renumbering{next: it.next}
	var err error
	if r.line, err = strconv.Atoi(operands[0].text); err == nil && len(operands) > 1 {
		r.name, err = strconv.Unquote(operands[1].text)
	}
	return r, err == nil
}

// Presumed returns the position that a compiler gives to an offset, after the file's own #line directives.
func (f *File) Presumed(offset int) diag.Pos {
	u := f.unit
	physical := u.pos(offset)
	presumed := physical
	for _, r := range u.renumberings {
		if r.next <= offset && u.isActive(r.next) {
			presumed.Line = r.line + physical.Line - u.pos(r.next).Line
			if r.name != "" {
				presumed.File = r.name
			}
		}
	}
	return presumed
}

// Rejoins returns the offsets at which a build that skips the given one goes on: those
// after the later directives of each #if around it.
func (f *File) Rejoins(offset int) []int {
	var offsets []int
	depth := 0
	for _, it := range f.unit.items[f.unit.index(offset):] {
		switch ends := it.directive() == "endif"; {
		case it.opensConditional():
			depth++
		case depth == 0 && (ends || it.startsAlternative()):
			offsets = append(offsets, it.next)
		case ends:
			depth--
		}
	}
	return offsets
}
