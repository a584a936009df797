package loops

import (
	"cmp"
	"maps"
	"slices"

	"polyloop/internal/diag"
)

// ValuesAfter returns what some scalars hold after statements that only assign scalars and
// branch, in terms of what those statements read. After x = a; if (x < 0) x = 0, x is a < 0 ? 0 : a.
// It returns nil if there is any other statement, or a value of more than limit nodes.
// Any other scalar that the statements assign is taken to have no value before them.
func ValuesAfter(body []Stmt, scalars []*Expr, limit int) []*Expr {
	r, known := &runner{limit: limit}, map[*Var]*Expr{}
	for _, e := range scalars {
		known[e.Var] = e
	}
	known = r.run(body, known)
	values := slices.Clone(scalars)
	for i, e := range values {
		values[i] = r.value(e, known)
	}
	if r.failed {
		return nil
	}
	return values
}

// AssignAll returns statements that store the values in the targets as if all at once. A value that
// reads what another of the stores may change is computed before them all.
func AssignAll(targets, values []*Expr, pos diag.Pos) []Stmt {
	var saves, stores []Stmt
	for i, value := range values {
		others := slices.Delete(slices.Clone(targets), i, i+1)
		if slices.ContainsFunc(others, func(target *Expr) bool { return value.Reads(target.Var) }) {
			saved := &Var{Name: targets[i].Var.Name + "_next", Type: value.Type, Pos: pos}
			saves, value = append(saves, &Declare{Var: saved, Value: value, Pos: pos}), Ref(saved)
		}
		stores = append(stores, &Assign{Target: targets[i], Value: value, Pos: pos})
	}
	return append(saves, stores...)
}

// Reads reports whether e loads v, or an element of it.
func (e *Expr) Reads(v *Var) bool {
	return e.Op == Load && e.Var == v || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Reads(v) })
}

// A runner carries out statements on expressions.
type runner struct {
	limit  int
	failed bool
}

func (r *runner) run(body []Stmt, known map[*Var]*Expr) map[*Var]*Expr {
	for _, s := range body {
		switch s := s.(type) {
		case *Declare:
			if known[s.Var] = undefined(s.Var); s.Value != nil {
				known[s.Var] = r.value(s.Value, known)
			}
		case *Assign:
			r.failed = r.failed || s.Target.Var.Rank > 0
			known[s.Target.Var] = r.value(s.Value, known)
		case *If:
			cond := r.value(s.Cond, known)
			known = merged(cond, r.run(s.Then, maps.Clone(known)), r.run(s.Else, maps.Clone(known)))
		default:
			r.failed = true
		}
	}
	return known
}

func (r *runner) value(e *Expr, known map[*Var]*Expr) *Expr {
	value := e.Rewrite(func(e *Expr) *Expr { return known[e.Var] })
	r.failed = r.failed || value.Exceeds(r.limit)
	return value
}

// merged returns the values after a branch.
func merged(cond *Expr, then, otherwise map[*Var]*Expr) map[*Var]*Expr {
	both := map[*Var]*Expr{}
	for _, side := range []map[*Var]*Expr{then, otherwise} {
		for v := range side {
			if both[v] = then[v]; then[v] != otherwise[v] {
				both[v] = Apply(Select, cond, cmp.Or(then[v], undefined(v)), cmp.Or(otherwise[v], undefined(v)))
			}
		}
	}
	return both
}

// undefined stands for the value of a variable that has none.
func undefined(v *Var) *Expr { return &Expr{Op: Const, Type: v.Type} }

// Exceeds reports whether e has more than limit nodes. A shared part counts each time.
func (e *Expr) Exceeds(limit int) bool {
	nodes := 0
	e.Walk(func(*Expr) bool { nodes++; return nodes <= limit })
	return nodes > limit
}

// ReplaceIn applies Expr.Replace to each expression of a source's statements, in place.
func ReplaceIn(body []Stmt, old, replacement *Expr) {
	replace := func(roots ...**Expr) {
		for _, root := range roots {
			if *root != nil {
				*root = (*root).Replace(old, replacement)
			}
		}
	}
	Walk(body, func(s Stmt) {
		switch s := s.(type) {
		case *Assign:
			replace(&s.Target, &s.Value)
		case *Declare:
			replace(&s.Value)
		case *For:
			replace(&s.Init, &s.Cond)
		case *If:
			replace(&s.Cond)
		case *Require:
			replace(&s.Row)
			for i := range s.Ascending {
				replace(&s.Ascending[i])
			}
		}
	})
}

// Range returns the least and the greatest value of an integer type of at most 32 bits.
func (t Type) Range() (low, high int64) {
	count := int64(1) << (8 * t.Size())
	if t.IsSigned() {
		return -count / 2, count/2 - 1
	}
	return 0, count - 1
}
