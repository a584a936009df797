package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"polyloop/internal/loops"
)

// A displaced is a local variable that led into a slice before that was swapped. If it was the
// whole slice, as tmp is after tmp := cur, then parts holds that for another swap.
type displaced struct{ parts []*loops.Var }

func (displaced) isPlace() {}

// swap translates an assignment of whole slices from outside the region to each other, and
// reports whether a is one.
func (t *translator) swap(a assignment) bool {
	if a.operator != token.ILLEGAL || len(a.sources) != len(a.targets) || slices.ContainsFunc(a.targets, func(e ast.Expr) bool { return !t.isBuffer(e) }) {
		return false
	}
	rebind := &loops.Rebind{Pos: t.pos(a.Pos())}
	for i, target := range a.targets {
		to, from := t.buffer(target), t.buffer(a.sources[i])
		if len(to) != len(from) {
			panic(t.unsupported(target, t.typeOf(target)))
		}
		rebind.Targets, rebind.Sources = append(rebind.Targets, to...), append(rebind.Sources, from...)
	}
	for _, target := range a.targets {
		o := t.place(target).(outside)
		t.length(target, o, t.typeOf(target)) // notes whether it is reachable
		t.swapped, t.rows[o.text] = append(t.swapped, o), append(t.rows[o.text], nil)
		t.displace(target, o.text, rebind)
	}
	t.emit(rebind)
	return true
}

// isBuffer reports whether e is a slice of numbers, or of such slices, that is a variable or a field outside the region.
func (t *translator) isBuffer(e ast.Expr) bool {
	if t.isBlank(e) || t.defined(e) != nil {
		return false
	}
	if slice, ok := t.shape(t.typeOf(e)).(*types.Slice); !ok || t.madeOf(slice.Elem()) == 0 && !t.isGrid(t.typeOf(e)) {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		_, isLocal := t.locals[t.info.Uses[e]]
		return !isLocal
	case *ast.SelectorExpr:
		if t.info.Selections[e] != nil {
			owner, _ := t.followAny(e, t.place(e.X), t.typeOf(e.X))
			return isOutside(owner)
		}
	}
	return false
}

// buffer returns the variables that make up a whole slice: its array and its lengths.
func (t *translator) buffer(e ast.Expr) []*loops.Var {
	name, _ := ast.Unparen(e).(*ast.Ident)
	if held, ok := t.locals[t.info.Uses[name]].place.(displaced); ok && held.parts != nil {
		return held.parts
	}
	o, ok := t.place(e).(outside)
	if !ok {
		panic(t.refuse(e, "declare it in the loop, as in row := a[i*n:]", "the loop assigns a part of a slice to a variable outside it"))
	}
	parts := []*loops.Var{t.array(e, o, t.typeOf(e)), t.size(o).Var}
	if parts[0].Rows != nil {
		parts, t.measured[o.text] = append(parts, t.size(o.element("0")).Var), true
	}
	return parts
}

// displace withdraws the local variables that lead into a slice which rebind assigns.
func (t *translator) displace(target ast.Expr, text string, rebind *loops.Rebind) {
	var held displaced
	for _, v := range t.buffer(target) {
		held.parts = append(held.parts, &loops.Var{Name: v.Name, Type: v.Type})
		rebind.Targets, rebind.Sources = append(rebind.Targets, held.parts[len(held.parts)-1]), append(rebind.Sources, v)
	}
	for _, locals := range append(slices.Clip(t.suspended), t.locals) {
		for object, l := range locals {
			switch o, _ := l.place.(outside); {
			case !leadsInto(l.place, text):
			case l.depth < t.depth:
				panic(t.refuse(target, "declare that variable in the loop's body", "a variable from outside the block leads into %s, which is swapped", text))
			case o.text == text:
				locals[object] = local{held, l.depth}
			default:
				locals[object] = local{displaced{}, l.depth}
			}
		}
	}
}

func leadsInto(p place, slice string) bool {
	switch p := p.(type) {
	case outside:
		return p.text == slice || strings.HasPrefix(p.text, slice+"[")
	case number:
		return p.Var != nil && p.Var.Source == slice
	case stored:
		return p.array.Source == slice
	case window:
		return p.array.Source == slice
	case pointer:
		return leadsInto(p.to, slice)
	case record:
		return slices.ContainsFunc(p, func(part place) bool { return leadsInto(part, slice) })
	}
	return false
}

// unswap removes the swaps from the region, and leaves their outcome to its Epilogue.
func (t *translator) unswap(at ast.Node) {
	body, rotation, why := loops.Unswap(t.region.Body)
	if why != nil {
		panic(refusal{why})
	}
	if t.region.Body = body; rotation == nil {
		return
	}
	t.checkOwners(at)
	if !slices.ContainsFunc(t.swapped, t.outlives) {
		return
	}
	trips := spellCount(rotation.Trips)
	if trips == "" {
		panic(t.refuse(at, "compute its bounds before it", "the loop swaps slices that are used later, and its bounds are not simple"))
	}
	var targets, sources []string
	for i, v := range rotation.Targets {
		if v.Rank > 0 {
			targets, sources = append(targets, v.Source), append(sources, rotation.Sources[i].Source)
		}
	}
	for turn := int64(1); turn < rotation.Period; turn++ {
		t.region.Epilogue = append(t.region.Epilogue, fmt.Sprintf("if %s %% %d >= %d { %s = %s }",
			trips, rotation.Period, turn, strings.Join(targets, ", "), strings.Join(sources, ", ")))
	}
}

// checkOwners refuses a region in which a swapped slice may have a second name, as g.cur has in h.cur.
// Two variables, or two fields of one struct, are sure to differ.
func (t *translator) checkOwners(at ast.Node) {
	// A variable of this package has no owner, and a target or an element shares its with nothing else.
	owner := func(text string) string { return text[:strings.LastIndexAny(text, ".])")+1] }
	for _, o := range t.swapped {
		for _, other := range t.reachable {
			if o.shared && owner(other) != owner(o.text) {
				panic(t.refuse(at, "copy it to a local variable before the loop", "%s may be another name for %s, which the loop swaps", other, o.text))
			}
		}
	}
}

// spellCount returns arithmetic on the region's inputs as Go, or else "".
func spellCount(e *loops.Expr) string {
	var operands []string
	for _, arg := range e.Args {
		operands = append(operands, spellCount(arg))
	}
	symbol := map[loops.Op]string{loops.Add: " + ", loops.Sub: " - ", loops.Mul: " * ", loops.Div: " / "}[e.Op]
	switch {
	case !e.Type.IsInteger() || slices.Contains(operands, ""):
	case e.Op == loops.Const:
		return fmt.Sprintf("%v(%v)", e.Type, e)
	case e.Op == loops.Load && e.Var.Rank == 0 && e.Var.Source != "":
		return fmt.Sprintf("%v(%s)", e.Type, e.Var.Source)
	case e.Op == loops.Convert:
		return fmt.Sprintf("%v(%s)", e.Type, operands[0])
	case symbol != "":
		return "(" + strings.Join(operands, symbol) + ")"
	}
	return ""
}
