package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// An assert in a callee, as in assert(x < m.w), is a requirement like Go's that an index is in range:
// a fast path runs only if none can fail. That holds with NDEBUG too, so the macro needs no pin.

// assertion translates a statement that is an active assert. It returns nil for any other.
func (t *translator) assertion(n *cc.Statement) []loops.Stmt {
	if !find(n, isAssertFailure) {
		return nil
	}
	why := diag.At(t.pos(n), "assert may stop the program").WithHint("define NDEBUG, or assert only on counters and sizes, in a function that the loops call")
	var asserted cc.ExpressionNode
	walk(n, func(n cc.Node) bool { // the two forms that the C libraries of Linux give it
		if choice, ok := n.(*cc.SelectionStatement); ok && find(choice.Statement2, isAssertFailure) {
			asserted = choice.ExpressionList
		} else if choice, ok := n.(*cc.ConditionalExpression); ok && find(choice.ConditionalExpression, isAssertFailure) {
			asserted = choice.LogicalOrExpression
		}
		return asserted == nil
	})
	if asserted == nil || t.callee == nil || !t.isWrittenAssert(n) {
		panic(why)
	}
	never := &loops.Require{Ascending: []*loops.Expr{loops.Int(loops.Index, -1)}, Why: why}
	return []loops.Stmt{&loops.If{Cond: t.condition(asserted), Else: []loops.Stmt{never}, Pos: why.Pos}}
}

func isAssertFailure(e *cc.PrimaryExpression) bool {
	return e.Case == cc.PrimaryExpressionIdent && strings.HasPrefix(e.Token.SrcStr(), "__assert")
}

// isWrittenAssert reports whether a statement of the callee is assert(...); and nothing else.
func (t *translator) isWrittenAssert(n *cc.Statement) bool {
	file, tokens := t.sourceOf(t.callee.FunctionDefinition), t.callee.tokensIn(t.callee.span(n))
	first, last := file.Index(tokens[0].Position().Offset), file.Index(tokens[len(tokens)-1].Position().Offset)
	return file.Items[first].Text == "assert" && file.AfterCall(first) == last
}

// withoutActiveAsserts returns the text of a function without the word assert, if that does something.
func withoutActiveAsserts(f *function, written []cpp.Piece) []cpp.Piece {
	active := find(f.CompoundStatement, isAssertFailure)
	return slices.DeleteFunc(written, func(p cpp.Piece) bool { return active && p.Text == "assert" })
}
