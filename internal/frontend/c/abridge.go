package c

import (
	"maps"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
)

// maxOmissions bounds the constructs that are skipped in one file, each of which costs a parse.
const maxOmissions = 12

// An abridger has cc/v4 read less than the whole of a file and its headers.
//
// It drops the system's functions that the user never names, which are most of the work.
// And where a real compiler accepts what cc/v4 does not, it omits the function body or the
// declaration at fault and tries again, so that the rest of the file can be optimised.
type abridger struct {
	*compiler
	macros    *macroHistory
	named     []string        // the words that the user's files can come to, sorted
	dropped   map[string]bool // the names that may be declared in what is not read
	texts     map[*source][]byte
	omissions map[*source][]omission
}

// An omission is code that cc/v4 does not understand.
type omission struct {
	start, end int // offsets
	cause      *diag.Diagnostic
}

func newAbridger(c *compiler, macros *macroHistory) *abridger {
	written := words(c.main.items)
	for _, header := range c.headers {
		if !header.system {
			written = append(written, words(header.items)...)
		}
	}
	return &abridger{compiler: c, macros: macros, named: slices.Sorted(maps.Keys(macros.reach(written))),
		dropped: map[string]bool{}, texts: map[*source][]byte{}, omissions: map[*source][]omission{}}
}

// read parses the file. If it is surveyed to its end, the active arms are known. The function
// isValid asks the real compiler about it.
func (a *abridger) read(surveyed bool, isValid func() bool) *cc.AST {
	if surveyed {
		if ast, err := a.parse(a.condense); err == nil {
			return ast
		}
	}
	ast, err := a.parse(a.spell)
	if err == nil {
		return ast
	}
	whole, problem := attempt(diag.Pos{File: a.main.name}, a.translate)
	if problem == nil {
		return whole
	}
	if !a.omit(explain(a.main.name, err)) || !isValid() {
		panic(problem)
	}
	for range maxOmissions {
		if ast, err = a.parse(a.spell); err == nil {
			return ast
		}
		if !a.omit(explain(a.main.name, err)) {
			break
		}
	}
	panic(problem.WithHint("the compiler accepts this, but polyloop's C parser does not; %s", splitHint))
}

func (a *abridger) spell(s *source) string { return string(a.text(s)) }

// condense is spell, but leaves out of a system header its comments, the arms that are never active,
// and each #if that always decides alike. That halves the time to read it, and loses its positions.
func (a *abridger) condense(s *source) string {
	if !s.system || s.entries[wholeFile] == 0 {
		return a.spell(s)
	}
	var out strings.Builder
	text, arms := a.text(s), s.branches()
	entries := func(arm *branch) int {
		if arm.open < 0 {
			return s.entries[wholeFile]
		}
		return s.entries[s.items[arm.open].offset]
	}
	var varies []bool // of each open #if
	for i, it := range s.items {
		kept := entries(arms[i]) > 0 && text[it.offset] != ' '
		if it.opensConditional() {
			varies = append(varies, slices.ContainsFunc(s.armsFrom(arms, i), func(arm *branch) bool { return 0 < entries(arm) && entries(arm) < entries(arms[i]) }))
		}
		if last := len(varies) - 1; it.isConditional() && last >= 0 {
			if kept = varies[last]; it.directive() == "endif" {
				varies = varies[:last]
			}
		}
		switch {
		case !kept:
		case it.directive() != "":
			out.WriteString("\n" + s.text[it.offset:it.next])
		case it.spaced:
			out.WriteString(" " + it.text)
		default:
			out.WriteString(it.text)
		}
	}
	return out.String() + "\n"
}

func (a *abridger) text(s *source) []byte {
	if a.texts[s] == nil {
		a.texts[s] = []byte(s.text)
		if s.system && s.name != builtinName {
			a.dropUnnamed(s)
		}
	}
	return a.texts[s]
}

// dropUnnamed blanks out the unused functions of a system header, and the bodies of the others.
func (a *abridger) dropUnnamed(s *source) {
	for _, d := range s.declarations() {
		items := s.items[d.first : d.last+1]
		if !startsFunction(items[0].text) || slices.ContainsFunc(items, func(it item) bool { return it.directive() != "" }) {
			continue
		}
		heading := items
		if d.body > 0 {
			heading = s.items[d.first:d.body]
			s.blankCode(a.texts[s], s.items[d.body+1:d.last])
		}
		if names := a.functionNames(heading); len(names) > 0 && !slices.ContainsFunc(names, a.isNamed) {
			s.blankCode(a.texts[s], items)
			for _, name := range names {
				a.dropped[name] = true
			}
		}
	}
}

func startsFunction(word string) bool {
	return slices.ContainsFunc([]string{"extern", "static", "__extern_", "__fortify_", "__MATH"},
		func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// functionNames returns the words of a declaration that may name a function: f in f(int) and in MACRO(f, int).
func (a *abridger) functionNames(heading []item) []string {
	var names []string
	depth := 0
	for i, it := range heading {
		if depth += nesting(it.text); it.text != "(" || depth != 1 || i == 0 || i+1 == len(heading) {
			continue
		}
		name := heading[i-1].text
		if len(a.macros.definitions[name]) > 0 && strings.HasPrefix(name, "__") || name == "__attribute__" {
			name = heading[i+1].text
		}
		if isIdentifier(name) {
			names = append(names, name)
		}
	}
	return names
}

// isNamed reports whether the user may name a function, perhaps with a suffix that a macro pastes to it.
func (a *abridger) isNamed(name string) bool {
	i, _ := slices.BinarySearch(a.named, name)
	return i < len(a.named) && strings.HasPrefix(a.named[i], name)
}

// omit blanks out the code around an error, and reports whether that was possible.
func (a *abridger) omit(cause *diag.Diagnostic) bool {
	s := a.headers[cause.Pos.File]
	if cause.Pos.File == a.main.name {
		s = a.main
	} else if a.includesStatements() {
		return false
	}
	if s == nil || cause.Pos.Line < 1 || cause.Pos.Line > len(s.lineStarts) {
		return false
	}
	at, outline := s.index(s.lineStarts[cause.Pos.Line-1]+cause.Pos.Column)-1, s.declarations()
	i := slices.IndexFunc(outline, func(d declaration) bool { return d.first <= at && at <= d.last })
	if i < 0 || s.items[at].directive() != "" {
		return false
	}
	d := outline[i]
	items, start := s.items[d.first:d.last+1], s.items[d.first].offset
	if 0 < d.body && d.body < at {
		items, start = s.items[d.body+1:d.last], s.items[d.body].offset
	} else {
		for _, word := range words(items) {
			a.dropped[word] = true
		}
	}
	s.blankCode(a.text(s), items)
	a.omissions[s] = append(a.omissions[s], omission{start, s.items[d.last].offset, cause})
	return true
}

// includesStatements reports whether a header is included in a function of the main file.
// To omit some of it could hide the use of a variable.
func (a *abridger) includesStatements() bool {
	return slices.ContainsFunc(a.main.declarations(), func(d declaration) bool {
		return d.body > 0 && slices.ContainsFunc(a.main.items[d.body:d.last], func(it item) bool { return it.directive() == "include" })
	})
}

// whyUnread returns why the code at an offset was omitted, or nil.
func (u *unit) whyUnread(offset int) *diag.Diagnostic {
	for _, o := range u.unread {
		if o.start <= offset && offset <= o.end {
			return diag.At(o.cause.Pos, "the function has code that polyloop's C parser does not understand (%s)", o.cause.Cause).
				WithHint("move the loops to a function of their own")
		}
	}
	return nil
}
