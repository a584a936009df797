package c

import (
	"maps"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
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
	macros    *cpp.MacroHistory
	named     []string        // the words that the user's files can come to, sorted
	dropped   map[string]bool // the names that may be declared in what is not read
	texts     map[*cpp.Source][]byte
	omissions map[*cpp.Source][]omission
}

// An omission is code that cc/v4 does not understand.
type omission struct {
	start, end int // offsets
	cause      *diag.Diagnostic
}

func newAbridger(c *compiler, macros *cpp.MacroHistory) *abridger {
	written := cpp.Words(c.main.Items)
	for _, header := range c.headers {
		if !header.System {
			written = append(written, cpp.Words(header.Items)...)
		}
	}
	return &abridger{compiler: c, macros: macros, named: slices.Sorted(maps.Keys(macros.Reach(written))),
		dropped: map[string]bool{}, texts: map[*cpp.Source][]byte{}, omissions: map[*cpp.Source][]omission{}}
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
	whole, problem := attempt(diag.Pos{File: a.main.Name}, a.translate)
	if problem == nil {
		return whole
	}
	if !a.omit(explain(a.main.Name, err)) || !isValid() {
		panic(problem)
	}
	for range maxOmissions {
		if ast, err = a.parse(a.spell); err == nil {
			return ast
		}
		if !a.omit(explain(a.main.Name, err)) {
			break
		}
	}
	panic(problem.WithHint("the compiler accepts this, but polyloop's C parser does not; %s", cpp.SplitHint))
}

func (a *abridger) spell(s *cpp.Source) string { return string(a.text(s)) }

// condense is spell, but leaves out of a system header its comments, the arms that are never active,
// and each #if that always decides alike. That halves the time to read it, and loses its positions.
func (a *abridger) condense(s *cpp.Source) string {
	if !s.System || s.Entries[cpp.WholeFile] == 0 {
		return a.spell(s)
	}
	var out strings.Builder
	text, arms := a.text(s), s.Branches()
	entries := func(arm *cpp.Branch) int {
		if arm.Open < 0 {
			return s.Entries[cpp.WholeFile]
		}
		return s.Entries[s.Items[arm.Open].Offset]
	}
	var varies []bool // of each open #if
	for i, it := range s.Items {
		kept := entries(arms[i]) > 0 && text[it.Offset] != ' '
		if it.OpensConditional() {
			varies = append(varies, slices.ContainsFunc(s.ArmsFrom(arms, i), func(arm *cpp.Branch) bool { return 0 < entries(arm) && entries(arm) < entries(arms[i]) }))
		}
		if last := len(varies) - 1; it.IsConditional() && last >= 0 {
			if kept = varies[last]; it.Directive() == "endif" {
				varies = varies[:last]
			}
		}
		switch {
		case !kept:
		case it.Directive() != "":
			out.WriteString("\n" + s.Text[it.Offset:it.Next])
		case it.Spaced:
			out.WriteString(" " + it.Text)
		default:
			out.WriteString(it.Text)
		}
	}
	return out.String() + "\n"
}

func (a *abridger) text(s *cpp.Source) []byte {
	if a.texts[s] == nil {
		a.texts[s] = []byte(s.Text)
		if s.System && s.Name != builtinName {
			a.dropUnnamed(s)
		}
	}
	return a.texts[s]
}

// dropUnnamed blanks out the unused functions of a system header, and the bodies of the others.
func (a *abridger) dropUnnamed(s *cpp.Source) {
	for _, d := range s.Declarations() {
		items := s.Items[d.First : d.Last+1]
		if !startsFunction(items[0].Text) || slices.ContainsFunc(items, func(it cpp.Item) bool { return it.Directive() != "" }) {
			continue
		}
		heading := items
		if d.Body > 0 {
			heading = s.Items[d.First:d.Body]
			s.BlankCode(a.texts[s], s.Items[d.Body+1:d.Last])
		}
		if names := a.functionNames(heading); len(names) > 0 && !slices.ContainsFunc(names, a.isNamed) {
			s.BlankCode(a.texts[s], items)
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
func (a *abridger) functionNames(heading []cpp.Item) []string {
	var names []string
	depth := 0
	for i, it := range heading {
		if depth += cpp.Nesting(it.Text); it.Text != "(" || depth != 1 || i == 0 || i+1 == len(heading) {
			continue
		}
		name := heading[i-1].Text
		if len(a.macros.Definitions[name]) > 0 && strings.HasPrefix(name, "__") || name == "__attribute__" {
			name = heading[i+1].Text
		}
		if cpp.IsIdentifier(name) {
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
	if cause.Pos.File == a.main.Name {
		s = a.main
	} else if a.includesStatements() {
		return false
	}
	if s == nil || cause.Pos.Line < 1 || cause.Pos.Line > len(s.LineStarts) {
		return false
	}
	at, outline := s.Index(s.LineStarts[cause.Pos.Line-1]+cause.Pos.Column)-1, s.Declarations()
	i := slices.IndexFunc(outline, func(d cpp.Declaration) bool { return d.First <= at && at <= d.Last })
	if i < 0 || s.Items[at].Directive() != "" {
		return false
	}
	d := outline[i]
	items, start := s.Items[d.First:d.Last+1], s.Items[d.First].Offset
	if 0 < d.Body && d.Body < at {
		items, start = s.Items[d.Body+1:d.Last], s.Items[d.Body].Offset
	} else {
		for _, word := range cpp.Words(items) {
			a.dropped[word] = true
		}
	}
	s.BlankCode(a.text(s), items)
	a.omissions[s] = append(a.omissions[s], omission{start, s.Items[d.Last].Offset, cause})
	return true
}

// includesStatements reports whether a header is included in a function of the main file.
// To omit some of it could hide the use of a variable.
func (a *abridger) includesStatements() bool {
	return slices.ContainsFunc(a.main.Declarations(), func(d cpp.Declaration) bool {
		return d.Body > 0 && slices.ContainsFunc(a.main.Items[d.Body:d.Last], func(it cpp.Item) bool { return it.Directive() == "include" })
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
