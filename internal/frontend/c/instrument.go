package c

import (
	"fmt"
	"slices"
	"strings"
)

// An event is what the survey does when the preprocessor passes a place.
type event struct {
	file   *source
	offset int
	happen func()
}

// An instrumenter writes the text of one file with the pragmas that trigger events.
type instrumenter struct {
	*survey
	file *source
	// trusted is set if the file's code is left out, which saves most of the survey's time. The
	// system's code is trusted not to explode unless a macro of the user's gets into it.
	trusted  bool
	text     strings.Builder
	pending  []event   // for the next pragma
	sections []*[]item // of each open #if, with its #elifs
}

func (s *survey) instrument(file *source) string {
	in := &instrumenter{survey: s, file: file}
	in.trusted = file.system && !slices.ContainsFunc(file.items, func(it item) bool { return s.isOwn(it.token) })
	in.text.Grow(len(file.text) / 2)
	in.note(0, func() { file.entries[wholeFile]++ })
	for items := file.items; len(items) > 0; {
		n := slices.IndexFunc(items, func(it item) bool { return it.directive() != "" })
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

func (s *survey) isOwn(t token) bool { return s.own[t.text] }

func (in *instrumenter) code(run []item) {
	if !in.trusted {
		in.note(run[0].offset, func() { in.noteRun(in.file, run); in.checkCode(in.file, run) })
		in.write(run[0].offset, run[len(run)-1].next)
	}
}

func (in *instrumenter) directive(it item) {
	file := in.file
	if change := in.macros.changeBy(it, file.name == builtinName); change != nil {
		in.own[it.words[1].text] = in.own[it.words[1].text] || !file.system
		in.text.WriteString(file.text[it.offset:it.next]) // no event needs to come before it
		in.note(it.offset, change)
		return
	}
	includes := it.directive() == "include" || it.directive() == "include_next"
	if includes {
		in.note(it.offset, func() { in.enterHeader(file, it) })
	}
	in.followSection(it)
	in.write(it.offset, it.next)
	switch {
	case includes:
		in.note(it.offset, func() { in.depth-- })
	case it.opensConditional() || it.startsAlternative():
		in.note(it.offset, func() { file.entries[it.offset]++ })
	case file == in.main && (it.pragma() == "scop" || it.pragma() == "endscop"):
		in.note(it.offset, func() { in.markers = append(in.markers, marker{it, in.macros.now()}) })
	case it.isPlan():
		in.note(it.offset, func() { in.notePlan(file, it) })
	}
}

// followSection has the conditions of an #if and its #elifs checked before the first is evaluated.
func (in *instrumenter) followSection(it item) {
	switch last := len(in.sections) - 1; {
	case it.opensConditional():
		section := &[]item{it}
		if in.sections = append(in.sections, section); !in.trusted || slices.ContainsFunc(it.words, in.isOwn) {
			in.note(it.offset, func() { in.checkConditions(in.file, *section) })
		}
	case it.directive() == "elif" && last >= 0:
		*in.sections[last] = append(*in.sections[last], it)
	case it.directive() == "endif" && last >= 0:
		in.sections = in.sections[:last]
	}
}

func (in *instrumenter) note(offset int, happen func()) {
	in.pending = append(in.pending, event{in.file, offset, happen})
}

// write copies a part of the file, after the events that are due.
func (in *instrumenter) write(start, end int) {
	in.flush()
	in.text.WriteString(in.file.text[start:end])
}

func (in *instrumenter) flush() {
	if len(in.pending) > 0 {
		fmt.Fprintf(&in.text, "\n#pragma %s %d\n", eventPragma, len(in.events))
		in.events, in.pending = append(in.events, in.pending), nil
	}
}
