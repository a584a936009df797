package presburger

import (
	"fmt"
	"slices"
)

// maxDisjuncts bounds the size of a set.
const maxDisjuncts = 1 << 14

// A Set is a finite union of conjunctions of constraints over named integers. The
// names of its [Tuple] are the coordinates of its points, and all others are
// parameters. A parameter set has no tuple: it is just a formula. Combined with a set
// that has one, it constrains the parameters.
//
// Methods that take or return names treat coordinates and parameters alike.
// A Set is immutable. The zero value is the empty parameter set.
type Set struct {
	tuple     *Tuple
	disjuncts []conjunction
}

// Where returns the parameter set on which all the constraints hold.
func Where(cs ...Constraint) Set { return Set{disjuncts: []conjunction{slices.Clone(cs)}} }

// NewSet returns the set of the tuples that satisfy a condition on their coordinates,
// whose names must differ.
func NewSet(tuple Tuple, condition Set) Set {
	if !slices.Equal(tuple.Dims, distinctNames(tuple.Dims, nil)) {
		panic(fmt.Sprintf("presburger: repeated name among the coordinates %q", tuple.Dims))
	}
	return Set{&Tuple{tuple.Name, slices.Clone(tuple.Dims)}, condition.disjuncts}
}

// Tuple returns the tuple of s, or false for a parameter set.
func (s Set) Tuple() (Tuple, bool) {
	if s.tuple == nil {
		return Tuple{}, false
	}
	return Tuple{s.tuple.Name, slices.Clone(s.tuple.Dims)}, true
}

// Formula returns the parameter set in which the coordinates of s are parameters too.
func (s Set) Formula() Set { return Set{disjuncts: s.disjuncts} }

// with returns the set that has the tuple of s and the given disjuncts.
func (s Set) with(disjuncts []conjunction) Set {
	checkDisjuncts(len(disjuncts))
	return Set{s.tuple, disjuncts}
}

func checkDisjuncts(count int) {
	if count > maxDisjuncts {
		panic(&LimitError{fmt.Sprintf("a set has more than %d disjuncts", maxDisjuncts)})
	}
}

// transform replaces each disjunct by the result of f, and drops it if f returns false.
func (s Set) transform(f func(conjunction) (conjunction, bool)) Set {
	result := make([]conjunction, 0, len(s.disjuncts))
	for _, c := range s.disjuncts {
		if c, keep := f(c); keep {
			result = append(result, c)
		}
	}
	return s.with(result)
}

// Params returns the sorted names of the parameters that some constraint uses.
func (s Set) Params() []string {
	return slices.DeleteFunc(slices.Concat(s.disjuncts...).vars(), func(name string) bool {
		return slices.Contains(s.tuple.dims(), name)
	})
}

// Disjuncts returns the non-empty conjunctions whose union is s. They have no
// quantifiers: a stride is an equality such as i - 2*floor(i/2) - 1 = 0.
func (s Set) Disjuncts() [][]Constraint {
	sv := takeSolver()
	defer sv.release()
	var result [][]Constraint
	for _, c := range sv.nonEmpty(s.transform(sv.normalize).disjuncts) {
		result = append(result, c)
	}
	return result
}

// And returns the points of s that satisfy the constraints. It does no solving.
func (s Set) And(cs ...Constraint) Set {
	if len(cs) == 0 {
		return s
	}
	return s.transform(func(c conjunction) (conjunction, bool) { return c.and(cs...), true })
}

// Substitute replaces names by expressions in the constraints, all at once.
func (s Set) Substitute(values map[string]Expr) Set {
	return s.transform(func(c conjunction) (conjunction, bool) { return c.substitute(values), true })
}

// Intersect returns the points in both s and t. It does no solving unless both are unions.
func (s Set) Intersect(t Set) Set {
	s, t, match := align(s, t)
	if !match {
		return s.with(nil)
	}
	sv := takeSolver()
	defer sv.release()
	return s.with(sv.intersect(s.disjuncts, t.disjuncts))
}

func (sv *solver) intersect(cs, ds []conjunction) []conjunction {
	var result []conjunction
	for _, c := range cs {
		for _, d := range ds {
			if len(cs) == 1 || len(ds) == 1 || sv.feasible(c, d...) {
				sv.work.Spend(10 * (1 + len(c) + len(d)))
				result = append(result, c.and(d...))
			}
		}
		checkDisjuncts(len(result))
	}
	return result
}

// Union returns the points in s or t. It panics if their tuples do not match;
// a [UnionSet] holds such points.
func (s Set) Union(t Set) Set {
	s, t, match := align(s, t)
	if !match {
		panic(fmt.Sprintf("presburger: union of %s and %s", s.tuple.space(), t.tuple.space()))
	}
	return s.with(slices.Concat(s.disjuncts, t.disjuncts))
}

// IsEmpty reports whether s has no integer point, for any value of the parameters.
func (s Set) IsEmpty() bool { return !s.Meets() }

// Meets reports whether some point of s satisfies all the constraints.
func (s Set) Meets(cs ...Constraint) bool {
	if recording {
		record("empty", nil, s.And(cs...))
	}
	sv := takeSolver()
	defer sv.release()
	return slices.ContainsFunc(s.disjuncts, func(c conjunction) bool { return sv.feasible(c, cs...) })
}

// Implies reports whether every point of s satisfies c.
func (s Set) Implies(c Constraint) bool {
	if recording {
		record("subset", nil, s, Where(c))
	}
	sv := takeSolver()
	defer sv.release()
	return !slices.ContainsFunc(s.disjuncts, func(d conjunction) bool { return !sv.implies(d, c) })
}
