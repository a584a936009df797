// Package uses finds what generated code does with its variables, for the back ends.
package uses

import (
	"slices"

	"polyloop/internal/loops"
)

// A Use says how some statements treat a variable that they do not declare.
type Use struct {
	*loops.Var
	Written bool
}

// A finder lists free variables in the order of their first mention.
type finder struct {
	uses     []*Use
	byVar    map[*loops.Var]*Use
	declared map[*loops.Var]int // by how many of the open scopes
}

// Free returns the variables that body mentions outside any declaration of theirs.
func Free(body []loops.Stmt) []*Use {
	f := finder{byVar: map[*loops.Var]*Use{}, declared: map[*loops.Var]int{}}
	f.block(body)
	return f.uses
}

func (f *finder) block(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			f.mention(s.Target.Var, true)
			f.read(s.Target, s.Value)
		case *loops.Declare:
			f.read(s.Value)
			f.declared[s.Var]++
			defer func() { f.declared[s.Var]-- }()
		case *loops.For:
			f.loop(s)
		case *loops.If:
			f.read(s.Cond)
			f.block(s.Then)
			f.block(s.Else)
		}
	}
}

func (f *finder) loop(s *loops.For) {
	f.read(s.Init)
	if s.Threads != nil {
		f.read(s.Threads.Worthwhile)
	}
	if s.Declares {
		f.declared[s.Counter]++
		defer func() { f.declared[s.Counter]-- }()
	}
	f.mention(s.Counter, true)
	f.read(s.Cond)
	f.block(s.Body)
}

func (f *finder) read(roots ...*loops.Expr) {
	for _, v := range variablesIn(roots...) {
		f.mention(v, false)
	}
}

func (f *finder) mention(v *loops.Var, written bool) {
	if f.declared[v] > 0 {
		return
	}
	if f.byVar[v] == nil {
		f.byVar[v] = &Use{Var: v}
		f.uses = append(f.uses, f.byVar[v])
	}
	f.byVar[v].Written = f.byVar[v].Written || written
}

// variablesIn lists the variables of the expressions that are not nil.
func variablesIn(roots ...*loops.Expr) []*loops.Var {
	var vars []*loops.Var
	for _, root := range roots {
		if root == nil {
			continue
		}
		root.Walk(func(e *loops.Expr) bool {
			if e.Var != nil {
				vars = append(vars, e.Var)
			}
			return true
		})
	}
	return vars
}

// Statements returns all that a kernel evaluates as one list, in order, for analysis.
func Statements(k *loops.Kernel) []loops.Stmt {
	var all []loops.Stmt
	for _, check := range k.Entry {
		all = append(append(all, check.Setup...), &loops.If{Cond: check.Holds})
		for _, s := range check.Apart {
			all = append(all, &loops.If{Cond: s.First}, &loops.If{Cond: s.Last}, &loops.If{Cond: s.Begin}, &loops.If{Cond: s.End})
			if s.Rows != nil {
				all = append(all, &loops.If{Cond: loops.Ref(s.Rows, s.First)})
			}
		}
	}
	for _, buffer := range k.Scratch {
		for _, extent := range buffer.Extents {
			all = append(all, &loops.If{Cond: extent})
		}
	}
	return append(all, k.Body...)
}

// WithoutUnused returns k without the variables that no result depends on, about which
// compilers would warn.
func WithoutUnused(k *loops.Kernel) *loops.Kernel {
	needed := neededVariables(Statements(k))
	pruned := *k
	pruned.Entry = slices.Clone(k.Entry)
	for i, check := range k.Entry {
		pruned.Entry[i].Setup = prune(check.Setup, needed)
	}
	pruned.Scratch = slices.DeleteFunc(slices.Clone(k.Scratch), func(b loops.Buffer) bool { return !needed[b.Var] })
	pruned.Body = prune(k.Body, needed)
	return &pruned
}

// neededVariables returns the variables that control flow or the user's memory depends on.
func neededVariables(body []loops.Stmt) map[*loops.Var]bool {
	var work []*loops.Var
	sources := map[*loops.Var][]*loops.Var{}
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Assign:
			v := s.Target.Var
			sources[v] = append(sources[v], variablesIn(s.Target, s.Value)...)
			if v.Source != "" && (len(s.Target.Args) > 0 || v.Shared || v.LiveOut) {
				work = append(work, v)
			}
		case *loops.Declare:
			sources[s.Var] = append(sources[s.Var], variablesIn(s.Value)...)
		case *loops.For:
			work = append(append(work, s.Counter), variablesIn(s.Init, s.Cond)...)
			if s.Threads != nil {
				work = append(work, variablesIn(s.Threads.Worthwhile)...)
			}
		case *loops.If:
			work = append(work, variablesIn(s.Cond)...)
		}
	})
	needed := map[*loops.Var]bool{}
	for i := 0; i < len(work); i++ {
		if v := work[i]; !needed[v] {
			needed[v] = true
			work = append(work, sources[v]...)
		}
	}
	return needed
}

func prune(body []loops.Stmt, needed map[*loops.Var]bool) []loops.Stmt {
	var kept []loops.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			if needed[s.Target.Var] {
				kept = append(kept, s)
			}
		case *loops.Declare:
			if needed[s.Var] {
				kept = append(kept, s)
			}
		case *loops.For:
			loop := *s
			loop.Body = prune(s.Body, needed)
			kept = append(kept, &loop)
		case *loops.If:
			kept = append(kept, &loops.If{Cond: s.Cond, Then: prune(s.Then, needed), Else: prune(s.Else, needed)})
		}
	}
	return kept
}

// Inputs returns what k takes from its region.
func Inputs(k *loops.Kernel) []*Use {
	return slices.DeleteFunc(Free(Statements(k)), func(u *Use) bool {
		return u.Source == "" || slices.ContainsFunc(k.Scratch, func(b loops.Buffer) bool { return b.Var == u.Var })
	})
}
