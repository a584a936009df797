package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// A liveness finds out where one variable is live: where some path leads to a use of it without
// passing an assignment to it. It works backwards over the statements of a function. What is live
// at loop heads and labels starts as false, and passes are repeated until that stops changing.
type liveness struct {
	*site
	variable *cc.Declarator
	region   cc.Node // the last statement of the region
	result   bool    // the variable is live after it

	heads   map[cc.Node]bool // of loops, and of switches: some case has the variable live
	labels  map[string]bool
	changed bool
}

// exits says whether the variable is live where break and continue go.
type exits struct {
	onBreak, onContinue bool
	inSwitch            cc.Node
}

// liveAfter reports whether the value that the region leaves in the automatic variable d may be used.
func (s *site) liveAfter(d *cc.Declarator) bool {
	l := &liveness{site: s, variable: d, region: s.nodes[len(s.nodes)-1],
		heads: map[cc.Node]bool{}, labels: map[string]bool{}, changed: true}
	for l.changed && !l.result {
		l.changed = false
		s.chargeAnalysis(1)
		l.block(s.fn.CompoundStatement, false, exits{})
	}
	return l.result
}

// raise records that the variable is live at a place that control reaches by a jump.
func raise[K comparable](l *liveness, places map[K]bool, place K, live bool) {
	if live && !places[place] {
		places[place], l.changed = true, true
	}
}

func (l *liveness) block(block *cc.CompoundStatement, live bool, to exits) bool {
	for _, n := range slices.Backward(blockItems(block)) {
		live = l.before(n, live, to)
	}
	return live
}

// before returns whether the variable is live before n, given whether it is live after.
func (l *liveness) before(n cc.Node, live bool, to exits) bool {
	if n == l.region && live {
		l.result = true
	}
	switch n := n.(type) {
	case nil:
		return live
	case *cc.Statement:
		// Under OpenMP, an assignment may go to a private copy.
		return l.statement(n, live, to) || live && l.isConstruct(n)
	case cc.ExpressionNode:
		return l.expression(n, live)
	case *cc.Declaration:
		// Each time a declaration is reached, its variable starts afresh.
		declares := slices.ContainsFunc(initDeclarators(n), func(d *cc.InitDeclarator) bool { return d.Declarator == l.variable })
		return !declares && (live || l.uses(n))
	}
	return live || l.uses(n)
}

// uses also holds for a statement expression that jumps, to wherever that may be.
func (l *liveness) uses(n cc.Node) bool {
	s := l.fn.span(n)
	return l.fn.usesIn(l.variable, s) || slices.ContainsFunc(l.fn.hiddenJumps, s.holds)
}

func (l *liveness) expression(e cc.ExpressionNode, live bool) bool {
	for _, e := range slices.Backward(commaOperands(e)) {
		assign, ok := unparen(e).(*cc.AssignmentExpression)
		switch {
		case !ok || assign.Case != cc.AssignmentExpressionAssign:
			live = live || l.uses(e)
		case declaratorOf(assign.UnaryExpression) == l.variable:
			live = l.uses(assign.AssignmentExpression)
		default:
			live = l.uses(assign.UnaryExpression) || l.expression(assign.AssignmentExpression, live)
		}
	}
	return live
}

func (l *liveness) statement(n *cc.Statement, live bool, to exits) bool {
	switch n.Case {
	case cc.StatementCompound:
		return l.block(n.CompoundStatement, live, to)
	case cc.StatementExpr:
		return l.expression(n.ExpressionStatement.ExpressionList, live)
	case cc.StatementSelection:
		return l.selection(n.SelectionStatement, live, to)
	case cc.StatementIteration:
		return l.loop(n.IterationStatement, live, to)
	case cc.StatementJump:
		return l.jump(n.JumpStatement, to)
	case cc.StatementLabeled:
		label := n.LabeledStatement
		if label.Statement != nil {
			live = l.before(label.Statement, live, to)
		}
		if label.Case == cc.LabeledStatementLabel {
			raise(l, l.labels, label.Token.SrcStr(), live)
		} else {
			raise(l, l.heads, to.inSwitch, live)
		}
		return live
	}
	return true // inline assembly may jump
}

func (l *liveness) selection(n *cc.SelectionStatement, live bool, to exits) bool {
	if n.Case == cc.SelectionStatementSwitch {
		l.before(n.Statement, live, exits{live, to.onContinue, n})
		return l.expression(n.ExpressionList, live || l.heads[n])
	}
	then, otherwise := l.before(n.Statement, live, to), live
	if n.Statement2 != nil {
		otherwise = l.before(n.Statement2, live, to)
	}
	return l.expression(n.ExpressionList, then || otherwise)
}

// loop takes as a loop's head the place before its condition.
func (l *liveness) loop(n *cc.IterationStatement, live bool, to exits) bool {
	init, cond, step := loopHeader(n)
	next := l.expression(step, l.heads[n])
	body := l.before(n.Statement, next, exits{live, next, to.inSwitch})
	raise(l, l.heads, cc.Node(n), l.expression(cond, live || body))
	if n.Case == cc.IterationStatementDo {
		return body
	}
	return l.before(init, l.heads[n], to)
}

func (l *liveness) jump(n *cc.JumpStatement, to exits) bool {
	switch n.Case {
	case cc.JumpStatementBreak:
		return to.onBreak
	case cc.JumpStatementContinue:
		return to.onContinue
	case cc.JumpStatementReturn:
		return l.expression(n.ExpressionList, false)
	case cc.JumpStatementGoto:
		return l.labels[n.Token2.SrcStr()]
	}
	return true
}
