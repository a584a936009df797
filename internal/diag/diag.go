// Package diag holds diagnostics as data: a position, a cause and what to change.
package diag

import "fmt"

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

// A Diagnostic says why input was rejected or a region was left alone.
type Diagnostic struct {
	Pos   Pos
	Cause string
	Hint  string // what to change; may be empty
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
	if d.Hint != "" {
		text += "\n  hint: " + d.Hint
	}
	return text
}
