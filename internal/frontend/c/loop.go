package c

import (
	"math"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

const loopHint = "write it as for (i = first; i < limit; i += constant)"

func (t *translator) loop(n *cc.IterationStatement) []loops.Stmt {
	init, cond, step := loopHeader(n)
	switch {
	case n.Case == cc.IterationStatementDo && cc.NodeSource(cond) == "0":
		return t.statement(n.Statement)
	case n.Case == cc.IterationStatementDo:
		refuse(t.pos(n), loopHint, "a do loop has no counter that can be recognised")
	case cond == nil:
		refuse(t.pos(n), loopHint, "the loop has no condition")
	}
	var before []loops.Stmt
	switch init := init.(type) {
	case *cc.Declaration:
		before = t.declaration(init)
	case cc.ExpressionNode:
		before = t.effects(init)
	}
	if step == nil && stepsItself(cond) {
		return t.countdown(n, before, cond)
	}
	loop := &loops.For{Cond: t.condition(cond), Pos: t.pos(n)}
	if step != nil {
		loop.Body = t.loopBody(n.Statement)
		t.takeStep(loop, step)
	} else {
		// A continue would skip the steps, so the body may have none.
		statements, steps := trailingSteps(n.Statement)
		loop.Body = with(&t.optional, func() []loops.Stmt { return t.block(statements) })
		t.takeStep(loop, steps...)
	}
	checkCounter(loop)
	return append(takeInit(loop, before), loop)
}

// stepsItself reports whether a loop's condition is like n-- or n-- > 0.
func stepsItself(cond cc.ExpressionNode) bool {
	if left, _, _ := binaryParts(unparen(cond)); left != nil {
		cond = left
	}
	operand, _, _ := increment(cond)
	return operand != nil
}

// trailingSteps splits a loop's body before the statements such as i++ and p += 4 that it ends with.
func trailingSteps(body *cc.Statement) (statements []cc.Node, steps []cc.ExpressionNode) {
	for statements = statementsOf(body); len(statements) > 0; statements = statements[:len(statements)-1] {
		last, _ := statements[len(statements)-1].(*cc.Statement)
		if last == nil || last.Case != cc.StatementExpr {
			break
		}
		e := last.ExpressionStatement.ExpressionList
		if e == nil || slices.ContainsFunc(commaOperands(e), func(e cc.ExpressionNode) bool { return !isStep(e) }) {
			break
		}
		steps = slices.Insert(steps, 0, e)
	}
	return statements, steps
}

// isStep reports whether e changes an integer or a pointer by an amount that involves no element.
func isStep(e cc.ExpressionNode) bool {
	d := changedBy(e)
	if n, assigns := unparen(e).(*cc.AssignmentExpression); assigns && (contains[*cc.PostfixExpression](n) || contains[*cc.UnaryExpression](n)) {
		return false
	}
	return d != nil && (cc.IsIntegerType(d.Type()) || d.Type().Kind() == cc.Ptr)
}

// changedBy returns the variable that e assigns, increments or decrements, or nil.
func changedBy(e cc.ExpressionNode) *cc.Declarator {
	if n, assigns := unparen(e).(*cc.AssignmentExpression); assigns {
		return declaratorOf(n.UnaryExpression)
	}
	operand, _, _ := increment(e)
	return declaratorOf(operand)
}

// looksCounted reports whether a while loop is worth trying as a nest.
func looksCounted(n *cc.IterationStatement) bool {
	_, steps := trailingSteps(n.Statement)
	return len(steps) > 0 || stepsItself(n.ExpressionList)
}

// takeStep finds the counter and its step in a loop's third clause. The clause's other
// assignments go to the end of the body.
func (t *translator) takeStep(loop *loops.For, clauses ...cc.ExpressionNode) {
	var updates []loops.Stmt
	for _, clause := range clauses {
		for _, e := range commaOperands(clause) {
			// Only a counter's step has to be a number.
			translate := func() []loops.Stmt { return with(&t.optional, func() []loops.Stmt { return t.effects(e) }) }
			if d := changedBy(e); d == nil || t.walkers[d] == nil || slices.Contains(loadsOf(loop.Cond), t.walkers[d].subscript) {
				updates = append(updates, with(&t.byValue, translate)...)
			} else {
				updates = append(updates, translate()...)
			}
		}
	}
	for i, s := range updates {
		update, assigns := s.(*loops.Assign)
		if !assigns {
			continue
		}
		counter := update.Target.Var
		if counter.Rank > 0 || !slices.Contains(loadsOf(loop.Cond), counter) || mentions(updates[i+1:], counter) {
			continue
		}
		if !counter.Type.IsInteger() {
			refuse(update.Pos, "count with an integer", "the counter %s is a floating-point number", counter.Name)
		}
		step, ok := stepOf(update.Value, counter)
		if step = wrap(step, counter.Type.Size(), true); !ok || step == 0 || step < -math.MaxInt32 || step > math.MaxInt32 {
			refuse(update.Pos, loopHint, "the counter %s does not move by a constant step", counter.Name)
		}
		loop.Counter, loop.Step = counter, step
		loop.Body = slices.Concat(loop.Body, updates[:i], updates[i+1:])
		return
	}
	refuse(loop.Pos, loopHint, "the loop does not step a variable that its condition tests")
}

// stepOf returns c if e is counter + c, modulo the size of the counter's type.
func stepOf(e *loops.Expr, counter *loops.Var) (int64, bool) {
	if !e.Type.IsInteger() || e.Type.Size() < counter.Type.Size() {
		return 0, false
	}
	switch e.Op {
	case loops.Load:
		return 0, e.Var == counter
	case loops.Convert:
		return stepOf(e.Args[0], counter)
	case loops.Add, loops.Sub:
		if c, ok := evaluate(e.Args[1]); ok {
			step, ok := stepOf(e.Args[0], counter)
			if e.Op == loops.Sub {
				c = -c
			}
			return step + c, ok
		}
		if c, ok := evaluate(e.Args[0]); ok && e.Op == loops.Add {
			step, ok := stepOf(e.Args[1], counter)
			return step + c, ok
		}
	}
	return 0, false
}

func checkCounter(loop *loops.For) {
	loops.WalkStores(loop.Body, func(v *loops.Var, pos diag.Pos) {
		if v == loop.Counter {
			refuse(pos, "change it only in the loop's header", "the counter %s is changed inside its loop", v.Name)
		}
	})
}

// takeInit moves the statement of a loop's first clause that sets the counter into the loop,
// and returns the others. Failing that, the loop starts from the counter's present value.
func takeInit(loop *loops.For, clause []loops.Stmt) []loops.Stmt {
	loop.Init = loops.Ref(loop.Counter)
	for i, s := range slices.Backward(clause) {
		var value *loops.Expr
		declare, declares := s.(*loops.Declare)
		if declares && declare.Var == loop.Counter {
			value = declare.Value
		} else if assign, ok := s.(*loops.Assign); ok && assign.Target.Var == loop.Counter {
			value = assign.Value
		}
		if value == nil {
			continue
		}
		movable := !mentions(clause[i+1:], loop.Counter)
		loops.WalkStores(clause[i+1:], func(v *loops.Var, _ diag.Pos) { movable = movable && !slices.Contains(loadsOf(value), v) })
		if movable {
			loop.Init, loop.Declares = value, declares
			return slices.Delete(clause, i, i+1)
		}
		break
	}
	return clause
}

// adoptInit moves a counter's first value from the statements just before its loop, the last of body, into the loop.
func adoptInit(body []loops.Stmt) []loops.Stmt {
	last := len(body) - 1
	loop, ok := body[last].(*loops.For)
	if !ok || loop.Declares || !slices.Contains(loadsOf(loop.Init), loop.Counter) {
		return body
	}
	first := last
	for first > 0 && isSimple(body[first-1]) {
		first--
	}
	written := loop.Init
	before := takeInit(loop, slices.Clone(body[first:last]))
	value := loop.Init
	loop.Init = written.Rewrite(func(e *loops.Expr) *loops.Expr { return map[*loops.Var]*loops.Expr{loop.Counter: value}[e.Var] })
	if loop.Declares { // but it may be used after the loop
		loop.Declares, before = false, append(before, &loops.Declare{Var: loop.Counter, Pos: loop.Counter.Pos})
	}
	return slices.Concat(body[:first], before, body[last:])
}

func isSimple(s loops.Stmt) bool {
	switch s := s.(type) {
	case *loops.Assign:
		return s.Target.Var.Rank == 0
	case *loops.Declare:
		return true
	}
	return false
}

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
	case counter.Var.Rank == 0 && !slices.Contains(loadsOf(limit), counter.Var) &&
		(wideSigned && (toZero || test == loops.Greater) || unsigned && toZero):
		test = loops.GreaterEqual
	default:
		refuse(t.pos(n), "write it as for (i = n; i-- > 0;)", "this way of counting down is not supported")
	}
	loop := &loops.For{Counter: counter.Var, Cond: t.arithmetic(n, test, counter, limit), Step: -1,
		Body: t.loopBody(n.Statement), Pos: t.pos(n)}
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
	rewriteBody(loop.Body, func(e *loops.Expr) *loops.Expr {
		if e.Var == original {
			return counter.As(original.Type)
		}
		return nil
	})
	loop.Counter, loop.Declares = counter.Var, true
	loop.Cond = loops.Apply(loops.GreaterEqual, counter, loops.Int(loops.Int64, 0))
	if !outlives {
		return nil
	}
	wrapped := loops.Int(original.Type, wrap(-1, original.Type.Size(), false))
	final := &loops.Assign{Target: loops.Ref(original), Value: wrapped, Pos: loop.Pos}
	t.finals[final] = true
	return []loops.Stmt{final}
}

// rewriteBody rewrites, in place, every expression in body.
func rewriteBody(body []loops.Stmt, replace func(*loops.Expr) *loops.Expr) {
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Assign:
			s.Target, s.Value = s.Target.Rewrite(replace), s.Value.Rewrite(replace)
		case *loops.Declare:
			if s.Value != nil {
				s.Value = s.Value.Rewrite(replace)
			}
		case *loops.For:
			s.Init, s.Cond = s.Init.Rewrite(replace), s.Cond.Rewrite(replace)
		case *loops.If:
			s.Cond = s.Cond.Rewrite(replace)
		}
	})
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
