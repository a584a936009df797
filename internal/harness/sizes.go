package harness

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// A point gives unknowns their values, by their names in sets.
type point map[string]presburger.Expr

func (p point) value(u *unknown) (int64, bool) {
	e, known := p[u.name]
	return e.Constant(), known
}

var errNoSizes = errors.New("no sizes were found at which the loops stay within their arrays")

// A wish is the value that an unknown should be near. For a stride it is the padding.
type wish func(*unknown) int64

// choose gives each unknown the value nearest to its wish that lies in the set within.
//
// A product or a quotient of two unknowns is not affine, but becomes so once one of them has
// a value. So the unknowns are fixed one at a time, and each sees the definitions that have become
// affine. For a[i*s0 + j*s1], which assumes that s1 divides s0, s1 = 7 turns s0 % s1 = 0 into a
// stride, and s0 is the least multiple of 7 that holds the rows.
func (s *shape) choose(within presburger.Set, given Sizes, want wish) (point, error) {
	at := point{}
	for _, u := range s.unknowns {
		if value, found := given[u.label]; found && u.label != "" {
			at[u.name] = presburger.Const(value)
		}
	}
	err := presburger.Try(func() error {
		for _, u := range s.unknowns {
			if _, known := at[u.name]; known || u.value != nil {
				continue
			}
			if !s.fix(u, within, at, want(u)) {
				return errNoSizes
			}
		}
		if s.remaining(within, at).IsEmpty() || len(at) < len(s.unknowns) {
			return errNoSizes
		}
		for _, l := range s.limits {
			if !l.broken.Substitute(at).IsEmpty() {
				return s.overrunError(l.port, at)
			}
		}
		return nil
	})
	return at, err
}

// fix gives one unknown a value. That may settle a definition which was not affine, as
// n / (n / heads) is, and break the assumptions after all. Then it tries the next ones.
func (s *shape) fix(u *unknown, within presburger.Set, at point, wanted int64) bool {
	const maxTries = 128
	possible, x := s.remaining(within, at), presburger.Var(u.name)
	if u.role == stride || u.role == capacity {
		possible = s.withoutOverlap(possible, at)
		least, _ := possible.And(presburger.GE(x, presburger.Const(1))).Min(x)
		wanted += least
	}
	for range maxTries {
		value, found := possible.And(presburger.GE(x, presburger.Const(wanted))).Min(x)
		if !found {
			value, found = possible.Max(x)
		}
		if !found {
			break
		}
		at[u.name] = presburger.Const(value)
		if !s.remaining(within, maps.Clone(at)).IsEmpty() {
			return true
		}
		possible = possible.And(presburger.LT(x, presburger.Const(min(value, wanted)))).Union(possible.And(presburger.GT(x, presburger.Const(value)))).Simplify()
	}
	return false
}

// chooseBest is choose within the best set that has room for the sizes that the user gave.
func (s *shape) chooseBest(given Sizes, want wish) (at point, err error) {
	sets := []presburger.Set{s.preferred, s.assumed}
	if len(given) > 0 {
		sets = append(sets, presburger.Where())
	}
	for _, within := range sets {
		if at, err = s.choose(within, given, want); !errors.Is(err, errNoSizes) {
			break
		}
	}
	return at, err
}

func (s *shape) overrunError(port *loops.Port, at point) error {
	return diag.At(s.models[0].Source.Pos, "the loops would overrun the declared shape of %s%s", port.Source, with(s.labelled(at))).
		WithHint("choose smaller sizes, or enlarge the array with -D")
}

// remaining adds to a point what follows from it, and returns the values that the rest can have.
func (s *shape) remaining(within presburger.Set, at point) presburger.Set {
	for before := -1; before < len(at); {
		before = len(at)
		for _, u := range s.unknowns {
			if _, known := at[u.name]; known || u.value == nil {
				continue
			}
			if value, ok := s.linear(u.value, at); ok && value.IsConstant() {
				at[u.name] = value
			}
		}
	}
	return within.Substitute(at).And(s.definitions(at)...).And(s.marginsAt(at)...)
}

// marginsAt returns the constraints of the margins whose loops and rows have known lengths.
func (s *shape) marginsAt(at point) []presburger.Constraint {
	var all []presburger.Constraint
	isUnknown := func(name string) bool { return s.named(name) != nil }
	for _, margin := range s.margins {
		domain := margin.Domain.Substitute(at)
		flat, known := flatten(margin.Subscripts, margin.Extents, at)
		if !known || slices.ContainsFunc(domain.Params(), isUnknown) {
			continue
		}
		var open presburger.Expr
		for _, name := range slices.DeleteFunc(flat.Vars(), func(name string) bool { return !isUnknown(name) }) {
			open = open.Add(presburger.Var(name).Scale(flat.Coefficient(name)))
		}
		if least, runs := domain.Min(flat.Sub(open)); runs {
			all = append(all, presburger.GE(open.Plus(least), presburger.Const(0)))
		}
	}
	return all
}

// flatten returns the offset of an element, if the extents are known.
func flatten(subscripts, extents []presburger.Expr, at point) (presburger.Expr, bool) {
	flat := subscripts[0].Substitute(at)
	for d, extent := range extents {
		if extent = extent.Substitute(at); !extent.IsConstant() {
			return flat, false
		}
		flat = flat.Scale(extent.Constant()).Add(subscripts[d+1].Substitute(at))
	}
	return flat, true
}

// definitions returns those that are affine, of the unknowns that have no value yet.
func (s *shape) definitions(at point) []presburger.Constraint {
	var all []presburger.Constraint
	for _, u := range s.unknowns {
		if _, known := at[u.name]; known || u.value == nil {
			continue
		}
		if value, ok := s.linear(u.value, at); ok {
			all = append(all, presburger.EQ(presburger.Var(u.name), value))
		}
	}
	return all
}

// withoutOverlap keeps the rows of flat arrays apart where it can, even of those that are only read.
func (s *shape) withoutOverlap(possible presburger.Set, at point) presburger.Set {
	for _, st := range s.statements {
		domain := st.domain.Substitute(at)
		for _, t := range st.touches {
			for d, extent := range t.extents {
				if extent = extent.Substitute(at); extent.IsConstant() {
					continue
				}
				if used, bounded := rangeOf(domain, t.subscripts[d+1].Substitute(at)); bounded {
					if apart := possible.And(presburger.GE(extent, presburger.Const(used.length()))); !apart.IsEmpty() {
						possible = apart
					}
				}
			}
		}
	}
	return possible
}

// labelled returns the values that the user can name.
func (s *shape) labelled(at point) Sizes {
	sizes := Sizes{}
	for _, u := range s.unknowns {
		if value, known := at.value(u); known && u.label != "" && u.role != capacity && (u.value == nil || u.role >= size && isConstant(u.value) && !strings.Contains(u.label, " ")) {
			sizes[u.label] = value
		}
	}
	return sizes
}

// isHidden reports whether the program decides the value, in a way that is not known.
func (u *unknown) isHidden() bool { return u.value == nil && u.label == "" }

func (s *shape) hasHidden() bool { return slices.ContainsFunc(s.unknowns, (*unknown).isHidden) }
