package c

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

const swapHint = "swap whole buffers of one type, at the end of the loop's body"

// A pointerName is a pointer variable, or a field of a variable.
type pointerName struct {
	root *cc.Declarator
	text string
}

func nameOf(e cc.ExpressionNode) (pointerName, bool) {
	r, ok := writtenPath(e)
	return pointerName{r.root, r.text}, ok && r.typ.Kind() == cc.Ptr
}

// swaps describe the pointers that pass buffers round, as in tmp = a; a = b; b = tmp.
type swaps struct {
	swapped map[pointerName]bool
	holders map[pointerName]*loops.Var // those that, like tmp, are assigned before any use
	places  []int                      // the tokens where the others are assigned
}

// findSwaps lists the pointers that lie on a cycle of plain copies, and that nothing else changes.
func (t *translator) findSwaps() {
	copies, moved := map[pointerName][]pointerName{}, map[pointerName]bool{}
	note := func(target pointerName, value cc.ExpressionNode) {
		source, plain := nameOf(value)
		copies[target], moved[target] = append(copies[target], source), moved[target] || !plain
	}
	for _, n := range t.nodes {
		walk(n, func(n cc.Node) bool {
			switch n := n.(type) {
			case *cc.InitDeclarator:
				if n.Initializer != nil && n.Initializer.Case == cc.InitializerExpr {
					note(pointerName{n.Declarator, n.Declarator.Name()}, n.Initializer.AssignmentExpression)
				}
			case cc.ExpressionNode:
				if target, value := plainAssignment(n); target != nil {
					name, _ := nameOf(target)
					note(name, value)
				} else if d := changedBy(n); d != nil {
					moved[pointerName{d, d.Name()}] = true
				}
			}
			return true
		})
	}
	t.swapped, t.holders = map[pointerName]bool{}, map[pointerName]*loops.Var{}
	for name := range copies {
		reached := map[pointerName]bool{}
		for pending := slices.Clone(copies[name]); len(pending) > 0; pending = pending[1:] {
			if next := pending[0]; !reached[next] && !moved[next] {
				reached[next], pending = true, append(pending, copies[next]...)
			}
		}
		if reached[name] {
			t.swapped[name] = true
		}
	}
}

// plainAssignment returns the sides of e if it assigns a pointer with =.
func plainAssignment(e cc.ExpressionNode) (target, value cc.ExpressionNode) {
	if n, ok := unparen(e).(*cc.AssignmentExpression); ok && n.Case == cc.AssignmentExpressionAssign && n.Type().Kind() == cc.Ptr {
		return n.UnaryExpression, n.AssignmentExpression
	}
	return nil, nil
}

func (t *translator) isSwapped(e cc.ExpressionNode) bool {
	name, _ := nameOf(e)
	return t.swapped[name]
}

// rebind translates target = value, for a swapped pointer.
func (t *translator) rebind(at cc.Node, target, value cc.ExpressionNode) loops.Stmt {
	name, _ := nameOf(target)
	if t.callee != nil {
		refuse(t.pos(at), swapHint, "%s is swapped in a function that the region calls", name.text)
	}
	if name.text == name.root.Name() && (t.declaredInside(name.root) || t.inputs[name.text] == nil) { // not used so far
		return t.hold(at, name.root, value)
	}
	t.places = append(t.places, t.fn.span(at).first)
	return &loops.Rebind{Sources: []*loops.Var{t.buffer(value)}, Targets: []*loops.Var{t.buffer(target)}, Pos: t.pos(at)}
}

// hold translates d = value, for a pointer that only carries a buffer from one variable to another.
func (t *translator) hold(at cc.Node, d *cc.Declarator, value cc.ExpressionNode) loops.Stmt {
	name, source := pointerName{d, d.Name()}, t.buffer(value)
	if t.holders[name] == nil {
		t.holders[name] = &loops.Var{Name: asciiName(d.Name()), Pos: t.pos(at)}
		if !t.declaredInside(d) {
			t.checkQualifiers(at, d.Name(), d)
			t.outside = append(t.outside, outsider{t.holders[name], pathTo(d)})
		}
	}
	return &loops.Rebind{Targets: []*loops.Var{t.holders[name]}, Sources: []*loops.Var{source}, Pos: t.pos(at)}
}

func (t *translator) buffer(e cc.ExpressionNode) *loops.Var {
	if name, _ := nameOf(e); t.holders[name] != nil {
		return t.holders[name]
	}
	p := t.array(e, t.path(e))
	if p.record != nil {
		refuse(t.pos(e), swapHint, "the region swaps %s, which points to structs", p.array.Source)
	}
	return p.array
}

// checkNotHolder refuses any use of a holder but in a swap.
func (t *translator) checkNotHolder(e cc.ExpressionNode) {
	if name, _ := nameOf(e); t.holders[name] != nil {
		refuse(t.pos(e), swapHint, "the pointer %s is used for more than a swap", name.text)
	}
}

// withoutSwaps returns body without its Rebinds, and the statements that make up for them.
func (t *translator) withoutSwaps(body []loops.Stmt) (unswapped []loops.Stmt, epilogue []string) {
	body, rotation, why := loops.Unswap(body)
	if why != nil {
		panic(why)
	}
	if rotation == nil {
		return body, nil
	}
	if t.parallel != nil || t.team != nil {
		refuse(rotation.Pos, "", "the pointers are swapped in an OpenMP construct")
	}
	live, unseen := false, t.unseenLaterWords()
	for _, v := range t.outside {
		if slices.Contains(rotation.Targets, v.Var) {
			t.checkOtherNames(v)
			live = live || t.isReachable(v.path) || t.mayBeReadLater(v.path.root, unseen)
		}
	}
	var saves, stores string
	for i, v := range rotation.Targets {
		for dimension, extent := range v.Extents {
			t.pin("%s == %s", extent.Source, rotation.Sources[i].Extents[dimension].Source)
		}
		saves += fmt.Sprintf("__typeof__(%s) polyloop_next_%d = %[1]s; ", rotation.Sources[i].Source, i)
		stores += fmt.Sprintf("%s = polyloop_next_%d; ", v.Source, i)
	}
	trips, spelt := t.newScout(body).spell(rotation.Trips, true)
	if live && !spelt {
		refuse(rotation.Pos, "compute its bounds before it", "the loop swaps pointers that are used later, and its bounds are not simple")
	}
	for turn := int64(1); live && turn < rotation.Period; turn++ {
		epilogue = append(epilogue, fmt.Sprintf("if (%s %% %d >= %d) { %s%s}", trips, rotation.Period, turn, saves, stores))
	}
	return body, epilogue
}

// checkOtherNames refuses a region that may reach a swapped pointer by another name, or that
// keeps a pointer into its buffer across the swap.
func (t *translator) checkOtherNames(v outsider) {
	owner := func(p path) string { return p.text[:strings.LastIndexAny(p.text, ".>")+1] }
	for _, other := range t.outside {
		inTable := other.Rows != nil && v.Rows == nil && t.isReachable(v.path)
		if inTable || v.path.field && other.path.field && other.path.typ.Kind() == cc.Ptr && owner(other.path) != owner(v.path) {
			refuse(other.Pos, "copy the pointers to local variables before the region", "%s may lead to %s, which the region swaps", other.path.text, v.path.text)
		}
	}
	loop := t.nodes[slices.IndexFunc(t.nodes, func(n cc.Node) bool { return t.fn.span(n).holds(t.places[0]) })]
	body := t.fn.span(loop)
	if n, ok := loop.(*cc.Statement); ok && n.IterationStatement != nil {
		body = t.fn.span(n.IterationStatement.Statement)
	} else {
		body.first = body.last
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(t.rows)), func(d *cc.Declarator) bool {
		name := d.NameTok()
		crosses := func(place int) bool { return name.Seq() < place && t.fn.usesIn(d, span{place, t.span.last}) }
		return t.rows[d].array == v.Var && (name.Seq() < body.first && t.fn.usesIn(d, t.span) || slices.ContainsFunc(t.places, crosses))
	}) {
		refuse(v.Pos, "declare it in the loop, and use it before the swap", "a pointer into %s is kept while that is swapped", v.path.text)
	}
}
