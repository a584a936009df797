package c

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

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

// findWalkers lists the pointer variables that the region changes, other than by swapping them.
func (t *translator) findWalkers() {
	for _, n := range t.nodes {
		walk(n, func(n cc.Node) bool {
			if e, ok := n.(cc.ExpressionNode); ok {
				if d := changedBy(e); d != nil && d.Type().Kind() == cc.Ptr && !t.swapped[pointerName{d, d.Name()}] {
					t.walkers[d] = &walker{}
				}
			}
			return true
		})
	}
}

// startWalk ties the pointer d to the array that p is in.
func (t *translator) startWalk(at cc.Node, d *cc.Declarator, p pointer) *walker {
	element := elementOf(d.Type())
	if basicName(element) == "" || p.array.Rank != 1 || p.record != nil {
		refuse(t.pos(at), walkHint, "the region changes the pointer %s, which does not point to numbers in a flat array", d.Name())
	}
	w := t.walkers[d]
	w.subscript = &loops.Var{Name: asciiName(d.Name()) + "_at", Phrase: "the pointer " + d.Name(), Type: loops.Index, Pos: t.pos(at)}
	if !t.declaredInside(d) {
		t.checkQualifiers(at, d.Name(), d)
		t.pinType(t.plainName(d.NameTok())+"[0]", element)
		t.outside = append(t.outside, outsider{w.subscript, path{text: d.Name(), root: d, typ: d.Type()}})
	}
	t.rows[d] = pointer{array: p.array, subscripts: []*loops.Expr{loops.Ref(w.subscript)}}
	return w
}

// move translates e, which is p = q, p += n, p -= n, p++ or p--.
func (t *translator) move(e cc.ExpressionNode, d *cc.Declarator) loops.Stmt {
	operand, op, _ := increment(e)
	distance := loops.Int(loops.Index, 1)
	if n, assigns := unparen(e).(*cc.AssignmentExpression); assigns && n.Case == cc.AssignmentExpressionAssign {
		return t.pointTo(e, d, n.AssignmentExpression)
	} else if assigns {
		operand, op, distance = n.UnaryExpression, binaryOp(n.Token.SrcStr()[:1]), t.value(n.AssignmentExpression)
	}
	p := t.pointer(operand)
	return &loops.Assign{Target: p.last(), Value: p.moved(op, distance).last(), Pos: t.pos(e)}
}

func (p pointer) last() *loops.Expr { return p.subscripts[len(p.subscripts)-1] }

// pointTo translates d = value.
func (t *translator) pointTo(at cc.Node, d *cc.Declarator, value cc.ExpressionNode) loops.Stmt {
	p := t.pointer(value)
	if _, met := t.rows[d]; !met {
		t.startWalk(at, d, p)
	}
	if t.retyped(at, p, d.Type(), ""); p.array != t.rows[d].array {
		refuse(t.pos(at), "give each array a pointer of its own", "the pointer %s moves from %s to %s", d.Name(), t.rows[d].array.Name, p.array.Name)
	}
	return &loops.Assign{Target: t.rows[d].last(), Value: convert(p.last(), loops.Index), Pos: t.pos(at)}
}

// comparePointers translates a comparison such as p < end as one of subscripts.
func (t *translator) comparePointers(at cc.Node, op loops.Op, p, q pointer) *loops.Expr {
	for _, side := range []pointer{p, q} {
		if side.array.Rank != 1 || side.record != nil || side.array.Type != p.array.Type {
			refuse(t.pos(at), "count with an integer", "only pointers to numbers of one type can be compared")
		}
	}
	if p.array != q.array {
		if !isIdentifier(p.array.Source) || !isIdentifier(q.array.Source) {
			refuse(t.pos(at), "count with an integer", "a pointer into an array of the region is compared with one into another")
		}
		if len(t.swapped) > 0 {
			refuse(t.pos(at), "count with an integer", "pointers into two arrays are compared in a region that swaps some")
		}
		// Under two names they may still be one array.
		bytes := fmt.Sprintf("((__INTPTR_TYPE__)%s - (__INTPTR_TYPE__)%s)", q.array.Source, p.array.Source)
		t.pin("%s %% %d == 0", bytes, p.array.Type.Size())
		source := fmt.Sprintf("%s / %d", bytes, p.array.Type.Size())
		q = q.moved(loops.Add, loops.Ref(t.input(source, func() *loops.Var {
			return &loops.Var{Name: p.array.Name + "_to_" + q.array.Name, Type: loops.Index, Pos: t.pos(at)}
		})))
	}
	return loops.Apply(op, convert(p.last(), loops.Index), convert(q.last(), loops.Index))
}

// steps are the side effects of ++ and -- inside an expression. C does not order them with
// any other use of their variable there, so they may as well come before or after it.
type steps struct {
	before, after []loops.Stmt
	noted         []cc.Node
}

// stepping returns what translate makes of one full expression, with the steps inside it.
func (t *translator) stepping(translate func() []loops.Stmt) []loops.Stmt {
	defer func(outer *steps) { t.steps = outer }(t.steps)
	inside := &steps{}
	t.steps = inside
	body := translate()
	return slices.Concat(inside.before, body, inside.after)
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
	if declaratorOf(operand) == nil || t.steps == nil {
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
