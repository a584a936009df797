package c

import (
	"cmp"
	"fmt"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

const walkHint = "leave the pointer as it is and subscript it"

// A walker is a pointer that the region moves within one array. It becomes a subscript of
// that array: *p++ = 0 is a[p_at] = 0; p_at += 1. Extract finds the subscript's closed form.
type walker struct {
	subscript *loops.Var
	first     *loops.Expr // its value before the region; nil if that is not in the array
}

// firstValue returns what a walker's subscript is before the region, or nil.
func (t *translator) firstValue(subscript *loops.Var) *loops.Expr {
	for _, w := range t.walkers {
		if w.subscript == subscript {
			return w.first
		}
	}
	return nil
}

// walkStarts returns the declarations of the subscripts that have a value before the region.
func (t *translator) walkStarts() []loops.Stmt {
	var starts []loops.Stmt
	for _, v := range t.outside {
		if first := t.firstValue(v.Var); first != nil {
			starts = append(starts, &loops.Declare{Var: v.Var, Value: first, Pos: v.Pos})
		}
	}
	return starts
}

// checkPointersUnused refuses a region whose changes to a pointer may show, since a kernel makes none.
func (t *translator) checkPointersUnused() {
	for _, v := range t.outside {
		if v.Rank == 0 && v.path.typ.Kind() == cc.Ptr && v.LiveOut {
			refuse(v.Pos, walkHint, "the region changes the pointer %s, which may be used after it", v.path.text)
		}
	}
}

// findWalkers lists the pointer variables that n changes, other than by swapping them.
// A callee may walk only with its own, since the region has read the others as fixed.
func (t *translator) findWalkers(n cc.Node) {
	walk(n, func(n cc.Node) bool {
		e, _ := n.(cc.ExpressionNode)
		if d := changedBy(e); d != nil && d.Type().Kind() == cc.Ptr && !t.swapped[pointerName{d, d.Name()}] && (t.callee == nil || isAutomatic(d)) {
			t.walkers[d] = &walker{}
			delete(t.rows, d) // of an earlier call
		}
		return true
	})
}

// startWalk ties the pointer d to the array that p is in.
func (t *translator) startWalk(at cc.Node, d *cc.Declarator, p pointer) *walker {
	element := elementOf(d.Type())
	name := cmp.Or(basicName(element), recordName(element))
	if name == "" || p.array.Rank != 1 {
		refuse(t.pos(at), walkHint, "the region changes the pointer %s, which does not point to numbers or structs in a flat array", d.Name())
	}
	w := t.walkers[d]
	w.subscript = &loops.Var{Name: asciiName(d.Name()) + "_at", Phrase: "the pointer " + d.Name(), Type: loops.Index, Pos: t.pos(at)}
	if !t.declaredInside(d) {
		t.checkQualifiers(at, d.Name(), d)
		t.pin("POLYLOOP_IS(%s[0], %s)", t.plainName(d.NameTok()), name)
		t.outside = append(t.outside, outsider{w.subscript, pathTo(d)})
	}
	t.rows[d] = pointer{array: p.array, subscripts: []*loops.Expr{loops.Ref(w.subscript)}, record: p.record}
	return w
}

// move translates e, which is p = q, p += n, p -= n, p++ or p--.
func (t *translator) move(e cc.ExpressionNode, d *cc.Declarator) loops.Stmt {
	operand, op, _ := increment(e)
	distance := loops.Int(loops.Index, 1)
	if n, assigns := unparen(e).(*cc.AssignmentExpression); assigns && n.Case == cc.AssignmentExpressionAssign {
		return t.pointTo(e, d, t.pointer(n.AssignmentExpression))
	} else if assigns {
		operand, op, distance = n.UnaryExpression, binaryOp(n.Token.SrcStr()[:1]), t.value(n.AssignmentExpression)
	}
	p := t.pointer(operand)
	return &loops.Assign{Target: p.last(), Value: p.moved(op, distance).last(), Pos: t.pos(e)}
}

func (p pointer) last() *loops.Expr { return p.subscripts[len(p.subscripts)-1] }

// pointTo translates d = p.
func (t *translator) pointTo(at cc.Node, d *cc.Declarator, p pointer) loops.Stmt {
	if _, met := t.rows[d]; !met {
		t.startWalk(at, d, p)
	}
	if t.retyped(at, p, d.Type()); p.array != t.rows[d].array {
		refuse(t.pos(at), "give each array a pointer of its own", "the pointer %s moves from %s to %s", d.Name(), t.rows[d].array.Name, p.array.Name)
	}
	return &loops.Assign{Target: t.rows[d].last(), Value: convert(p.last(), loops.Index), Pos: t.pos(at)}
}

// comparePointers translates a comparison such as p < end as one of subscripts.
func (t *translator) comparePointers(at cc.Node, op loops.Op, p, q pointer) *loops.Expr {
	for _, side := range []pointer{p, q} {
		if side.array.Rank != 1 || side.array.Type != p.array.Type || (side.record == nil) != (p.record == nil) || side.record != nil && p.array != q.array {
			refuse(t.pos(at), "count with an integer", "only pointers to numbers of one type, or into one array of structs, can be compared")
		}
	}
	if p.array != q.array {
		if !cpp.IsIdentifier(p.array.Source) || !cpp.IsIdentifier(q.array.Source) {
			refuse(t.pos(at), "count with an integer", "a pointer into an array of the region is compared with one into another")
		}
		if len(t.swapped) > 0 {
			refuse(t.pos(at), "count with an integer", "pointers into two arrays are compared in a region that swaps some")
		}
		// Under two names they may still be one array.
		bytes := fmt.Sprintf("((__INTPTR_TYPE__)%s - (__INTPTR_TYPE__)%s)", q.array.Source, p.array.Source)
		t.pin("%s %% %d == 0", bytes, p.array.Type.Size())
		source := fmt.Sprintf("%s / %d", bytes, p.array.Type.Size())
		t.origins[source] = origin{distance: [2]string{q.array.Source, p.array.Source}}
		q = q.moved(loops.Add, loops.Ref(t.input(source, func() *loops.Var {
			return &loops.Var{Name: p.array.Name + "_to_" + q.array.Name, Type: loops.Index, Pos: t.pos(at)}
		})))
	}
	return loops.Apply(op, convert(p.last(), loops.Index), convert(q.last(), loops.Index))
}
