package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// A loop tree has no jumps. Those that only skip ahead become branches, each of which goes on
// with the statements that it would reach:
//
//	if (a) { x; if (b) continue; }     =>     if (a) { x; if (b) {} else { y; } }
//	y;                                        else { y; }

// An endOfSwitch stands where a break leads.
type endOfSwitch struct{ cc.Node }

// loopBody translates the statements of one iteration.
func (t *translator) loopBody(nodes []cc.Node) []loops.Stmt {
	return t.branch(nodes, cc.JumpStatementContinue)
}

// branch is flow for statements that may not run.
func (t *translator) branch(nodes []cc.Node, exit cc.JumpStatementCase) []loops.Stmt {
	return with(&t.optional, func() []loops.Stmt { return t.flow(nodes, exit) })
}

// flow translates statements after which control is where the given kind of jump leads.
func (t *translator) flow(nodes []cc.Node, exit cc.JumpStatementCase) []loops.Stmt {
	i := slices.IndexFunc(nodes, func(n cc.Node) bool { return jumpsOut(n) })
	if i < 0 {
		return t.block(nodes)
	}
	body, n, rest := t.block(nodes[:i]), nodes[i].(*cc.Statement), nodes[i+1:]
	t.spend(n)
	switch choice := n.SelectionStatement; {
	case n.Case == cc.StatementJump:
		return append(body, t.jump(n, rest, exit)...)
	case n.Case == cc.StatementCompound:
		return append(body, t.flow(slices.Concat(statementsOf(n), rest), exit)...)
	case choice == nil:
		return append(body, t.statement(n)...) // which refuses the jump out of a loop
	case choice.Case == cc.SelectionStatementSwitch:
		return append(body, t.cases(choice, rest, exit)...)
	default:
		before, cond := t.test(t.condition, choice.ExpressionList)
		arm := func(first *cc.Statement) []loops.Stmt {
			return t.branch(slices.Concat(statementsOf(first), rest), exit)
		}
		return append(append(body, before...), &loops.If{Cond: cond, Then: arm(choice.Statement), Else: arm(choice.Statement2), Pos: t.pos(n)})
	}
}

func (t *translator) jump(n *cc.Statement, rest []cc.Node, exit cc.JumpStatementCase) []loops.Stmt {
	end := slices.IndexFunc(rest, func(n cc.Node) bool { _, ok := n.(endOfSwitch); return ok })
	switch jump := n.JumpStatement; {
	case jump.Case == cc.JumpStatementBreak && end >= 0:
		return t.flow(rest[end+1:], exit)
	case jump.Case != exit:
		return t.statement(n)
	case jump.Case == cc.JumpStatementReturn:
		return t.returning(jump.ExpressionList)
	}
	return nil
}

// spend accounts for a copy of some statements.
func (t *translator) spend(at cc.Node) {
	if t.copied++; t.copied > maxCopies {
		refuse(t.pos(at), "split it into smaller regions", "the region has more than %d calls and paths", maxCopies)
	}
}

// jumpsOut reports whether n is a statement with a jump that leaves it, other than of the given kinds.
func jumpsOut(node cc.Node, caught ...cc.JumpStatementCase) bool {
	n, _ := node.(*cc.Statement)
	if n == nil {
		return false
	}
	switch choice := n.SelectionStatement; n.Case {
	case cc.StatementJump:
		return !slices.Contains(caught, n.JumpStatement.Case)
	case cc.StatementCompound:
		return slices.ContainsFunc(statementsOf(n), func(n cc.Node) bool { return jumpsOut(n, caught...) })
	case cc.StatementLabeled:
		return jumpsOut(n.LabeledStatement.Statement, caught...)
	case cc.StatementIteration:
		return jumpsOut(n.IterationStatement.Statement, cc.JumpStatementBreak, cc.JumpStatementContinue)
	case cc.StatementSelection:
		if choice.Case == cc.SelectionStatementSwitch {
			caught = append(slices.Clip(caught), cc.JumpStatementBreak)
		}
		return jumpsOut(choice.Statement, caught...) || jumpsOut(choice.Statement2, caught...)
	}
	return false
}

// checkLabels refuses any label but those that stand directly in a switch. It looks at dead code too.
func (t *translator) checkLabels(n cc.Node) {
	direct := map[*cc.LabeledStatement]bool{}
	walk(n, func(n cc.Node) bool {
		if choice, ok := n.(*cc.SelectionStatement); ok && choice.Case == cc.SelectionStatementSwitch {
			_, labels := unlabelled(choice.Statement)
			for _, label := range slices.Concat(labels...) {
				direct[label] = label.Case == cc.LabeledStatementCaseLabel || label.Case == cc.LabeledStatementDefault
			}
		}
		if label, ok := n.(*cc.LabeledStatement); ok && !direct[label] {
			refuse(t.pos(n), "move the label out of the region", "a label lets control jump into the region")
		}
		return true
	})
}

// unlabelled returns the statements of a switch without their labels, and the labels of each.
func unlabelled(body *cc.Statement) (nodes []cc.Node, labels [][]*cc.LabeledStatement) {
	for _, node := range statementsOf(body) {
		var own []*cc.LabeledStatement
		for n, _ := node.(*cc.Statement); n != nil && n.LabeledStatement != nil; n = n.LabeledStatement.Statement {
			own, node = append(own, n.LabeledStatement), n.LabeledStatement.Statement
		}
		nodes, labels = append(nodes, node), append(labels, own)
	}
	return nodes, labels
}

// cases translates a switch, and the statements that follow it, as a chain of ifs.
func (t *translator) cases(n *cc.SelectionStatement, rest []cc.Node, exit cc.JumpStatementCase) []loops.Stmt {
	body, selector := t.test(t.value, n.ExpressionList)
	selector = convert(selector, promote(selector.Type))
	nodes, labels := unlabelled(n.Statement)
	nodes = slices.Concat(nodes, []cc.Node{endOfSwitch{n}}, rest)
	tail, otherwise := &body, len(labels)
	for i, own := range labels {
		if _, declares := nodes[i].(*cc.Declaration); declares {
			refuse(t.pos(nodes[i]), "put the case in braces", "a variable is declared directly in a switch")
		}
		var tests []*loops.Expr
		for _, label := range own {
			if label.Case == cc.LabeledStatementDefault {
				otherwise = i
				continue
			}
			value := with(&t.byValue, func() *loops.Expr { return t.value(label.ConstantExpression) })
			tests = append(tests, loops.Apply(loops.Equal, selector, convert(value, selector.Type)))
		}
		if otherwise != i && tests != nil {
			choice := &loops.If{Cond: loops.Fold(loops.Or, tests...), Then: t.branch(nodes[i:], exit), Pos: t.pos(own[0])}
			*tail, tail = append(*tail, choice), &choice.Else
		}
	}
	*tail = append(*tail, t.branch(nodes[otherwise:], exit)...)
	return body
}
