package golang

import (
	"bytes"
	"slices"
)

// IsMarked reports whether a name from the command line stands for a function with a directive.
func (f *File) IsMarked(name string) bool {
	return slices.ContainsFunc(f.Functions, func(function *Function) bool { return function.Answers(name) })
}

// Marking returns the file with a directive for the named function, if it declares one that has none.
// The directive takes the place of a comment or a blank line if it can, so that no line moves.
func (f *Stubber) Marking(name string) (*Stubber, error) {
	at, declared := f.Declaration(name)
	if !declared || f.IsMarked(name) {
		return f, nil
	}
	start, end := spareLine(f.Text, at)
	return NewStubber(f.Name, slices.Concat(f.Text[:start], []byte("//polyloop:optimize polyloopTwinOf"+name+"\n"), f.Text[end:]))
}

// spareLine returns the line above an offset, or above the //go: lines there, if it means nothing. If not, start equals end.
func spareLine(text []byte, at int) (start, end int) {
	for end = at; end > 0 && text[end-1] == '\n'; end = start {
		start = bytes.LastIndexByte(text[:end-1], '\n') + 1
		switch line := bytes.TrimSpace(text[start:end]); {
		case bytes.HasPrefix(line, []byte("//go:")):
		case len(line) == 0, bytes.HasPrefix(line, []byte("//")) && !bytes.Contains(line, []byte("*/")):
			return start, end
		default:
			return at, at
		}
	}
	return at, at
}
