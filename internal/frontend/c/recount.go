package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A loops.For tests its counter, runs its body and adds a constant. This file brings other loops into that form.

// countdown translates a loop that steps its counter in its condition, such as
// for (i = n; i-- > 0;). For a signed i that is for (i = n - 1; i >= 0; i--), final value included.
func (t *translator) countdown(n *cc.IterationStatement, before []loops.Stmt, cond cc.ExpressionNode) []loops.Stmt {
	tested, test, limit := cond, loops.NotEqual, loops.Int(loops.Int32, 0)
	if left, symbol, right := binaryParts(unparen(cond)); left != nil {
		tested, test, limit = left, binaryOp(symbol.SrcStr()), t.value(right)
	}
	operand, op, prefix := increment(tested)
	if operand == nil || op != loops.Sub || operand.Type().Kind() == cc.Bool || !test.IsComparison() {
		refuse(t.pos(n), loopHint, "the loop does not step a variable that its condition tests")
	}
	counter := t.target(operand)
	bound, isConstant := evaluate(limit)
	toZero := isConstant && bound == 0 && (test == loops.Greater || test == loops.NotEqual)
	wideSigned := counter.Type.IsSigned() && counter.Type.Size() >= 4 && commonType(counter.Type, limit.Type).IsSigned()
	unsigned := counter.Type.IsInteger() && !counter.Type.IsSigned()
	switch {
	case counter.Var.Rank == 0 && counter.Type.IsInteger() && prefix:
	case counter.Var.Rank == 0 && wideSigned && toZero && test == loops.NotEqual && t.options.Wraps:
		limit = loops.Int(loops.Int32, -1) // a negative counter would go all the way round
	case counter.Var.Rank == 0 && !limit.Reads(counter.Var) &&
		(wideSigned && (toZero || test == loops.Greater) || unsigned && toZero):
		test = loops.GreaterEqual
	default:
		refuse(t.pos(n), "write it as for (i = n; i-- > 0;)", "this way of counting down is not supported")
	}
	loop := &loops.For{Counter: counter.Var, Cond: t.arithmetic(n, test, counter, limit), Step: -1,
		Body: t.loopBody(statementsOf(n.Statement)), Pos: t.pos(n)}
	checkCounter(loop)
	body := append(takeInit(loop, before), loop)
	if unsigned && !prefix {
		body = append(body, t.countSigned(loop)...)
	}
	typ := loop.Counter.Type
	loop.Init = convert(t.arithmetic(n, loops.Sub, convert(loop.Init, typ), loops.Int(loops.Int32, 1)), typ)
	return body
}

// countSigned gives an unsigned countdown, which ends by wrapping, a signed counter of its own.
// It returns the statement, if one is needed, that leaves the wrapped value in the original.
func (t *translator) countSigned(loop *loops.For) []loops.Stmt {
	original, outlives := loop.Counter, !loop.Declares
	counter := loops.Ref(&loops.Var{Name: original.Name, Type: loops.Int64, Pos: original.Pos})
	loops.ReplaceIn(loop.Body, loops.Ref(original), counter.As(original.Type))
	loop.Counter, loop.Declares = counter.Var, true
	loop.Cond = loops.Apply(loops.GreaterEqual, counter, loops.Int(loops.Int64, 0))
	if !outlives {
		return nil
	}
	wrapped := loops.Int(original.Type, wrap(-1, original.Type.Size(), false))
	return []loops.Stmt{t.final(original, wrapped, loop.Pos)}
}

// variableStep returns s if e is counter + s, and else nil.
func variableStep(e *loops.Expr, counter *loops.Var) *loops.Expr {
	if e.Op == loops.Convert {
		e = e.Args[0]
	}
	if e.Op != loops.Add || !e.Type.IsInteger() {
		return nil
	}
	for i, operand := range e.Args {
		if step, isCounter := stepOf(operand, counter); isCounter && step == 0 && !e.Args[1-i].Reads(counter) {
			return e.Args[1-i]
		}
	}
	return nil
}

// strided translates a loop whose counter moves up by a variable step.
func (t *translator) strided(loop *loops.For, step *loops.Expr) []loops.Stmt {
	original, outlives := loop.Counter, !loop.Declares
	counted, last := loop.Counted(step, noConstantStep(loop.Pos, original))
	if counted == nil || readsArray(step) { // the source reads the step only after an iteration
		panic(noConstantStep(loop.Pos, original))
	}
	t.strides = append(t.strides, counted[len(counted)-1].(*loops.For))
	if outlives {
		counted = append(counted, t.final(original, last, loop.Pos))
	}
	return counted
}

func noConstantStep(pos diag.Pos, counter *loops.Var) *diag.Diagnostic {
	return diag.At(pos, "the counter %s does not move by a constant step, or upwards by a fixed one between fixed bounds", counter.Name).WithHint(loopHint)
}

// checkStrides refuses a loop with a variable step whose length depends on an outer counter.
func (t *translator) checkStrides(body []loops.Stmt) {
	loops.Walk(body, func(s loops.Stmt) {
		outer, ok := s.(*loops.For)
		for _, loop := range t.strides {
			if ok && outer != loop && loop.Cond.Reads(outer.Counter) {
				panic(noConstantStep(loop.Pos, loop.Counter))
			}
		}
	})
}

// final returns the assignment that gives a counter its value after a loop which counts with another.
func (t *translator) final(counter *loops.Var, value *loops.Expr, pos diag.Pos) loops.Stmt {
	final := &loops.Assign{Target: loops.Ref(counter), Value: value, Pos: pos}
	t.finals[final] = true
	return final
}

// withoutDeadFinals drops the final values of counters that nothing reads.
func (t *translator) withoutDeadFinals(body []loops.Stmt) []loops.Stmt {
	targets := map[*loops.Expr]bool{}
	for s := range t.finals {
		targets[s.(*loops.Assign).Target] = true
	}
	needed := map[*loops.Var]bool{}
	loops.WalkExprs(body, func(e *loops.Expr) {
		if e.Op == loops.Load && (!targets[e] || e.Var.LiveOut) {
			needed[e.Var] = true
		}
	})
	prune := func(list *[]loops.Stmt) {
		*list = slices.DeleteFunc(*list, func(s loops.Stmt) bool { return t.finals[s] && !needed[s.(*loops.Assign).Target.Var] })
	}
	prune(&body)
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.For:
			prune(&s.Body)
		case *loops.If:
			prune(&s.Then)
			prune(&s.Else)
		}
	})
	return body
}
