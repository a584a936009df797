package c

import (
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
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
	for it := range cpp.Lex(strings.ReplaceAll(string(text), "\r", "\n")) {
		hasLoop = hasLoop || it.Text == "for" || it.Text == "while" || it.Pragma() == "scop"
		hasPlan = hasPlan || isPlan(it)
	}
	return hasLoop, hasPlan
}

func (u *unit) seesPositions() bool {
	reached := u.history.Reach(cpp.Words(u.Items))
	return slices.ContainsFunc([]string{"__LINE__", "__FILE__", "__FILE_NAME__", "__builtin_LINE", "__builtin_FILE"},
		func(name string) bool { return reached[name] })
}

// writtenHeaderNames returns the quoted names in directives, skipped ones included.
func (u *unit) writtenHeaderNames() []HeaderName {
	var names []HeaderName
	for _, it := range u.Items {
		for i, word := range it.Words {
			isOperand := i == 1 && (it.Directive() == "include" || it.Directive() == "import") ||
				i > 2 && it.Words[i-2].Text == "__has_include"
			if isOperand && word.Text[0] == '"' {
				names = append(names, HeaderName{word.Offset, u.TokenEnd(word), strings.Trim(word.Text, `"`)})
			}
		}
	}
	return names
}

// Presumed returns the position that a compiler gives to an offset, after the file's own #line directives.
func (f *File) Presumed(offset int) diag.Pos {
	return f.unit.Presumed(offset, f.unit.isActive)
}

// Rejoins returns the offsets at which a build that skips the given one goes on: those
// after the later directives of each #if around it.
func (f *File) Rejoins(offset int) []int {
	var offsets []int
	depth := 0
	for _, it := range f.unit.Items[f.unit.Index(offset):] {
		switch ends := it.Directive() == "endif"; {
		case it.OpensConditional():
			depth++
		case depth == 0 && (ends || it.StartsAlternative()):
			offsets = append(offsets, it.Next)
		case ends:
			depth--
		}
	}
	return offsets
}
