package explanation

import (
	"errors"
	"maps"
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// maxInstances bounds a sample, and with it the time, the listing and the page.
const maxInstances = 5000

// A point gives values to parameters, and perhaps to counters.
type point map[string]int64

func (p point) with(name string, value int64) point {
	changed := maps.Clone(p)
	changed[name] = value
	return changed
}

func (p point) constants() map[string]presburger.Expr {
	values := map[string]presburger.Expr{}
	for name, value := range p {
		values[name] = presburger.Const(value)
	}
	return values
}

// fix substitutes the point's values in a set.
func (p point) fix(set presburger.Set) presburger.Set { return set.Substitute(p.constants()) }

func (p point) isIn(disjuncts [][]presburger.Constraint) bool {
	fails := func(c presburger.Constraint) bool {
		value := c.Expr.Eval(p)
		return value < 0 || c.Equality && value > 0
	}
	return slices.ContainsFunc(disjuncts, func(cs []presburger.Constraint) bool { return !slices.ContainsFunc(cs, fails) })
}

// A sample holds the instances of a region at fixed sizes.
type sample struct {
	sizes     point
	origins   []Size
	corner    int64 // as in a Trace
	instances []instance
}

// An instance is a source statement with values for its counters and for the sizes.
type instance struct {
	source *model.Statement
	at     point
}

func (in instance) counters() []int64 {
	return mapped(in.source.Counters(), func(counter string) int64 { return in.at[counter] })
}

// sample lists the instances for the given sizes. It takes the first of the lengths, for the
// loops whose sizes are not given, at which they are few enough. If none will do, it cuts
// off each loop at such a length.
func (x *explainer) sample(want request, lengths ...int64) (*sample, error) {
	for _, cut := range []bool{false, true} {
		for _, length := range lengths {
			want.length = length
			s := &sample{sizes: x.chooseSizes(want)}
			if cut {
				s.corner = length
			}
			if s.fill(x.model.Statements) {
				x.settleSizes(s, want.given)
				return s, nil
			}
		}
	}
	return nil, errors.New("even two iterations of each loop make too many instances")
}

// fill lists the instances, and reports whether they were few enough.
func (s *sample) fill(statements []*model.Statement) bool {
	for _, statement := range statements {
		domain := s.sizes.fix(statement.Domain)
		if s.corner > 0 {
			domain = corner(domain, statement, s.corner)
		}
		complete := scan(domain, statement.Counters(), s.sizes, func(at point) bool {
			s.instances = append(s.instances, instance{statement, at})
			return len(s.instances) <= maxInstances
		})
		if !complete {
			return false
		}
	}
	return true
}

// corner keeps the first steps of each of the statement's loops.
func corner(domain presburger.Set, s *model.Statement, length int64) presburger.Set {
	for _, loop := range s.Loops {
		step := stepOf(s, loop)
		counter := presburger.Var(loop.Counter)
		if step < 0 {
			counter, step = counter.Neg(), -step
		}
		if first, bounded := domain.Min(counter); bounded {
			domain = domain.And(presburger.LT(counter, presburger.Const(step).Scale(length).Plus(first)))
		}
	}
	return domain
}

// scan visits the points of a set for as long as visit returns true, and reports whether it saw all.
// The solver finds each next value, so strides and holes cost nothing.
func scan(set presburger.Set, names []string, outer point, visit func(point) bool) bool {
	if len(names) == 0 {
		return set.IsEmpty() || visit(outer)
	}
	name, disjuncts := names[0], set.Disjuncts()
	value, more := set.Min(presburger.Var(name))
	if !more {
		return len(disjuncts) == 0
	}
	for more {
		at, innermost := outer.with(name, value), len(names) == 1
		if innermost && !visit(at) || !innermost && !scan(point{name: value}.fix(set), names[1:], at, visit) {
			return false
		}
		if value++; !innermost || !(point{name: value}).isIn(disjuncts) {
			value, more = set.And(presburger.GE(presburger.Var(name), presburger.Const(value))).Min(presburger.Var(name))
		}
	}
	return true
}
