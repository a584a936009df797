package golang

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"polyloop/internal/loops"
)

// checkPredeclared fails if the package redefines a name that generated code cannot do without.
func (l *Library) checkPredeclared() error {
	const needed = `append bool byte copy false float32 float64 int int8 int16 int32 int64 len make nil
		string true uint8 uint16 uint32 uint64 uintptr`
	for _, name := range strings.Fields(needed) {
		if l.Taken[name] {
			return fmt.Errorf("the package redefines %s, which generated code needs", name)
		}
	}
	return nil
}

// global claims a name at package level.
func (l *Library) global(wish string) string {
	name := numbered(wish, func(name string) bool { return l.Taken[name] || l.globals[name] })
	l.globals[name] = true
	return name
}

// exported returns the ASCII letters and digits of a name, with a capital first.
func exported(name string) string {
	name = cmp.Or(regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(name, ""), "loops")
	return strings.ToUpper(name[:1]) + name[1:]
}

func numbered(wish string, used func(string) bool) string {
	name := wish
	for number := 2; used(name); number++ {
		name = wish + "_" + strconv.Itoa(number)
	}
	return name
}

// commentText returns text without anything that would end a line comment or upset the compiler.
func commentText(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// A binding is how a function refers to a variable.
type binding struct {
	name     string
	indirect bool       // a scalar that is reached through the pointer name
	address  string     // of the user's scalar, if name is a copy of it
	part     *loops.Var // for a buffer per thread, the variable that holds the size of one part
	unread   bool       // a local that Go would refuse as unused
}

// A scope is one block of a generated function.
type scope struct {
	outer    *scope
	bindings map[*loops.Var]*binding
	locals   []*binding
	names    map[string]bool
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, bindings: map[*loops.Var]*binding{}, names: map[string]bool{}}
}

func (s *scope) has(name string) bool { return s != nil && (s.names[name] || s.outer.has(name)) }

func (s *scope) lookup(v *loops.Var) *binding {
	for ; s != nil; s = s.outer {
		if b, found := s.bindings[v]; found {
			return b
		}
	}
	panic(fmt.Sprintf("golang: %s is used outside its scope and has no source", v.Name))
}

// newName claims a name in the present scope that hides nothing which generated code uses.
func (f *function) newName(wish string) string {
	wish = cmp.Or(strings.TrimLeft(wish, "_0123456789"), "v")
	isImport := slices.ContainsFunc(importPaths(), func(imported string) bool { return path.Base(imported) == wish })
	if isImport || token.IsKeyword(wish) || types.Universe.Lookup(wish) != nil || strings.HasPrefix(wish, f.Prefix) {
		wish = "v" + exported(wish)
	}
	name := numbered(wish, f.scope.has)
	f.scope.names[name] = true
	return name
}

// bind names a variable in the present scope.
func (f *function) bind(v *loops.Var) *binding {
	b := &binding{name: f.newName(v.Name)}
	f.scope.bindings[v] = b
	return b
}

// local is bind for a variable that must be read.
func (f *function) local(v *loops.Var) *binding {
	b := f.bind(v)
	b.unread = true
	f.scope.locals = append(f.scope.locals, b)
	return b
}

// name spells a variable for reading. An array is an unsafe.Pointer.
func (f *function) name(v *loops.Var) string {
	b := f.scope.lookup(v)
	b.unread = false
	return b.name
}

// scoped runs write in a scope of its own.
func (f *function) scoped(write func()) {
	f.scope = newScope(f.scope)
	write()
	f.useUnread()
	f.scope = f.scope.outer
}

func (f *function) useUnread() {
	for _, b := range f.scope.locals {
		if b.unread {
			f.line("_ = %s", b.name)
		}
	}
}
