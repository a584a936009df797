package extract

import (
	"slices"

	"polyloop/internal/loops"
)

// An inducer gives closed forms to the integers that a loop steps by the same amount in each iteration:
//
//	for (i = 0; i < n; i++) {        for (i = 0; i < n; i++) {
//	  y[k] = x[i];             =>      long k_now = k + i*step;
//	  k += step;                       y[k_now] = x[i];
//	}                                  k_now += step;
//	                                 }
//	                                 k += (0 < n ? n : 0)*step;
//
// The new variable is a temporary, and the last line is one step for the loop around, so
// inlining then leaves subscripts that are functions of the counters.
type inducer struct {
	counters varSet
	induced  varSet
}

func (in inducer) block(body []loops.Stmt) []loops.Stmt {
	var rewritten []loops.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *loops.If:
			rewritten = append(rewritten, &loops.If{Cond: s.Cond, Then: in.block(s.Then), Else: in.block(s.Else), Pos: s.Pos})
		case *loops.For:
			rewritten = append(rewritten, in.loop(*s)...)
		default:
			rewritten = append(rewritten, s)
		}
	}
	return rewritten
}

func (in inducer) loop(s loops.For) []loops.Stmt {
	s.Body = in.block(s.Body)
	rewritten, written := []loops.Stmt{&s}, writtenBy(&s)
	done, trips := s.Done(), s.Trips()
	for _, statement := range s.Body {
		a, ok := statement.(*loops.Assign)
		if !ok || trips == nil || !isFixed(trips, written) || in.counters[a.Target.Var] {
			continue
		}
		v := a.Target.Var
		step := stepOf(v, s.Body, written)
		if step == nil {
			continue
		}
		after := func(iterations *loops.Expr) *loops.Expr {
			return loops.Apply(loops.Add, loops.Ref(v).As(loops.Index), loops.Apply(loops.Mul, iterations, step)).As(v.Type)
		}
		now := &loops.Var{Name: v.Name, Type: v.Type, Pos: v.Pos}
		s.Body = slices.Insert(renamed(s.Body, v, now), 0, loops.Stmt(&loops.Declare{Var: now, Value: after(done), Pos: a.Pos}))
		rewritten = append(rewritten, &loops.Assign{Target: loops.Ref(v), Value: after(atLeastZero(trips)), Pos: a.Pos})
		in.induced[v] = true
	}
	return rewritten
}

func atLeastZero(e *loops.Expr) *loops.Expr {
	zero := loops.Int(loops.Index, 0)
	return loops.Apply(loops.Select, loops.Apply(loops.Less, zero, e), e, zero)
}

// isFixed reports whether e is an integer that a loop which writes these variables cannot change.
func isFixed(e *loops.Expr, written varSet) bool {
	return !contains(e, func(e *loops.Expr) bool {
		return e.Type.IsFloat() || e.Op == loops.Load && (e.Var.Rank > 0 || written[e.Var])
	})
}

// stepOf returns what one pass through body adds to v. It returns nil if that may vary, or if
// nothing else reads v, which is then a sum like any other.
func stepOf(v *loops.Var, body []loops.Stmt, written varSet) *loops.Expr {
	if v.Rank > 0 || v.Shared || !v.Type.IsInteger() {
		return nil
	}
	total, read := loops.Int(loops.Index, 0), false
	for _, s := range body {
		if a, ok := s.(*loops.Assign); ok && a.Target.Var == v {
			step := increment(v, a.Value)
			if step == nil || !isFixed(step, written) {
				return nil
			}
			total = loops.Apply(loops.Add, total, step)
			continue
		}
		if writtenBy(s)[v] {
			return nil
		}
		loops.WalkExprs([]loops.Stmt{s}, func(e *loops.Expr) { read = read || e.Var == v })
	}
	if !read || total.Op == loops.Const {
		return nil
	}
	return total
}

// increment returns e - v as an Index, if e is a sum that begins with v. It is right modulo the size of v.
func increment(v *loops.Var, e *loops.Expr) *loops.Expr {
	switch {
	case !e.Type.IsInteger() || e.Type.Size() < v.Type.Size():
	case e.Var == v:
		return loops.Int(loops.Index, 0)
	case e.Op == loops.Convert:
		return increment(v, e.Args[0])
	case e.Op == loops.Add, e.Op == loops.Sub:
		if first := increment(v, e.Args[0]); first != nil {
			return loops.Apply(e.Op, first, e.Args[1].As(loops.Index))
		}
	}
	return nil
}

// renamed returns body with one scalar in the place of another.
func renamed(body []loops.Stmt, from, to *loops.Var) []loops.Stmt {
	return loops.RewriteExprs(body, func(e *loops.Expr) *loops.Expr {
		if e.Var == from {
			return loops.Ref(to)
		}
		return nil
	})
}
