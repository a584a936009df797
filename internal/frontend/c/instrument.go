package c

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/frontend/c/cpp"
)

// An event is what the survey does when the preprocessor passes a place.
type event struct {
	file   *cpp.Source
	offset int
	happen func()
}

// An instrumenter writes the text of one file with the pragmas that trigger events.
type instrumenter struct {
	*survey
	file *cpp.Source
	// trusted is set if the file's code is left out, which saves most of the survey's time. The
	// system's code is trusted not to explode unless a macro of the user's gets into it.
	trusted  bool
	text     strings.Builder
	pending  []event       // for the next pragma
	sections []*[]cpp.Item // of each open #if, with its #elifs
}

func (s *survey) instrument(file *cpp.Source) string {
	in := &instrumenter{survey: s, file: file}
	in.trusted = file.System && !slices.ContainsFunc(file.Items, func(it cpp.Item) bool { return s.isOwn(it.Token) })
	in.text.Grow(len(file.Text) / 2)
	in.note(0, func() { file.Entries[cpp.WholeFile]++ })
	for items := file.Items; len(items) > 0; {
		n := slices.IndexFunc(items, func(it cpp.Item) bool { return it.Directive() != "" })
		switch {
		case n == 0:
			in.directive(items[0])
			n = 1
		case n < 0:
			n = len(items)
			fallthrough
		default:
			in.code(items[:n])
		}
		items = items[n:]
	}
	in.flush()
	return in.text.String()
}

func (s *survey) isOwn(t cpp.Token) bool { return s.own[t.Text] }

func (in *instrumenter) code(run []cpp.Item) {
	if !in.trusted {
		in.note(run[0].Offset, func() { in.noteRun(in.file, run); in.checkCode(in.file, run) })
		in.write(run[0].Offset, run[len(run)-1].Next)
	}
}

func (in *instrumenter) directive(it cpp.Item) {
	file := in.file
	if change := in.macros.ChangeBy(it, file.Name == builtinName); change != nil {
		in.own[it.Words[1].Text] = in.own[it.Words[1].Text] || !file.System
		in.text.WriteString(file.Text[it.Offset:it.Next]) // no event needs to come before it
		in.note(it.Offset, change)
		return
	}
	includes := it.Directive() == "include" || it.Directive() == "include_next"
	if includes {
		in.note(it.Offset, func() { in.enterHeader(file, it) })
	}
	in.followSection(it)
	in.write(it.Offset, it.Next)
	switch {
	case includes:
		in.note(it.Offset, func() { in.depth-- })
	case it.OpensConditional() || it.StartsAlternative():
		in.note(it.Offset, func() { file.Entries[it.Offset]++ })
	case file == in.main && (it.Pragma() == "scop" || it.Pragma() == "endscop"):
		in.note(it.Offset, func() { in.markers = append(in.markers, marker{it, in.macros.Now()}) })
	case isPlan(it):
		in.note(it.Offset, func() { in.notePlan(file, it) })
	}
}

// followSection has the conditions of an #if and its #elifs checked before the first is evaluated.
func (in *instrumenter) followSection(it cpp.Item) {
	switch last := len(in.sections) - 1; {
	case it.OpensConditional():
		section := &[]cpp.Item{it}
		if in.sections = append(in.sections, section); !in.trusted || slices.ContainsFunc(it.Words, in.isOwn) {
			in.note(it.Offset, func() { in.checkConditions(in.file, *section) })
		}
	case it.Directive() == "elif" && last >= 0:
		*in.sections[last] = append(*in.sections[last], it)
	case it.Directive() == "endif" && last >= 0:
		in.sections = in.sections[:last]
	}
}

func (in *instrumenter) note(offset int, happen func()) {
	in.pending = append(in.pending, event{in.file, offset, happen})
}

// write copies a part of the file, after the events that are due.
func (in *instrumenter) write(start, end int) {
	in.flush()
	in.text.WriteString(in.file.Text[start:end])
}

func (in *instrumenter) flush() {
	if len(in.pending) > 0 {
		fmt.Fprintf(&in.text, "\n#pragma %s %d\n", eventPragma, len(in.events))
		in.events, in.pending = append(in.events, in.pending), nil
	}
}
