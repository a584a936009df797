package lower

import (
	"math"

	"polyloop/internal/loops"
)

// A valueTable gives equal computations on the same operands one node.
type valueTable map[valueKey]*loops.Expr

type valueKey struct {
	op       loops.Op
	typ      loops.Type
	lanes    int
	variable *loops.Var
	integer  int64
	float    uint64
	function string
	args     [3]*loops.Expr
}

func keyOf(e *loops.Expr) valueKey {
	key := valueKey{op: e.Op, typ: e.Type, lanes: e.Lanes, variable: e.Var, integer: e.Int, float: math.Float64bits(e.Float), function: e.Func}
	copy(key.args[:], e.Args)
	return key
}

func (t valueTable) intern(e *loops.Expr) *loops.Expr {
	key := keyOf(e)
	if t[key] == nil {
		t[key] = e
	}
	return t[key]
}

// A sharer turns assignments whose values share nodes into statements that name each
// shared value once. A node that is used once stays where it is, so that the output keeps
// the shape of the source.
type sharer struct {
	values valueTable
	uses   map[*loops.Expr]int
	named  map[*loops.Expr]*loops.Expr
	body   []loops.Stmt
}

func share(assignments []*assignment, values valueTable) []loops.Stmt {
	s := &sharer{values: values, uses: map[*loops.Expr]int{}, named: map[*loops.Expr]*loops.Expr{}}
	for _, a := range assignments {
		s.count(a.value)
		if a.guard != nil {
			s.count(a.guard)
		} else if a.target != nil && a.target.Op == loops.LoadWhere {
			s.count(a.target)
		}
	}
	for _, a := range assignments {
		if a.target == nil {
			// The store was dropped, but later uses need the value as it is here.
			if s.uses[a.value] > 1 {
				s.spell(a.value, false)
			}
			continue
		}
		var stmt loops.Stmt
		if a.guard != nil {
			stmt = &loops.If{Cond: s.spell(a.guard, false), Then: []loops.Stmt{&loops.Assign{Target: a.target, Value: s.spell(a.value, true)}}}
		} else {
			stmt = &loops.Assign{Target: s.spell(a.target, false), Value: s.spell(a.value, false)}
		}
		s.body = append(s.body, stmt)
	}
	return s.body
}

func isLoad(e *loops.Expr) bool { return e.Op == loops.Load || e.Op == loops.LoadLanes }

// count notes a use of e. A Bool gets no name, so each of its uses is one of its operands too.
func (s *sharer) count(e *loops.Expr) {
	if s.uses[e]++; (s.uses[e] == 1 || e.Type == loops.Bool) && !isLoad(e) {
		for _, arg := range e.Args {
			s.count(arg)
		}
	}
}

// spell returns e with shared nodes replaced by their names. What the source evaluates
// only under a condition is not named there, because it could trap; a shared load never does.
func (s *sharer) spell(e *loops.Expr, conditional bool) *loops.Expr {
	if name := s.named[e]; name != nil {
		return name
	}
	spelled, name := e, "t"
	if isLoad(e) {
		name, conditional = registerName(e.Var), false
	} else if len(e.Args) > 0 {
		lazy := e.Lanes == 0 && (e.Op == loops.Select || e.Op == loops.And || e.Op == loops.Or)
		args := make([]*loops.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = s.spell(arg, conditional || lazy && i > 0)
		}
		spelled = e.With(args...)
	}
	if s.uses[e] < 2 || conditional || e.Type == loops.Bool || s.isFree(e) {
		return spelled
	}
	v := &loops.Var{Name: name, Type: e.Type, Lanes: e.Lanes}
	s.body = append(s.body, &loops.Declare{Var: v, Value: spelled})
	s.named[e] = loops.Ref(v)
	return s.named[e]
}

// isFree reports whether e is as short and as cheap as a name for it.
func (s *sharer) isFree(e *loops.Expr) bool {
	switch e.Op {
	case loops.Splat, loops.Convert:
		return s.isFree(e.Args[0])
	case loops.Load:
		return s.values[keyOf(e)] == e // only variables that never change are in the table
	}
	return e.Op == loops.Const
}
