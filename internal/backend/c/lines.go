package c

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// A Layout tells how a compiler counts the lines of the user's file.
type Layout interface {
	// Presumed returns the position that it gives to an offset.
	Presumed(offset int) diag.Pos
	// Rejoins returns the offsets at which a build that skips the given one goes on.
	Rejoins(offset int) []int
}

// A Numbering keeps the positions of the user's text, by #line directives.
type Numbering struct {
	Layout Layout
	// Folds gives each generated line the position of its region. Otherwise they count
	// as lines of a file named <polyloop>, which leaves them easier to read.
	Folds bool
	Edits []Edit
}

// An Edit replaces a part of one directive of the user's.
type Edit struct {
	Start, End int
	Text       string
}

// Emit is like the function Emit, but __FILE__ and __LINE__ keep their values.
func (n Numbering) Emit(file *loops.File, kernels []*loops.Kernel, t target.Target) []byte {
	if len(kernels) == 0 {
		return file.Text
	}
	var all []insertion
	resumes := []int{textStart(file.Text)}
	for _, in := range insertions(file, kernels, t) {
		resumes = append(resumes, n.Layout.Rejoins(in.offset)...)
		in.text = n.generated(in) + n.resume(in.offset)
		if !startsLine(file.Text, in.offset) {
			in.text = "\n" + in.text
		}
		all = append(all, in)
	}
	for _, edit := range n.Edits {
		splices := strings.Repeat("\\\n", strings.Count(string(file.Text[edit.Start:edit.End]), "\n"))
		all = append(all, insertion{offset: edit.Start, replaces: edit.End - edit.Start, text: edit.Text + splices})
	}
	slices.Sort(resumes)
	for _, offset := range slices.Compact(resumes) {
		if offset < len(file.Text) {
			all = append(all, insertion{offset: offset, text: n.resume(offset)})
		}
	}
	return splice(file.Text, all)
}

// startsLine reports whether a directive may stand at an offset.
func startsLine(text []byte, offset int) bool {
	return offset == textStart(text) ||
		endsLine(text[offset-1]) && !strings.HasSuffix(strings.TrimRight(string(text[max(0, offset-3):offset]), "\r\n"), `\`)
}

// generated returns the text of an insertion as numbered lines.
func (n Numbering) generated(in insertion) string {
	text := strings.TrimRight(strings.TrimPrefix(in.text, "\n"), " \t\n") + "\n"
	if !n.Folds {
		return lineDirective(diag.Pos{File: "<polyloop>", Line: 1}) + text
	}
	var numbered strings.Builder
	directive, continued := lineDirective(n.Layout.Presumed(in.origin)), false
	for line := range strings.Lines(text) {
		if !continued {
			numbered.WriteString(directive)
		}
		numbered.WriteString(line)
		continued = strings.HasSuffix(line, "\\\n")
	}
	return numbered.String()
}

// resume returns what puts the user's text at an offset back in its line and column.
func (n Numbering) resume(offset int) string {
	pos := n.Layout.Presumed(offset)
	return lineDirective(pos) + strings.Repeat(" ", pos.Column-1)
}

func lineDirective(pos diag.Pos) string {
	return fmt.Sprintf("#line %d %s\n", pos.Line, stringLiteral(pos.File))
}
