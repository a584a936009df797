package presburger

import (
	"slices"
	"strconv"
)

// A Tuple names the coordinates of the points of a set, as S[i, j] does. Its Name
// may be empty. Two tuples match if their names and lengths agree; the names of
// the coordinates are bound, like those of a function's arguments.
type Tuple struct {
	Name string
	Dims []string
}

// space is equal for tuples that match. It is empty for no tuple.
func (t *Tuple) space() string {
	if t == nil {
		return ""
	}
	return t.Name + "[" + strconv.Itoa(len(t.Dims)) + "]"
}

func (t *Tuple) dims() []string {
	if t == nil {
		return nil
	}
	return t.Dims
}

// distinctNames returns the names, with primes added where they are taken or repeated.
func distinctNames(names, taken []string) []string {
	result := make([]string, 0, len(names))
	for _, name := range names {
		for slices.Contains(taken, name) || slices.Contains(result, name) {
			name += "'"
		}
		result = append(result, name)
	}
	return result
}

// withDims renames the coordinates of s. The new names must not be parameters of s.
func (s Set) withDims(dims []string) Set {
	if s.tuple == nil || slices.Equal(s.tuple.Dims, dims) {
		return s
	}
	values := make(map[string]Expr, len(dims))
	for i, name := range s.tuple.Dims {
		values[name] = Var(dims[i])
	}
	return Set{&Tuple{s.tuple.Name, dims}, s.Substitute(values).disjuncts}
}

// align gives s and t the same tuple, with coordinates that capture no parameter of
// either. A parameter set takes on the tuple of the other. It returns false if the
// tuples do not match.
func align(s, t Set) (Set, Set, bool) {
	tuple := s.tuple
	switch {
	case s.tuple == t.tuple:
		return s, t, true
	case s.tuple == nil:
		tuple = t.tuple
	case t.tuple != nil && s.tuple.space() != t.tuple.space():
		return s, t, false
	}
	tuple = &Tuple{tuple.Name, distinctNames(tuple.Dims, append(s.Params(), t.Params()...))}
	return Set{tuple, s.withDims(tuple.Dims).disjuncts}, Set{tuple, t.withDims(tuple.Dims).disjuncts}, true
}

func (s Set) space() string { return s.tuple.space() }

// avoiding renames the coordinates of s that have one of the names.
func (s Set) avoiding(names []string) Set {
	return s.withDims(distinctNames(s.tuple.dims(), append(s.Params(), names...)))
}
