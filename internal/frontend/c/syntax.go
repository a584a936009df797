package c

import (
	"reflect"

	"modernc.org/cc/v4"
)

// walk calls visit on n and all nodes and tokens below it, parents first, skipping what lies below
// a node for which visit returns false. cc/v4 has no walker, and the order is not that of the source.
func walk(n cc.Node, visit func(cc.Node) bool) {
	for pending := []cc.Node{n}; len(pending) > 0; {
		n, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if t, ok := n.(cc.Token); ok {
			if t.Seq() != 0 {
				visit(t)
			}
			continue
		}
		node := reflect.ValueOf(n)
		if n == nil || node.IsNil() || !visit(n) {
			continue
		}
		for node, i := node.Elem(), 0; i < node.NumField(); i++ {
			if field := node.Field(i); field.CanInterface() && !field.IsZero() {
				if child, ok := field.Interface().(cc.Node); ok {
					pending = append(pending, child)
				}
			}
		}
	}
}

// find reports whether a node of type T at or below n matches.
func find[T cc.Node](n cc.Node, matches func(T) bool) bool {
	found := false
	walk(n, func(n cc.Node) bool {
		node, ok := n.(T)
		found = found || ok && matches(node)
		return !found
	})
	return found
}

// contains reports whether there is a node of type T at or below n.
func contains[T cc.Node](n cc.Node) bool { return find(n, func(T) bool { return true }) }

func mentionsVariable(n cc.Node) bool {
	return find(n, func(e *cc.PrimaryExpression) bool { return declaratorOf(e) != nil })
}

// unparen strips the parentheses around e.
func unparen(e cc.ExpressionNode) cc.ExpressionNode {
	for {
		primary, ok := e.(*cc.PrimaryExpression)
		if !ok || primary.Case != cc.PrimaryExpressionExpr {
			return e
		}
		e = primary.ExpressionList
	}
}

// declaratorOf returns the declarator of e if e is just a name, and else nil.
func declaratorOf(e cc.ExpressionNode) *cc.Declarator {
	if primary, ok := unparen(e).(*cc.PrimaryExpression); ok {
		d, _ := primary.ResolvedTo().(*cc.Declarator)
		return d
	}
	return nil
}

// operandOf returns the operand of e if e applies the given unary operator, and else nil.
func operandOf(operator cc.UnaryExpressionCase, e cc.ExpressionNode) cc.ExpressionNode {
	if n, ok := unparen(e).(*cc.UnaryExpression); ok && n.Case == operator {
		return n.CastExpression
	}
	return nil
}

// isSelection reports whether e is s.f or p->f.
func isSelection(e cc.ExpressionNode) bool {
	n, ok := unparen(e).(*cc.PostfixExpression)
	return ok && (n.Case == cc.PostfixExpressionSelect || n.Case == cc.PostfixExpressionPSelect)
}

// asCall returns e if it is a call, and else nil.
func asCall(e cc.ExpressionNode) *cc.PostfixExpression {
	if n, ok := unparen(e).(*cc.PostfixExpression); ok && n.Case == cc.PostfixExpressionCall {
		return n
	}
	return nil
}

func argumentsOf(call *cc.PostfixExpression) []cc.ExpressionNode {
	var args []cc.ExpressionNode
	for list := call.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	return args
}

func isGlobal(d *cc.Declarator) bool {
	return !d.IsParam() && (d.LexicalScope() == nil || d.LexicalScope().Parent == nil)
}

func isAutomatic(d *cc.Declarator) bool {
	return d.IsParam() || !d.IsStatic() && !d.IsExtern() && !isGlobal(d)
}

// commaOperands returns the operands of a comma expression, and any other expression by itself.
func commaOperands(e cc.ExpressionNode) []cc.ExpressionNode {
	if e == nil {
		return nil
	}
	list, ok := unparen(e).(*cc.ExpressionList)
	if !ok {
		return []cc.ExpressionNode{e}
	}
	var operands []cc.ExpressionNode
	for ; list != nil; list = list.ExpressionList {
		operands = append(operands, commaOperands(list.AssignmentExpression)...)
	}
	return operands
}

// blockItems returns the statements, declarations and nested functions of a block.
func blockItems(block *cc.CompoundStatement) []cc.Node {
	var items []cc.Node
	for list := block.BlockItemList; list != nil; list = list.BlockItemList {
		switch it := list.BlockItem; {
		case it.Case == cc.BlockItemStmt:
			items = append(items, it.Statement)
		case it.Case != cc.BlockItemDecl:
			items = append(items, it)
		case !isFuncName(it.Declaration):
			items = append(items, it.Declaration)
		}
	}
	return items
}

// isFuncName reports whether d is the declaration of __func__ that cc/v4 adds to each function.
func isFuncName(d *cc.Declaration) bool {
	return d.InitDeclaratorList != nil && d.InitDeclaratorList.InitDeclarator.Declarator.Name() == "__func__"
}

func initDeclarators(d *cc.Declaration) []*cc.InitDeclarator {
	var all []*cc.InitDeclarator
	for list := d.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		all = append(all, list.InitDeclarator)
	}
	return all
}

// loopHeader returns the three clauses of any loop. Each may be nil.
func loopHeader(loop *cc.IterationStatement) (init cc.Node, cond, step cc.ExpressionNode) {
	switch loop.Case {
	case cc.IterationStatementFor:
		return loop.ExpressionList, loop.ExpressionList2, loop.ExpressionList3
	case cc.IterationStatementForDecl:
		return loop.Declaration, loop.ExpressionList, loop.ExpressionList2
	}
	return nil, loop.ExpressionList, nil
}
