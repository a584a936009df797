package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A call of memset or memcpy is read as a loop over elements, so that the loops around it can be modelled.

const bulkHint = "write it as a loop"

// bulkCall translates a call of the library's memset or memcpy. It returns nil for any other.
func (t *translator) bulkCall(n *cc.PostfixExpression) *loops.For {
	d, args := declaratorOf(n.PostfixExpression), argumentsOf(n)
	if d == nil || d.Name() != "memset" && d.Name() != "memcpy" || len(args) != 3 || !t.isSystems(d) {
		return nil
	}
	t.pinPlain(&cpp.Macro{Name: d.Name(), Function: true, Params: make([]string, len(args))})
	counter := loops.Ref(&loops.Var{Name: "at", Type: loops.Uint64, Pos: t.pos(n)})
	store := &loops.Assign{Target: t.elementAt(args[0], counter), Pos: t.pos(n)}
	typ := store.Target.Type
	if d.Name() == "memcpy" {
		store.Value = t.elementAt(args[1], counter)
	} else if value := t.value(args[1]); typ.Size() == 1 && !value.MayTrap() && value.Type.IsInteger() || value.Op == loops.Const && value.Int == 0 && value.Float == 0 {
		store.Value = convert(convert(value, loops.Int32), typ)
	}
	count := inElements(convert(t.value(args[2]), loops.Uint64), int64(typ.Size()))
	inRows := store.Target.Var.Rank > 1 || store.Value != nil && store.Value.Op == loops.Load && store.Value.Var.Rank > 1
	if store.Value == nil || store.Value.Type != typ || count == nil || inRows && isProduct(count) {
		refuse(t.pos(n), bulkHint, "the call to %s does not clear or copy whole elements of one row or flat array", d.Name())
	}
	loop := &loops.For{Counter: counter.Var, Declares: true, Init: loops.Int(loops.Uint64, 0), Cond: loops.Apply(loops.Less, counter, count),
		Step: 1, Body: []loops.Stmt{store}, Pos: t.pos(n)}
	t.bulk = append(t.bulk, loop)
	return loop
}

// isSystems reports whether a system header declares d.
func (u *unit) isSystems(d *cc.Declarator) bool {
	header := u.headers[d.Position().Filename]
	return header != nil && header.System
}

// elementAt returns e[subscript], for a pointer to numbers.
func (t *translator) elementAt(e cc.ExpressionNode, subscript *loops.Expr) *loops.Expr {
	p := t.pointer(e)
	if !p.pointsToElement() || p.record != nil || operandOf(cc.UnaryExpressionAddrof, e) != nil && isSelection(operandOf(cc.UnaryExpressionAddrof, e)) {
		refuse(t.pos(e), bulkHint, "%s does not point into a row of numbers", excerpt(e))
	}
	return loops.Ref(p.array, p.moved(loops.Add, subscript).subscripts...)
}

// inElements returns bytes/size, or nil unless bytes has a constant factor that size divides.
func inElements(bytes *loops.Expr, size int64) *loops.Expr {
	switch {
	case size == 1:
		return bytes
	case bytes.Op == loops.Const && bytes.Int%size == 0:
		return loops.Int(bytes.Type, bytes.Int/size)
	case bytes.Op != loops.Mul:
		return nil
	}
	for i, factor := range bytes.Args {
		if count := inElements(factor, size); count != nil && count.Same(loops.Int(count.Type, 1)) {
			return bytes.Args[1-i]
		} else if count != nil {
			return bytes.With(count, bytes.Args[1-i])
		}
	}
	return nil
}

// isProduct reports whether a count may well be that of several rows.
func isProduct(count *loops.Expr) bool {
	return count.Op == loops.Mul || count.Op == loops.Convert && isProduct(count.Args[0])
}

// checkBulk refuses a region whose work lies in such calls, which the library does better.
func (t *translator) checkBulk(body []loops.Stmt) {
	own := depthOf(body, func(loop *loops.For) bool { return !slices.Contains(t.bulk, loop) })
	if len(t.bulk) > 0 && own < depthOf(body, func(*loops.For) bool { return true }) {
		refuse(t.bulk[0].Pos, "leave it to the library, or "+bulkHint, "the innermost work is a call of memset or memcpy")
	}
}

// depthOf returns the depth to which the loops that count are nested.
func depthOf(body []loops.Stmt, counts func(*loops.For) bool) int {
	depth := 0
	for _, s := range body {
		if loop, ok := s.(*loops.For); ok && counts(loop) {
			depth = max(depth, 1+depthOf(loop.Body, counts))
		} else if choice, ok := s.(*loops.If); ok {
			depth = max(depth, depthOf(choice.Then, counts), depthOf(choice.Else, counts))
		}
	}
	return depth
}
