package extract

import (
	"slices"

	"polyloop/internal/loops"
)

// maxInduction bounds the loops around a stepping variable, each of which doubles the work.
const maxInduction = 10

// An induction replaces an integer that steps along with the loops by its closed form:
//
//	for (i = 0; i < n; i++)              for (i = 0; i < n; i++)
//	  for (j = 0; j < m; j++)      =>      for (j = 0; j < m; j++)
//	    a[k++] = 0;                          a[k + i*m + j] = 0;
//
// It runs through the statements with the variable's value as an expression. A loop's body is
// first run from an unknown value; what it adds to that is the step of one iteration.
type induction struct {
	variable *loops.Var
	stores   map[*loops.Var]int // how many statements give each variable a value
	steady   []*loops.Var       // the counters around the statement in hand, and the temporaries in scope
	value    *loops.Expr        // an Index; nil if it is not known
	depth    int
	failed   bool
	spans    []span
}

// withoutInduction returns body without the stepping variables that have closed forms, and the spans that those rely on.
func withoutInduction(body []loops.Stmt) ([]loops.Stmt, []span) {
	var spans []span
	// One may start from another, which has to go first.
	for pending, before := steppingIn(body), -1; len(pending) != before; {
		before = len(pending)
		pending = slices.DeleteFunc(pending, func(v *loops.Var) bool {
			in := &induction{variable: v, stores: loops.CountStores(body)}
			closed := in.eliminate(body)
			if !in.failed {
				body, spans = inlineTemporaries(closed), append(spans, in.spans...)
			}
			return !in.failed
		})
	}
	return body, spans
}

// steppingIn returns the private integers that body computes from themselves. An input that nothing
// else reads is a sum like any other. A counter is among them if it starts from itself, and another steps with it.
func steppingIn(body []loops.Stmt) []*loops.Var {
	var found []*loops.Var
	otherUses := map[*loops.Var]int{}
	loops.WalkExprs(body, func(e *loops.Expr) { otherUses[e.Var]++ })
	loops.Walk(body, func(s loops.Stmt) {
		a, ok := s.(*loops.Assign)
		if !ok {
			return
		}
		v := a.Target.Var
		loops.WalkExprs([]loops.Stmt{a}, func(e *loops.Expr) {
			if e.Var == v {
				otherUses[v]--
			}
		})
		if v.Rank == 0 && v.Type.IsInteger() && !v.Shared && a.Value.Reads(v) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	})
	found = slices.DeleteFunc(found, func(v *loops.Var) bool { return otherUses[v] == 0 && v.Source != "" })
	loops.Walk(body, func(s loops.Stmt) {
		loop, ok := s.(*loops.For)
		if !ok || loop.Counter.Source != "" || !loop.Init.Reads(loop.Counter) || slices.Contains(found, loop.Counter) {
			return
		}
		if written := writtenBy(loop.Body...); slices.ContainsFunc(found, func(v *loops.Var) bool { return written[v] }) {
			found = append(found, loop.Counter)
		}
	})
	return found
}

func (in *induction) eliminate(body []loops.Stmt) []loops.Stmt {
	v := in.variable
	if outlives(v) {
		in.value = v.FirstValue().As(loops.Index)
	} else if v.Source != "" {
		in.value = loops.Ref(v).As(loops.Index)
	}
	closed := in.block(body)
	if outlives(v) {
		closed = append(closed, &loops.Assign{Target: loops.Ref(v), Value: in.substitute(loops.Ref(v)), Pos: v.Pos})
	}
	return closed
}

func (in *induction) substitute(e *loops.Expr) *loops.Expr {
	return e.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Var != in.variable {
			return nil
		}
		if in.failed = in.failed || in.value == nil; in.failed {
			return e
		}
		return in.value.As(e.Type)
	})
}

func (in *induction) isReadBy(e *loops.Expr) bool { return e.Reads(in.variable) }

// isStable reports whether e keeps its value for as long as the loops around it stay in their iteration.
func (in *induction) isStable(e *loops.Expr) bool {
	return !contains(e, func(e *loops.Expr) bool {
		v := e.Var
		return e.Op == loops.Load && (v.Rank > 0 || in.stores[v] > 0 && v != in.variable && !slices.Contains(in.steady, v))
	})
}

func (in *induction) block(body []loops.Stmt) []loops.Stmt {
	defer func(steady []*loops.Var) { in.steady = steady }(in.steady)
	var closed []loops.Stmt
	for _, s := range body {
		declare, declares := s.(*loops.Declare)
		if a := assignment(s); a != nil && a.Target.Var == in.variable {
			closed = append(closed, in.assign(a)...)
		} else if declares && declare.Var == in.variable {
			in.value = nil
		} else {
			closed = append(closed, in.statement(s))
		}
		if declares && in.stores[declare.Var] == 1 {
			in.steady = append(slices.Clip(in.steady), declare.Var)
		}
	}
	return closed
}

func (in *induction) statement(s loops.Stmt) loops.Stmt {
	switch s := s.(type) {
	case *loops.If:
		return in.branch(s)
	case *loops.For:
		return in.loop(*s)
	}
	return loops.RewriteExprs([]loops.Stmt{s}, in.substitute)[0]
}

// assign sets the value. Sums are redone in 64 bits; each use narrows them again, with the same result.
// A value that is large or may not last goes into a temporary, whose declaration it returns.
func (in *induction) assign(a *loops.Assign) []loops.Stmt {
	switch step := in.added(a.Value); {
	case in.value == nil && in.isReadBy(a.Value):
	case !in.isStable(a.Value) || !isSmall(in.substitute(a.Value)):
		start := &loops.Declare{Var: &loops.Var{Name: in.variable.Name, Type: in.variable.Type, Pos: a.Pos}, Value: in.substitute(a.Value), Pos: a.Pos}
		in.value, in.stores[start.Var], in.steady = loops.Ref(start.Var).As(loops.Index), 1, append(slices.Clip(in.steady), start.Var)
		return []loops.Stmt{start}
	case step != nil:
		in.value = shifted(loops.Add, in.value, step)
	default:
		in.value = in.substitute(a.Value).As(loops.Index)
	}
	return nil
}

// added returns d if e is the variable + d, modulo the size of its type, and else nil.
func (in *induction) added(e *loops.Expr) *loops.Expr {
	switch {
	case !e.Type.IsInteger() || e.Type.Size() < in.variable.Type.Size():
	case e.Var == in.variable:
		return loops.Int(loops.Index, 0)
	case e.Op == loops.Convert:
		return in.added(e.Args[0])
	case (e.Op == loops.Add || e.Op == loops.Sub) && !in.isReadBy(e.Args[1]):
		if rest := in.added(e.Args[0]); rest != nil {
			return shifted(e.Op, rest, e.Args[1].As(loops.Index))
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

func (in *induction) loop(s loops.For) loops.Stmt {
	s.Init = in.substitute(s.Init)
	if s.Counter == in.variable {
		return in.ownLoop(&s)
	}
	if !writtenBy(s.Body...)[in.variable] {
		s.Cond, s.Body = in.substitute(s.Cond), in.inside(&s)
		return &s
	}
	if v := s.Counter; in.depth == 0 && v.Source != "" && !v.Shared && in.stores[v] == 1 {
		s.Init = s.Init.Replace(loops.Ref(v), v.FirstValue())
	}
	before, step := in.value, in.stepOf(&s)
	if in.failed = in.failed || in.isReadBy(s.Cond); !in.isStable(s.Init) {
		step = nil
	}
	in.value = advanced(before, s.Done(), step)
	s.Body, in.value = in.inside(&s), nil
	if before != nil && step != nil {
		in.value = advanced(before, in.trips(&s), step)
	}
	return &s
}

func (in *induction) inside(loop *loops.For) []loops.Stmt {
	if in.depth == maxInduction {
		in.failed = true
		return nil
	}
	defer func(steady []*loops.Var) { in.steady, in.depth = steady, in.depth-1 }(in.steady)
	in.steady, in.depth = append(slices.Clip(in.steady), loop.Counter), in.depth+1
	return in.block(loop.Body)
}

// ownLoop gives a loop that counts with the variable a counter of its own.
func (in *induction) ownLoop(loop *loops.For) loops.Stmt {
	in.failed = in.failed || writtenBy(loop.Body...)[in.variable]
	counter := &loops.Var{Name: in.variable.Name, Type: in.variable.Type, Pos: loop.Pos}
	in.value, in.stores[counter] = loops.Ref(counter), 1
	loop.Counter, loop.Declares, loop.Cond = counter, true, in.substitute(loop.Cond)
	loop.Body = in.inside(loop)
	in.value = advanced(loop.Init.As(loops.Index), in.trips(loop), loops.Int(loops.Index, loop.Step))
	return loop
}

// stepOf returns what each iteration of a loop adds to the variable, or nil if that varies.
// A step must not trap, since the closed form computes it even if the loop is empty.
func (in *induction) stepOf(loop *loops.For) *loops.Expr {
	trial := *in
	trial.value, trial.spans = loops.Ref(in.variable).As(loops.Index), nil
	if trial.inside(loop); trial.value == nil {
		return nil
	}
	if step := in.added(trial.value); step != nil && in.isStable(step) && !step.MayTrap() {
		return step
	}
	return nil
}

// advanced returns start + count*step, or nil if any of them is.
func advanced(start, count, step *loops.Expr) *loops.Expr {
	switch {
	case start == nil || count == nil || step == nil:
		return nil
	case step.Op != loops.Const || step.Int != 1:
		count = loops.Apply(loops.Mul, count, step)
	}
	return shifted(loops.Add, start, count)
}

// shifted adds or subtracts two Indexes.
func shifted(op loops.Op, x, y *loops.Expr) *loops.Expr {
	if op == loops.Add && x.Op == loops.Const && x.Int == 0 {
		return y
	}
	return loops.Apply(op, x, y)
}
