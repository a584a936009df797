package c

import (
	"math"
	"reflect"
	"slices"
	"sort"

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

// contains reports whether there is a node of type T at or below n.
func contains[T cc.Node](n cc.Node) bool {
	found := false
	walk(n, func(n cc.Node) bool {
		_, ok := n.(T)
		found = found || ok
		return !found
	})
	return found
}

// A span is a run of preprocessed tokens, by their sequence numbers, both ends included.
type span struct{ first, last int }

func (s span) holds(seq int) bool { return s.first <= seq && seq <= s.last }

func (s span) with(t span) span { return span{min(s.first, t.first), max(s.last, t.last)} }

// A function is a function definition with the indexes that its regions share.
type function struct {
	*cc.FunctionDefinition
	tokens []cc.Token               // in order
	uses   map[*cc.Declarator][]int // the sequence numbers of a variable's uses, in order
	// reachable holds the variables that code may touch without naming them.
	reachable map[*cc.Declarator]bool
	// hiddenJumps are the sequence numbers of the statement expressions that jump.
	hiddenJumps []int
	spans       map[cc.Node]span
	nests       []*nest // the outermost ones
	searched    bool    // for nests
	analysed    int     // for its unmarked regions
}

func newFunction(definition *cc.FunctionDefinition) *function {
	f := &function{FunctionDefinition: definition, uses: map[*cc.Declarator][]int{},
		reachable: map[*cc.Declarator]bool{}, spans: map[cc.Node]span{}}
	walk(definition.CompoundStatement, func(n cc.Node) bool {
		switch n := n.(type) {
		case cc.Token:
			f.tokens = append(f.tokens, n)
		case *cc.PrimaryExpression:
			if d := declaratorOf(n); d != nil {
				f.uses[d] = append(f.uses[d], n.Token.Seq())
			}
			if contains[*cc.JumpStatement](n.CompoundStatement) {
				f.hiddenJumps = append(f.hiddenJumps, n.Token.Seq())
			}
		case *cc.UnaryExpression:
			if n.Case == cc.UnaryExpressionAddrof {
				f.reachable[declaratorOf(n.CastExpression)] = true
			}
		case *cc.BlockItem:
			if n.Case == cc.BlockItemFuncDef {
				f.reachAll(n)
			}
		case *cc.AsmStatement:
			f.reachAll(n)
		case *cc.Declaration:
			if contains[*cc.AttributeValue](n) && slices.ContainsFunc(cc.NodeTokens(n), isCleanup) {
				f.reachAll(n)
			}
		}
		return true
	})
	slices.SortFunc(f.tokens, func(a, b cc.Token) int { return a.Seq() - b.Seq() })
	for _, uses := range f.uses {
		slices.Sort(uses)
	}
	return f
}

func isCleanup(t cc.Token) bool { return t.SrcStr() == "cleanup" || t.SrcStr() == "__cleanup__" }

// reachAll marks every variable that n declares or uses as reachable.
func (f *function) reachAll(n cc.Node) {
	walk(n, func(n cc.Node) bool {
		switch n := n.(type) {
		case *cc.Declarator:
			f.reachable[n] = true
		case *cc.PrimaryExpression:
			f.reachable[declaratorOf(n)] = true
		}
		return true
	})
}

func (f *function) span(n cc.Node) span {
	s, ok := f.spans[n]
	if !ok {
		s = span{first: math.MaxInt}
		walk(n, func(part cc.Node) bool {
			if t, ok := part.(cc.Token); ok {
				s = s.with(span{t.Seq(), t.Seq()})
			} else if _, ok := part.(*cc.Statement); ok && part != n {
				s = s.with(f.span(part)) // so that a deep statement is walked once
				return false
			}
			return true
		})
		f.spans[n] = s
	}
	return s
}

func (f *function) tokensIn(s span) []cc.Token {
	from := func(seq int) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].Seq() >= seq })
	}
	return f.tokens[from(s.first):from(s.last+1)]
}

// usesIn reports whether d is used within s.
func (f *function) usesIn(d *cc.Declarator, s span) bool {
	i, _ := slices.BinarySearch(f.uses[d], s.first)
	return i < len(f.uses[d]) && s.holds(f.uses[d][i])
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
