package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// block translates statements and declarations. Nested blocks are flattened.
func (t *translator) block(nodes []cc.Node) []loops.Stmt {
	var body []loops.Stmt
	for _, n := range nodes {
		switch n := n.(type) {
		case *cc.Statement:
			if body = append(body, t.statement(n)...); n.Case == cc.StatementIteration && len(body) > 0 {
				body = adoptInit(body)
			}
		case *cc.Declaration:
			body = append(body, t.declaration(n)...)
		case endOfSwitch:
		default:
			refuse(t.pos(n), "move it out of the region", "nested functions and local labels are not supported")
		}
	}
	return body
}

func (t *translator) statement(n *cc.Statement) []loops.Stmt {
	switch n.Case {
	case cc.StatementCompound:
		return t.block(blockItems(n.CompoundStatement))
	case cc.StatementExpr:
		if requirement := t.assertion(n); requirement != nil {
			return requirement
		}
		return t.effects(n.ExpressionStatement.ExpressionList)
	case cc.StatementIteration:
		return t.loop(n.IterationStatement)
	case cc.StatementSelection:
		return t.selection(n.SelectionStatement)
	case cc.StatementJump:
		refuse(t.pos(n), "put the condition in the loop's bounds, or the rest of the body under an if",
			"%s leaves the normal order of the loops", n.JumpStatement.Token.SrcStr())
	}
	refuse(t.pos(n), "move it out of the region", "inline assembly has unknown effects")
	return nil
}

// optionalBody translates a statement that may not run, or nil.
func (t *translator) optionalBody(n *cc.Statement) []loops.Stmt {
	if n == nil {
		return nil
	}
	return with(&t.optional, func() []loops.Stmt { return t.statement(n) })
}

// statementsOf returns what a block holds, or any other statement by itself. It may be nil.
func statementsOf(n *cc.Statement) []cc.Node {
	if n == nil {
		return nil
	}
	if n.Case == cc.StatementCompound {
		return blockItems(n.CompoundStatement)
	}
	return []cc.Node{n}
}

func (t *translator) selection(n *cc.SelectionStatement) []loops.Stmt {
	if n.Case == cc.SelectionStatementSwitch {
		return t.cases(n, nil, cc.JumpStatementBreak)
	}
	before, cond := t.test(t.condition, n.ExpressionList)
	return append(before, &loops.If{Cond: cond, Then: t.optionalBody(n.Statement), Else: t.optionalBody(n.Statement2), Pos: t.pos(n)})
}

// effects translates an expression, or nil, whose value is not used.
func (t *translator) effects(e cc.ExpressionNode) []loops.Stmt {
	var body []loops.Stmt
	for _, e := range commaOperands(e) {
		if cast, ok := unparen(e).(*cc.CastExpression); ok && cast.Type().Kind() == cc.Void {
			body = append(body, t.effects(cast.CastExpression)...)
			continue
		}
		body = append(body, t.stepping(func() []loops.Stmt {
			if call := asCall(e); call != nil {
				return t.callStatement(call)
			}
			stores := t.store(e)
			if stores == nil {
				t.value(e)
			}
			return stores
		})...)
	}
	return body
}

// store translates an assignment, ++ or --, and returns nil for anything else.
// The last statement of the result is the outermost assignment.
func (t *translator) store(e cc.ExpressionNode) []loops.Stmt {
	if target, value := plainAssignment(e); target != nil && t.isSwapped(target) {
		return []loops.Stmt{t.rebind(e, target, value)}
	}
	if d := changedBy(e); t.walkers[d] != nil {
		return []loops.Stmt{t.move(e, d)}
	}
	if n, ok := unparen(e).(*cc.AssignmentExpression); ok && n.Type().Kind() == cc.Struct {
		return t.copyStruct(n)
	}
	var before []loops.Stmt
	var target, value *loops.Expr
	operand, op, _ := increment(e)
	if operand != nil {
		target = t.target(operand)
		value = t.arithmetic(e, op, target, loops.Int(loops.Int32, 1))
	} else if n, ok := unparen(e).(*cc.AssignmentExpression); ok {
		operand, target = n.UnaryExpression, t.target(n.UnaryExpression)
		before, value = t.assignedValue(n.AssignmentExpression)
		if symbol := strings.TrimSuffix(n.Token.SrcStr(), "="); symbol != "" {
			value = t.arithmetic(n.Token, binaryOp(symbol), target, value)
		}
	} else {
		return nil
	}
	return append(before, &loops.Assign{Target: target, Value: t.converted(e, value, operand.Type()), Pos: t.pos(e)})
}

// increment returns the operand of ++ or --, or nil if e is neither.
func increment(e cc.ExpressionNode) (operand cc.ExpressionNode, op loops.Op, prefix bool) {
	var symbol string
	switch n := unparen(e).(type) {
	case *cc.PostfixExpression:
		operand, symbol = n.PostfixExpression, n.Token.SrcStr()
	case *cc.UnaryExpression:
		operand, symbol, prefix = n.UnaryExpression, n.Token.SrcStr(), true
	}
	if symbol != "++" && symbol != "--" {
		return nil, 0, false
	}
	return operand, binaryOp(symbol[:1]), prefix
}

// assignedValue translates the right side of an assignment, which may be one itself:
// a = b = c is b = c followed by a = b.
func (t *translator) assignedValue(e cc.ExpressionNode) ([]loops.Stmt, *loops.Expr) {
	if _, chained := unparen(e).(*cc.AssignmentExpression); !chained {
		return nil, t.value(e)
	}
	if e.Type().Kind() == cc.Ptr {
		refuse(t.pos(e), "use pointers and arrays only to reach their elements", "the pointer %s is used as a value", excerpt(e))
	}
	stores := t.store(e)
	stored := stores[len(stores)-1].(*loops.Assign).Target
	if slices.ContainsFunc(stored.Args, readsArray) {
		refuse(t.pos(e), "write the assignments one by one", "a chained assignment goes through an indirect subscript")
	}
	return stores, stored
}

func (t *translator) target(e cc.ExpressionNode) *loops.Expr {
	if e.Type().Kind() == cc.Ptr {
		refuse(t.pos(e), "leave the pointer as it is and subscript it", "the region changes the pointer %s", cc.NodeSource(e))
	}
	target := t.value(e)
	if target.Op != loops.Load {
		refuse(t.pos(e), "assign to a variable or an array element", "%s cannot be assigned to", cc.NodeSource(e))
	}
	return target
}
