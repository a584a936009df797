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
	if t.callee != nil {
		if t.inlinedLoops++; t.inlinedLoops > maxInlinedLoops {
			refuse(t.pos(n), inlineHint, "the functions that the region calls have more than %d loops", maxInlinedLoops)
		}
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
	var exits []*cc.SelectionStatement
	var stride *loops.Expr
	if step != nil {
		var statements []cc.Node
		exits, statements = leadingBreaks(n.Statement)
		loop.Body = t.loopBody(statements)
		stride = t.takeStep(loop, step)
	} else {
		// A continue would skip the steps, so the body may have none.
		statements, steps := trailingSteps(n.Statement)
		loop.Body = with(&t.optional, func() []loops.Stmt { return t.block(statements) })
		stride = t.takeStep(loop, steps...)
	}
	checkCounter(loop)
	t.takeBreaks(loop, exits)
	if before = takeInit(loop, before); stride != nil {
		return append(before, t.strided(loop, stride)...)
	}
	return append(before, loop)
}

// leadingBreaks splits a loop's body after the statements such as if (k > i) break that it begins with.
func leadingBreaks(body *cc.Statement) (exits []*cc.SelectionStatement, rest []cc.Node) {
	for rest = statementsOf(body); len(rest) > 0; rest = rest[1:] {
		n, _ := rest[0].(*cc.Statement)
		if n == nil || n.SelectionStatement == nil || n.SelectionStatement.Case != cc.SelectionStatementIf {
			break
		}
		if then := statementsOf(n.SelectionStatement.Statement); len(then) != 1 || !isBreak(then[0]) {
			break
		}
		exits = append(exits, n.SelectionStatement)
	}
	return exits, rest
}

func isBreak(node cc.Node) bool {
	n, ok := node.(*cc.Statement)
	return ok && n.Case == cc.StatementJump && n.JumpStatement.Case == cc.JumpStatementBreak
}

// takeBreaks moves the tests of leading breaks into the loop's condition. They may not depend on data.
func (t *translator) takeBreaks(loop *loops.For, exits []*cc.SelectionStatement) {
	stores := loops.CountStores(loop.Body)
	for _, exit := range exits {
		cond := t.optionally(t.condition, exit.ExpressionList)
		if slices.ContainsFunc(loadsOf(cond), func(v *loops.Var) bool { return v.Rank > 0 || v.Type.IsFloat() || stores[v] > 0 }) {
			t.statement(exit.Statement) // which refuses the break
		}
		loop.Cond = loops.Apply(loops.And, loop.Cond, loops.Apply(loops.Not, cond))
	}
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
// assignments go to the end of the body. It returns the step if that is not a constant.
func (t *translator) takeStep(loop *loops.For, clauses ...cc.ExpressionNode) (stride *loops.Expr) {
	var updates []loops.Stmt
	for _, clause := range clauses {
		for _, e := range commaOperands(clause) {
			// Only a counter's step has to be a number.
			translate := func() []loops.Stmt { return with(&t.optional, func() []loops.Stmt { return t.effects(e) }) }
			if d := changedBy(e); d == nil || t.walkers[d] == nil || loop.Cond.Reads(t.walkers[d].subscript) {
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
		if counter.Rank > 0 || !loop.Cond.Reads(counter) || mentions(updates[i+1:], counter) {
			continue
		}
		if !counter.Type.IsInteger() {
			refuse(update.Pos, "count with an integer", "the counter %s is a floating-point number", counter.Name)
		}
		step, ok := stepOf(update.Value, counter)
		if !ok {
			stride = variableStep(update.Value, counter)
		}
		if step = wrap(step, counter.Type.Size(), true); stride == nil && (!ok || step == 0 || step < -math.MaxInt32 || step > math.MaxInt32) {
			panic(noConstantStep(update.Pos, counter))
		}
		loop.Counter, loop.Step = counter, step
		loop.Body = slices.Concat(loop.Body, updates[:i], updates[i+1:])
		return stride
	}
	refuse(loop.Pos, loopHint, "the loop does not step a variable that its condition tests")
	return nil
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
		loops.WalkStores(clause[i+1:], func(v *loops.Var, _ diag.Pos) { movable = movable && !value.Reads(v) })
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
	if !ok || loop.Declares || !loop.Init.Reads(loop.Counter) {
		return body
	}
	first := last
	for first > 0 && isSimple(body[first-1]) {
		first--
	}
	written := loop.Init
	before := takeInit(loop, slices.Clone(body[first:last]))
	value := loop.Init
	loop.Init = written.Replace(loops.Ref(loop.Counter), value)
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
