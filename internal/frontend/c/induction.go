package c

import (
	"cmp"
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An induction replaces a variable that steps along with the loops by its closed form:
//
//	for (i = 0; i < n; i++)              for (i = 0; i < n; i++)
//	  for (j = 0; j < m; j++)      =>      for (j = 0; j < m; j++)
//	    a[k++] = 0;                          a[k + i*m + j] = 0;
//
// It runs through the statements with the variable's value as an expression. A loop's body is
// first run from an unknown value; what it adds to that is the step of one iteration.
type induction struct {
	probe
	variable *loops.Var
	counters []*loops.Var // of the loops around the statement in hand, and the temporaries in scope
	value    *loops.Expr  // an Index; nil if it is not known
	depth    int
	failed   bool
	assumed  []string // pins
}

// withoutInduction returns body without its walkers' subscripts, and without the integers that step inside subscripts.
func (t *translator) withoutInduction(body []loops.Stmt) []loops.Stmt {
	for _, v := range t.outside {
		if v.Rank == 0 && v.path.typ.Kind() == cc.Ptr && v.LiveOut {
			refuse(v.Pos, walkHint, "the region changes the pointer %s, which may be used after it", v.path.text)
		}
	}
	walkers := slices.DeleteFunc(slices.Collect(maps.Keys(t.walkers)), func(d *cc.Declarator) bool { return t.walkers[d].subscript == nil })
	slices.SortFunc(walkers, func(a, b *cc.Declarator) int { return cmp.Compare(a.Visible(), b.Visible()) })
	// One may start from another, which has to go first.
	for len(walkers) > 0 {
		next := slices.IndexFunc(walkers, func(d *cc.Declarator) bool {
			closed, ok := t.eliminate(body, t.walkers[d].subscript, t.walkers[d].first)
			if ok {
				body = closed
			}
			return ok
		})
		if next < 0 {
			refuse(t.walkers[walkers[0]].subscript.Pos, walkHint, "the pointer %s does not move by the same amount in each iteration", walkers[0].Name())
		}
		walkers = slices.Delete(walkers, next, next+1)
	}
	for _, v := range steppingSubscripts(body) {
		var first *loops.Expr
		if v.Source != "" {
			first = convert(loops.Ref(v), loops.Index)
		}
		if closed, ok := t.eliminate(body, v, first); ok {
			body = closed
		}
	}
	return body
}

// steppingSubscripts returns the private integers that are in a subscript and that body adds to, other than counters.
func steppingSubscripts(body []loops.Stmt) []*loops.Var {
	inSubscript := map[*loops.Var]bool{}
	loops.WalkExprs(body, func(e *loops.Expr) {
		if e.Op == loops.Load {
			for _, v := range loadsOf(e)[1:] {
				inSubscript[v] = true
			}
		}
	})
	var found []*loops.Var
	loops.Walk(body, func(s loops.Stmt) {
		if a, ok := s.(*loops.Assign); ok {
			if v := a.Target.Var; inSubscript[v] && v.Rank == 0 && v.Type.IsInteger() && !v.Shared && slices.Contains(loadsOf(a.Value), v) {
				found, inSubscript[v] = append(found, v), false
			}
		}
	})
	return found
}

// eliminate returns a copy of body without v, whose value before it is first.
func (t *translator) eliminate(body []loops.Stmt, v *loops.Var, first *loops.Expr) ([]loops.Stmt, bool) {
	in := &induction{probe: t.newProbe(body), variable: v, value: first}
	if v.LiveOut && first != nil {
		in.value = convert(t.firstValue(v), loops.Index)
	}
	closed := in.block(body)
	if v.LiveOut {
		closed = append(closed, &loops.Assign{Target: loops.Ref(v), Value: in.substitute(loops.Ref(v)), Pos: v.Pos})
	}
	if in.failed {
		return nil, false
	}
	for _, pin := range in.assumed {
		t.pin("%s", pin)
	}
	return closed, true
}

// firstValue returns what a private variable holds before the region, as an input that nothing changes.
func (t *translator) firstValue(v *loops.Var) *loops.Expr {
	return loops.Ref(t.input("+"+v.Source, func() *loops.Var { return &loops.Var{Name: v.Name + "_first", Type: v.Type, Pos: v.Pos} }))
}

func (in *induction) substitute(e *loops.Expr) *loops.Expr {
	if e == nil {
		return nil
	}
	return e.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Var != in.variable {
			return nil
		}
		if in.failed = in.failed || in.value == nil; in.failed {
			return e
		}
		return convert(in.value, e.Type)
	})
}

// isStable reports whether e keeps its value for as long as the loops around it stay in their iteration.
func (in *induction) isStable(e *loops.Expr) bool {
	return !slices.ContainsFunc(loadsOf(e), func(v *loops.Var) bool {
		return v.Rank > 0 || in.stores[v] > 0 && v != in.variable && !slices.Contains(in.counters, v)
	})
}

func (in *induction) block(body []loops.Stmt) []loops.Stmt {
	var closed []loops.Stmt
	counters := in.counters
	defer func() { in.counters = counters }()
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			if s.Target.Var == in.variable {
				in.assign(s.Value)
				continue
			}
			closed = append(closed, &loops.Assign{Target: in.substitute(s.Target), Value: in.substitute(s.Value), Pos: s.Pos})
		case *loops.Declare:
			if s.Var == in.variable {
				in.assign(s.Value)
				continue
			}
			closed = append(closed, &loops.Declare{Var: s.Var, Value: in.substitute(s.Value), Pos: s.Pos})
			if in.stores[s.Var] == 1 { // as good as a counter, until the block ends
				in.counters = append(slices.Clip(in.counters), s.Var)
			}
		case *loops.If:
			closed = append(closed, in.branch(s))
		case *loops.For:
			closed = append(closed, in.loop(s))
		}
	}
	return closed
}

// assign sets the value. Sums are redone in 64 bits; each use narrows them again, with the same result.
func (in *induction) assign(e *loops.Expr) {
	if e == nil || !in.isStable(e) || in.value == nil && slices.Contains(loadsOf(e), in.variable) {
		in.value = nil
	} else if step := in.added(e); step != nil {
		in.value = plus(in.value, step)
	} else {
		in.value = convert(in.substitute(e), loops.Index)
	}
}

// added returns d if e is the variable + d, modulo the size of its type, and else nil.
func (in *induction) added(e *loops.Expr) *loops.Expr {
	uses := func(e *loops.Expr) bool { return slices.Contains(loadsOf(e), in.variable) }
	switch {
	case !e.Type.IsInteger() || e.Type.Size() < in.variable.Type.Size():
	case e.Var == in.variable:
		return loops.Int(loops.Index, 0)
	case e.Op == loops.Convert:
		return in.added(e.Args[0])
	case (e.Op == loops.Add || e.Op == loops.Sub) && !uses(e.Args[1]):
		if rest := in.added(e.Args[0]); rest != nil && e.Op == loops.Add {
			return plus(rest, convert(e.Args[1], loops.Index))
		} else if rest != nil {
			return minus(rest, convert(e.Args[1], loops.Index))
		}
	}
	return nil
}

func (in *induction) branch(s *loops.If) loops.Stmt {
	before := in.value
	closed := &loops.If{Cond: in.substitute(s.Cond), Then: in.block(s.Then), Pos: s.Pos}
	afterThen := in.value
	in.value = before
	closed.Else = in.block(s.Else)
	if afterThen == nil || in.value == nil || !afterThen.Same(in.value) || !in.isStable(in.value) {
		in.value = nil
	}
	return closed
}

func (in *induction) loop(s *loops.For) loops.Stmt {
	loop := *s
	loop.Init = in.substitute(s.Init)
	if s.Counter == in.variable {
		return in.ownLoop(&loop)
	}
	if countStores(s.Body)[in.variable] == 0 {
		loop.Cond = in.substitute(s.Cond)
		loop.Body = in.inside(&loop)
		return &loop
	}
	if v := s.Counter; in.depth == 0 && v.Source != "" && !v.Shared && in.stores[v] == 1 {
		loop.Init = loop.Init.Rewrite(func(e *loops.Expr) *loops.Expr {
			if e.Var != v {
				return nil
			}
			return in.firstValue(v)
		})
	}
	before, step := in.value, in.stepOf(&loop)
	in.failed = in.failed || slices.Contains(loadsOf(s.Cond), in.variable) || step != nil && !in.isStable(loop.Init)
	if in.value = nil; before != nil && step != nil {
		done := minus(convert(loops.Ref(s.Counter), loops.Index), convert(loop.Init, loops.Index))
		in.value = plus(before, times(over(done, s.Step), step))
	}
	loop.Body = in.inside(&loop)
	if in.value = nil; before != nil && step != nil {
		if count := in.iterations(&loop); count != nil {
			in.value = plus(before, times(count, step))
		}
	}
	return &loop
}

func (in *induction) inside(loop *loops.For) []loops.Stmt {
	if in.depth == maxInduction {
		in.failed = true
		return nil
	}
	defer func(counters []*loops.Var) { in.counters, in.depth = counters, in.depth-1 }(in.counters)
	in.counters, in.depth = append(slices.Clip(in.counters), loop.Counter), in.depth+1
	return in.block(loop.Body)
}

// ownLoop gives a loop that counts with the variable a counter of its own.
func (in *induction) ownLoop(loop *loops.For) loops.Stmt {
	counter := &loops.Var{Name: in.variable.Name, Type: in.variable.Type, Pos: loop.Pos}
	in.value, in.stores[counter] = convert(loops.Ref(counter), loops.Index), 1
	loop.Counter, loop.Declares, loop.Cond = counter, true, in.substitute(loop.Cond)
	loop.Body = in.inside(loop)
	if in.value = nil; in.isStable(loop.Init) {
		if count := in.iterations(loop); count != nil {
			in.value = plus(convert(loop.Init, loops.Index), times(count, loops.Int(loops.Index, loop.Step)))
		}
	}
	return loop
}

// stepOf returns what each iteration of a loop adds to the variable, or nil if that varies.
func (in *induction) stepOf(loop *loops.For) *loops.Expr {
	trial := *in
	trial.value, trial.assumed = convert(loops.Ref(in.variable), loops.Index), nil
	if trial.inside(loop); trial.value == nil {
		return nil
	}
	if step := in.added(trial.value); step != nil && in.isStable(step) {
		return step
	}
	return nil
}
