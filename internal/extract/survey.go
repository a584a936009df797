package extract

import (
	"slices"
	"strconv"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

type varSet map[*loops.Var]bool

// mentionedBy reports whether e loads a variable of the set.
func (s varSet) mentionedBy(e *loops.Expr) bool {
	return contains(e, func(e *loops.Expr) bool { return e.Op == loops.Load && s[e.Var] })
}

func contains(e *loops.Expr, match func(*loops.Expr) bool) bool {
	return match(e) || slices.ContainsFunc(e.Args, func(arg *loops.Expr) bool { return contains(arg, match) })
}

// A usage says what a region does with each variable.
type usage struct {
	vars     []*loops.Var // in order of appearance
	written  varSet       // counters included
	counters varSet
	strays   varSet // counters that are read outside their loops

	definitions map[*loops.Var]*loops.Expr // of the scalars that only their declarations assign
}

func survey(body []loops.Stmt) usage {
	u := usage{written: writtenBy(body...), counters: varSet{}, strays: varSet{}, definitions: definitionsIn(body)}
	seen := varSet{}
	add := func(v *loops.Var) {
		if !seen[v] {
			seen[v] = true
			u.vars = append(u.vars, v)
		}
	}
	outside := map[*loops.Var]int{}
	loops.WalkExprs(body, func(e *loops.Expr) {
		if e.Op == loops.Load {
			outside[e.Var]++
			add(e.Var)
			for _, extent := range e.Var.Extents {
				add(extent)
			}
		}
	})
	loops.Walk(body, func(s loops.Stmt) {
		if loop, ok := s.(*loops.For); ok {
			add(loop.Counter)
			u.counters[loop.Counter] = true
			loops.WalkExprs([]loops.Stmt{&loops.If{Cond: loop.Cond, Then: loop.Body}}, func(e *loops.Expr) {
				if e.Var == loop.Counter {
					outside[e.Var]--
				}
			})
		}
	})
	for v := range u.counters {
		u.strays[v] = outside[v] > 0
	}
	return u
}

func definitionsIn(body []loops.Stmt) map[*loops.Var]*loops.Expr {
	definitions := map[*loops.Var]*loops.Expr{}
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Declare:
			definitions[s.Var] = s.Value
		case *loops.Assign:
			delete(definitions, s.Target.Var)
		}
	})
	return definitions
}

// writtenBy returns the variables that the statements assign, declare or count with.
func writtenBy(body ...loops.Stmt) varSet {
	written := varSet{}
	loops.WalkStores(body, func(v *loops.Var, _ diag.Pos) { written[v] = true })
	return written
}

// assignment returns s as an assignment, or nil if it is not one.
func assignment(s loops.Stmt) *loops.Assign {
	switch s := s.(type) {
	case *loops.Assign:
		return s
	case *loops.Declare:
		if s.Var != nil && s.Value != nil {
			return &loops.Assign{Target: loops.Ref(s.Var), Value: s.Value, Pos: s.Pos}
		}
	}
	return nil
}

// outlives reports whether anything but the region's own statements may read v.
func outlives(v *loops.Var) bool { return v.Source != "" && (v.LiveOut || v.Shared) }

func checkLimits(src *loops.Region) error {
	assignments, nodes := 0, 0
	loops.WalkExprs(src.Body, func(*loops.Expr) { nodes++ })
	loops.Walk(src.Body, func(s loops.Stmt) {
		nodes++
		if assignment(s) != nil {
			assignments++
		}
	})
	switch {
	case assignments > MaxStatements:
		return tooManyStatements(src.Pos)
	case nodes > MaxNodes:
		return diag.At(src.Pos, "the region has more than %d operations", MaxNodes).WithHint("split it into smaller regions")
	}
	return nil
}

func tooManyStatements(pos diag.Pos) error {
	return diag.At(pos, "the region has more than %d statements", MaxStatements).WithHint("split it into smaller regions")
}

// uniqueName returns the first of base, base_2, base_3, ... that is not taken.
func uniqueName(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}
