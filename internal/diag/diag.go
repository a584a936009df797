// Package diag holds diagnostics as data: a position, a cause and what to change.
package diag

import (
	"fmt"
	"strings"
)

// A Pos is a place in a source file. Line and Column count from 1; 0 means unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Advance returns the position of a line and column in a text that begins at p.
func (p Pos) Advance(line, column int) Pos {
	if line == 1 {
		column += p.Column - 1
	}
	return Pos{p.File, p.Line + line - 1, column}
}

// A Diagnostic says why input was rejected or a region was left alone.
type Diagnostic struct {
	Pos   Pos
	Cause string
	Hint  string // what to change; may be empty

	Conflict *Conflict // the evidence, if a plan breaks a dependence
}

// At returns a diagnostic with a formatted cause.
func At(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: pos, Cause: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint and returns d.
func (d *Diagnostic) WithHint(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

func (d *Diagnostic) Error() string {
	text := d.Cause
	if d.Pos.File != "" {
		text = d.Pos.String() + ": " + text
	}
	if d.Conflict != nil {
		text += "\n  " + strings.Join(d.Conflict.lines(), "\n  ")
	}
	if d.Hint != "" {
		text += "\n  hint: " + d.Hint
	}
	return text
}

// Count writes a number with its noun, as in "2 trials".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
