package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// steps are the side effects of ++ and -- inside an expression. C does not order them with
// any other use of their variable there, so they may as well come before or after it.
// The statements of a function that it calls come before it too.
type steps struct {
	before, after []loops.Stmt
	noted         []cc.Node
	callsOnly     bool // there is no place for what comes after
}

// stepping returns what translate makes of one full expression, with the steps inside it.
func (t *translator) stepping(translate func() []loops.Stmt) []loops.Stmt {
	defer func(outer *steps) { t.steps = outer }(t.steps)
	inside := &steps{}
	t.steps = inside
	body := translate()
	return slices.Concat(inside.before, body, inside.after)
}

// test translates the expression that an if or a switch tests, and returns the statements that it needs first.
func (t *translator) test(translate func(cc.ExpressionNode) *loops.Expr, e cc.ExpressionNode) (before []loops.Stmt, tested *loops.Expr) {
	before = t.stepping(func() []loops.Stmt {
		t.steps.callsOnly = true
		tested = translate(e)
		return nil
	})
	return before, tested
}

// sequenced translates an operand of &&, || or ?:, in which nothing may step.
func (t *translator) sequenced(translate func(cc.ExpressionNode) *loops.Expr, e cc.ExpressionNode) *loops.Expr {
	defer func(outer *steps) { t.steps = outer }(t.steps)
	t.steps = nil
	return translate(e)
}

// stepped returns the variable of e if that is ++ or -- where one is allowed, and notes its step.
func (t *translator) stepped(e cc.ExpressionNode) cc.ExpressionNode {
	operand, _, prefix := increment(e)
	if declaratorOf(operand) == nil || t.steps == nil || t.steps.callsOnly {
		return nil
	}
	if slices.Contains(t.steps.noted, cc.Node(unparen(e))) {
		return operand
	}
	t.steps.noted = append(t.steps.noted, unparen(e))
	if step := t.store(e); prefix {
		t.steps.before = append(t.steps.before, step...)
	} else {
		t.steps.after = append(t.steps.after, step...)
	}
	return operand
}
