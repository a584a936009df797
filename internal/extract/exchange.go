package extract

import (
	"slices"

	"polyloop/internal/loops"
)

// withExchangesAsChoices rewrites each if that only passes values round among private scalars, as the
// steps of a sorting network do. Those can then be inlined, and need no flag to be stored:
//
//	if (a > b) { t = a; a = b; b = t; }     =>     a2 = a > b ? b : a; b2 = a > b ? a : b; a = a2; b = b2;
func withExchangesAsChoices(body []loops.Stmt) []loops.Stmt {
	var rewritten []loops.Stmt
	for _, s := range body {
		switch s := s.(type) {
		case *loops.For:
			loop := *s
			loop.Body = withExchangesAsChoices(s.Body)
			rewritten = append(rewritten, &loop)
		case *loops.If:
			choices := asChoices(s)
			if choices == nil {
				choices = []loops.Stmt{&loops.If{Cond: s.Cond, Then: withExchangesAsChoices(s.Then), Else: withExchangesAsChoices(s.Else), Pos: s.Pos}}
			}
			rewritten = append(rewritten, choices...)
		default:
			rewritten = append(rewritten, s)
		}
	}
	return rewritten
}

// asChoices returns the assignments that stand for an exchange, or nil if s is not one.
func asChoices(s *loops.If) []loops.Stmt {
	var targets, sources []*loops.Expr
	declared := varSet{}
	for _, each := range s.Then {
		if declare, ok := each.(*loops.Declare); ok {
			if declared[declare.Var] = true; declare.Value == nil {
				continue
			}
		}
		a := assignment(each)
		if a == nil || !isPrivateScalar(a.Target) || !isPrivateScalar(a.Value) {
			return nil
		}
		if sources = append(sources, a.Value); !declared[a.Target.Var] && !slices.ContainsFunc(targets, a.Target.Same) {
			targets = append(targets, a.Target)
		}
	}
	isExchanged := func(target *loops.Expr) bool { return slices.ContainsFunc(sources, target.Same) }
	if len(s.Else) > 0 || len(targets) < 2 || !isExchanged(targets[0]) || !isExchanged(targets[1]) {
		return nil
	}
	exchange := &loops.If{Cond: unwidened(s.Cond), Then: s.Then}
	if values := loops.ValuesAfter([]loops.Stmt{exchange}, targets, maxInlinedNodes); values != nil {
		return loops.AssignAll(targets, values, s.Pos)
	}
	return nil
}

// unwidened returns a comparison of two narrow integers in their own type, of which a vector holds more.
func unwidened(cond *loops.Expr) *loops.Expr {
	if !cond.Op.IsComparison() || cond.Args[0].Op != loops.Convert || cond.Args[1].Op != loops.Convert || cond.Args[0].Type != loops.Int32 {
		return cond
	}
	if a, b := cond.Args[0].Args[0], cond.Args[1].Args[0]; a.Type == b.Type && a.Type.IsInteger() && a.Type.Size() < loops.Int32.Size() {
		return cond.With(a, b)
	}
	return cond
}

func isPrivateScalar(e *loops.Expr) bool {
	if e.Op == loops.Convert {
		return isPrivateScalar(e.Args[0])
	}
	return e.Op == loops.Load && e.Var.Rank == 0 && !e.Var.Shared
}
