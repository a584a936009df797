package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"polyloop/internal/loops"
)

// A place is what the translator knows of the value of an expression. Only numbers remain at
// run time: after row := a[i*n:], row[j] is the element i*n + j of a.
type place interface{ isPlace() }

type (
	// A number is a value, or a Load that may be assigned. A bool is a Bool, or a byte if it is stored.
	number struct{ *loops.Expr }
	// An outside is anything but a number that can be spelled where the region stands, and that
	// the region cannot replace.
	outside struct {
		text   string
		shared bool       // a pointer may reach it
		root   *types.Var // the variable that it is a part of, unless it is shared
	}
	// A stored is an array or struct that starts at an offset into an input.
	stored struct {
		array       *loops.Var
		row, offset *loops.Expr // row is nil unless one of the array's Rows has been chosen
	}
	// A window is a slice of an input. Its offset counts rows if the array has Rows and none is chosen.
	window struct {
		stored
		length *loops.Expr
	}
	// A record is a struct, a short array or several results, as their separate parts.
	record  []place
	pointer struct{ to place }
)

func (number) isPlace()  {}
func (outside) isPlace() {}
func (stored) isPlace()  {}
func (window) isPlace()  {}
func (record) isPlace()  {}
func (pointer) isPlace() {}

func (t *translator) place(e ast.Expr) place {
	t.spend(e)
	if value := t.info.Types[e].Value; value != nil {
		return number{t.constant(e, value)}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.place(e.X)
	case *ast.Ident:
		return t.variable(e)
	case *ast.SelectorExpr:
		return t.selector(e)
	case *ast.StarExpr:
		return t.follow(e, t.place(e.X), t.typeOf(e))
	case *ast.IndexExpr:
		return t.element(e, t.place(e.X), t.typeOf(e.X), t.index(e.Index))
	case *ast.SliceExpr:
		return t.reslice(e)
	case *ast.CallExpr:
		return t.call(e)
	case *ast.CompositeLit:
		return t.literal(e)
	case *ast.BinaryExpr:
		return number{t.binary(e)}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			if _, fresh := ast.Unparen(e.X).(*ast.CompositeLit); !fresh {
				return pointer{t.place(e.X)}
			}
			panic(t.refuse(e, "allocate before the loops", "the loop allocates"))
		}
		return number{t.unary(e)}
	}
	panic(t.unsupported(e, t.typeOf(e)))
}

func (t *translator) variable(id *ast.Ident) place {
	v, ok := t.info.ObjectOf(id).(*types.Var)
	if !ok {
		panic(t.unsupported(id, t.typeOf(id)))
	}
	if found, ok := t.locals[v]; ok {
		return found.place
	}
	if t.visible(id.Name) != v {
		panic(t.refuse(id, "rename one of them", "%s means something else where the loops stand", id.Name))
	}
	return t.settle(id, outside{id.Name, v.Kind() == types.PackageVar || t.addressed[v], v}, v.Type())
}

// settle makes an input of something outside that is a number.
func (t *translator) settle(at ast.Node, o outside, typ types.Type) place {
	stored := t.storedAs(typ)
	if stored == 0 {
		return o
	}
	isNew := t.inputs[o.text] == nil
	v := t.input(loops.Var{Type: stored, Source: o.text, Shared: o.shared, Pos: t.pos(at.Pos())})
	if isNew {
		v.LiveOut = o.shared || o.root != nil && t.isLiveAfter(o.root, t.start, t.end)
		if t.isBool(typ) {
			t.flags = append(t.flags, v)
		}
	}
	return number{t.located(at, loops.Ref(v))}
}

func (t *translator) selector(e *ast.SelectorExpr) place {
	selection := t.info.Selections[e]
	if _, isVar := t.info.Uses[e.Sel].(*types.Var); selection == nil && isVar && len(t.callers) == 0 {
		return t.settle(e, outside{text: types.ExprString(e), shared: true}, t.typeOf(e))
	}
	if selection == nil || selection.Kind() != types.FieldVal {
		panic(t.refuse(e, "copy it to a variable before the loops", "%s is not a field", types.ExprString(e)))
	}
	p, _ := t.descend(e, t.place(e.X), t.typeOf(e.X), selection.Index())
	return p
}

// descend selects a field of a field of ..., and follows pointers on the way.
func (t *translator) descend(at ast.Node, p place, typ types.Type, path []int) (place, types.Type) {
	for _, i := range path {
		p, typ = t.followAny(at, p, typ)
		p, typ = t.part(at, p, typ, i), t.shape(typ).(*types.Struct).Field(i).Type()
	}
	return p, typ
}

func (t *translator) followAny(at ast.Node, p place, typ types.Type) (place, types.Type) {
	if to, ok := t.shape(typ).(*types.Pointer); ok {
		return t.follow(at, p, to.Elem()), to.Elem()
	}
	return p, typ
}

// follow returns what a pointer points to, which has the given type.
func (t *translator) follow(at ast.Node, p place, typ types.Type) place {
	switch p := p.(type) {
	case pointer:
		return p.to
	case outside:
		addOnce(&t.region.Pins, p.text+" != nil")
		if _, isStruct := t.shape(typ).(*types.Struct); !isStruct {
			p.text = "(*" + p.text + ")" // a selector needs no star
		}
		return t.settle(at, outside{text: p.text, shared: true}, typ)
	}
	panic(t.unsupported(at, types.NewPointer(typ)))
}

// part returns a field of a struct or an element of a short array.
func (t *translator) part(at ast.Node, p place, typ types.Type, i int) place {
	fields, isStruct := t.shape(typ).(*types.Struct)
	if !isStruct {
		return t.element(at, p, typ, index(int64(i)))
	}
	parts, _ := t.partsOf(typ)
	switch p := p.(type) {
	case record:
		return p[i]
	case stored:
		return t.within(at, p, t.countInAll(parts[:i]), parts[i])
	case outside:
		if field := fields.Field(i); field.Name() != "_" && (field.Exported() || field.Pkg() == t.pkg) {
			p.text += "." + field.Name()
			return t.settle(at, p, field.Type())
		}
	}
	panic(t.unsupported(at, typ))
}

// within returns the value that lies a number of elements after s.
func (t *translator) within(at ast.Node, s stored, distance *loops.Expr, typ types.Type) place {
	s.offset = plus(s.offset, distance)
	switch {
	case t.storedAs(typ) == 0:
		return s
	case s.row != nil:
		return number{t.located(at, loops.Ref(s.array, s.row, s.offset))}
	}
	return number{t.located(at, loops.Ref(s.array, s.offset))}
}

// element returns p[i].
func (t *translator) element(at ast.Node, p place, typ types.Type, i *loops.Expr) place {
	p, typ = t.followAny(at, p, typ)
	element := t.elementOf(typ)
	if element == nil {
		panic(t.unsupported(at, typ))
	}
	if parts, ok := p.(record); ok {
		if i.Op != loops.Const || i.Int < 0 || i.Int >= int64(len(parts)) {
			panic(t.refuse(at, "declare it before the loops", "an array that is declared in the loop has an index that is not a constant"))
		}
		return parts[i.Int]
	}
	if o, ok := p.(outside); ok {
		if fixed := t.fixedElement(at, o, typ, i); fixed != nil {
			return fixed
		}
	}
	w := t.window(at, p, typ)
	t.require(at, "the index may be out of range", i, minus(w.length, index(1)))
	if w.array.Rows != nil && w.row == nil {
		return window{stored{w.array, plus(w.offset, i), index(0)}, t.size(w.array.Source + "[0]")}
	}
	return t.within(at, w.stored, times(i, t.countIn(element)), element)
}

// fixedElement returns an element that the region neither changes nor moves on from as
// something outside it, so that shape[0] may be a bound and layers[l].weights an array.
// It returns nil for one that is better seen as a part of its array.
func (t *translator) fixedElement(at ast.Node, o outside, typ types.Type, i *loops.Expr) place {
	element := t.elementOf(typ)
	subscript, ok := t.spell(i)
	isBound := t.storedAs(element).IsSigned() && t.written != nil && !t.written[t.sliceOf(o, typ)]
	if !ok || i.Op == loops.Const && i.Int < 0 || !isBound && (t.madeOf(element) != 0 || t.isGrid(typ)) {
		return nil
	}
	if array, ok := t.shape(typ).(*types.Array); !ok || i.Op != loops.Const {
		addOnce(&t.region.Pins, fmt.Sprintf("uint64(%s) < uint64(len(%s))", subscript, o.text))
	} else if i.Int >= array.Len() {
		return nil
	}
	return t.settle(at, outside{text: o.text + "[" + subscript + "]", shared: true}, element)
}

// spell returns an index as Go, if it is simple and nothing that the region does can change it.
func (t *translator) spell(e *loops.Expr) (string, bool) {
	switch {
	case e.Op == loops.Const:
		return e.String(), e.Int == int64(int32(e.Int))
	case e.Op == loops.Load:
		return "int64(" + e.Var.Source + ")", t.isInvariant(e) && !e.Var.Shared
	case e.Op == loops.Add, e.Op == loops.Sub:
		a, okA := t.spell(e.Args[0])
		b, okB := t.spell(e.Args[1])
		return fmt.Sprintf("(%s %s %s)", a, map[loops.Op]string{loops.Add: "+", loops.Sub: "-"}[e.Op], b), okA && okB && !isConstant(e)
	}
	return "", false
}

func isConstant(e *loops.Expr) bool { return !mentions(e, func(*loops.Var) bool { return true }) }

// isGrid reports whether typ is a slice or an array of slices of numbers.
func (t *translator) isGrid(typ types.Type) bool {
	row, ok := t.shape(t.elementOf(typ)).(*types.Slice)
	return ok && t.madeOf(row.Elem()) != 0
}

// sliceOf spells an array, a slice or a string as a slice.
func (t *translator) sliceOf(o outside, typ types.Type) string {
	if _, isArray := t.shape(typ).(*types.Array); isArray {
		return o.text + "[:]"
	}
	if t.isString(typ) {
		return t.prefix + "Text(" + o.text + ")"
	}
	return o.text
}

// window returns all of an array, a slice or a string.
func (t *translator) window(at ast.Node, p place, typ types.Type) window {
	p, typ = t.followAny(at, p, typ)
	switch p := p.(type) {
	case window:
		return p
	case stored:
		return window{p, t.length(at, p, typ)}
	case outside:
		return window{stored{array: t.array(at, p, typ), offset: index(0)}, t.length(at, p, typ)}
	}
	panic(t.refuse(at, "declare it before the loops", "an array that is declared in the loop is used as a slice"))
}

func (t *translator) array(at ast.Node, o outside, typ types.Type) *loops.Var {
	element := t.elementOf(typ)
	v := loops.Var{Name: asciiName(o.text), Type: t.madeOf(element), Rank: 1, Source: t.sliceOf(o, typ), LiveOut: true, Pos: t.pos(at.Pos())}
	if t.isGrid(typ) {
		table := v
		table.Name, table.Type = v.Name+"_rows", loops.Uint64
		v.Type, v.Rank, v.Rows = t.madeOf(t.elementOf(element)), 2, &table
		addOnce(&t.region.Pins, "len("+v.Source+") > 0")
		addOnce(&t.region.Grids, v.Source)
	}
	if v.Type == 0 {
		panic(t.unsupported(at, typ))
	}
	return t.input(v)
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
		return w.length
	}
	if o, ok := p.(outside); ok && t.elementOf(typ) != nil {
		return t.size(o.text)
	}
	panic(t.unsupported(at, typ))
}

func (t *translator) size(slice string) *loops.Expr {
	return loops.Ref(t.input(loops.Var{Type: loops.Index, Source: "len(" + slice + ")"}))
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
	t.require(e, "the bounds of the slice may be out of range", append(ascending, w.length)...)
	w.offset, w.length = plus(w.offset, times(low, t.countIn(t.elementOf(t.typeOf(e))))), minus(high, low)
	return w
}

// literal translates a struct or a short array.
func (t *translator) literal(e *ast.CompositeLit) place {
	parts, ok := t.zero(e, t.typeOf(e)).(record)
	if !ok {
		panic(t.unsupported(e, t.typeOf(e)))
	}
	for i, item := range e.Elts {
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			if _, isStruct := t.shape(t.typeOf(e)).(*types.Struct); !isStruct {
				panic(t.refuse(item, "list the elements in order", "the array's elements have keys"))
			}
			_, path, _ := types.LookupFieldOrMethod(t.typeOf(e), false, t.pkg, types.ExprString(pair.Key))
			i, item = path[0], pair.Value
		}
		parts[i] = t.place(item)
	}
	return parts
}

func (t *translator) zero(at ast.Node, typ types.Type) place {
	if stored := t.storedAs(typ); stored != 0 {
		return number{loops.Int(stored, 0)}
	}
	parts, ok := t.partsOf(typ)
	if !ok {
		panic(t.refuse(at, "declare it before the loops", "a variable of type %s is declared in the loop", types.TypeString(typ, types.RelativeTo(t.pkg))))
	}
	zero := record{}
	for _, part := range parts {
		zero = append(zero, t.zero(at, part))
	}
	return zero
}
