package golang

import (
	"fmt"
	"go/ast"
	"go/types"

	"polyloop/internal/loops"
)

// element returns p[i].
func (t *translator) element(at ast.Node, p place, typ types.Type, i *loops.Expr) place {
	p, typ = t.followAny(at, p, typ)
	element := t.elementOf(typ)
	if element == nil {
		panic(t.unsupported(at, typ))
	}
	if parts, ok := p.(record); ok {
		n, known := constantValue(i)
		if !known || n < 0 || n >= int64(len(parts)) {
			panic(t.refuse(at, "declare it before the loops", "an array that is declared in the loop has an index that is not a constant"))
		}
		return parts[n]
	}
	if o, ok := p.(outside); ok {
		if fixed := t.fixedElement(at, o, typ, i); fixed != nil {
			return fixed
		}
	}
	w := t.window(at, p, typ)
	t.requireWithin(at, "the index may be out of range", w, i, minus(w.length, index(1)))
	if w.array.Rows != nil && w.row == nil {
		chosen := i
		if !isOutside(p) {
			chosen = nil
		}
		t.rows[w.array.Source] = append(t.rows[w.array.Source], chosen)
		return t.row(w, typ, i)
	}
	return t.within(at, w.stored, times(i, t.countIn(element)), element)
}

// fixedElement returns an element that the region neither changes nor moves on from as
// something outside it, so that shape[0] may be a bound, and layers[l].weights or the row c[i] an array.
// It returns nil for one that is better seen as a part of its array.
func (t *translator) fixedElement(at ast.Node, o outside, typ types.Type, i *loops.Expr) place {
	element := t.elementOf(typ)
	source, subscript := t.sliceOf(o, typ), t.spell(i)
	isBound := t.storedAs(element).IsSigned() && t.written != nil && !t.written[source] && !t.written[o.grid]
	if subscript == "" || i.Op == loops.Const && i.Int < 0 || !isBound && t.madeOf(element) != 0 || t.isGrid(typ) && !t.fixed[source] {
		return nil
	}
	if array, ok := t.shape(typ).(*types.Array); !ok || i.Op != loops.Const {
		addOnce(&t.region.Pins, fmt.Sprintf("uint64(%s) < uint64(len(%s))", subscript, o.text))
	} else if i.Int >= array.Len() {
		return nil
	}
	if i.Op == loops.Sub {
		t.require(at, "the index may be out of range", i) // so that a harness, which sees no pins, chooses one that is not
	}
	fixed := o.element(subscript)
	if t.isGrid(typ) {
		fixed.grid = source
	}
	return t.settle(at, fixed, element)
}

// spell returns an index as Go, or "" unless it is simple and nothing that the region does can change it.
func (t *translator) spell(e *loops.Expr) string {
	switch {
	case e.Op == loops.Const && e.Int == int64(int32(e.Int)):
		return e.String()
	case e.Op == loops.Load && t.isInvariant(e) && !e.Var.Shared:
		return "int64(" + e.Var.Source + ")"
	case (e.Op == loops.Add || e.Op == loops.Sub) && !isConstant(e):
		if a, b := t.spell(e.Args[0]), t.spell(e.Args[1]); a != "" && b != "" {
			return "(" + a + map[loops.Op]string{loops.Add: " + ", loops.Sub: " - "}[e.Op] + b + ")"
		}
	}
	return ""
}

func isConstant(e *loops.Expr) bool { return !mentions(e, func(*loops.Var) bool { return true }) }

// window returns all of an array, a slice or a string.
func (t *translator) window(at ast.Node, p place, typ types.Type) window {
	p, typ = t.followAny(at, p, typ)
	switch p := p.(type) {
	case window:
		return p
	case stored:
		return window{stored: p, length: t.length(at, p, typ)}
	case outside:
		return window{stored: stored{array: t.array(at, p, typ), offset: index(0)}, length: t.length(at, p, typ)}
	}
	panic(t.refuse(at, "declare it before the loops", "an array that is declared in the loop is used as a slice"))
}

// length returns len(p).
func (t *translator) length(at ast.Node, p place, typ types.Type) *loops.Expr {
	shape := t.shape(typ)
	if to, ok := shape.(*types.Pointer); ok {
		shape = t.shape(to.Elem())
	}
	if array, ok := shape.(*types.Array); ok {
		return index(array.Len())
	}
	if w, ok := p.(window); ok {
		return t.lengthOf(at, w)
	}
	if o, ok := p.(outside); ok && t.elementOf(typ) != nil {
		if o.shared {
			addOnce(&t.reachable, o.text)
		}
		return t.size(o)
	}
	panic(t.unsupported(at, typ))
}

// reslice translates a[low:high:limit]. Reaching beyond the length, though Go allows it up
// to the capacity, is left to the user's code.
func (t *translator) reslice(e *ast.SliceExpr) place {
	w := t.window(e, t.place(e.X), t.typeOf(e.X))
	low, high := index(0), w.length
	if e.Low != nil {
		low = t.index(e.Low)
	}
	if e.High != nil {
		high = t.index(e.High)
	}
	ascending := []*loops.Expr{low, high}
	if e.Max != nil {
		ascending = append(ascending, t.index(e.Max))
	}
	t.requireWithin(e, "the bounds of the slice may be out of range", w, append(ascending, w.length)...)
	w.offset, w.length = plus(w.offset, times(low, t.countIn(t.elementOf(t.typeOf(e))))), minus(high, low)
	if e.High != nil {
		w.longest = nil
	}
	return w
}
