package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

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
		root   *types.Var // the variable that it is reached from; nil for one of another package
		owner  *outside   // what it is a field, an element or the target of; nil for a variable
		index  string     // its subscript, if it is an element
		grid   string     // the Source of the slice of slices that it is a row of, if any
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
		// longest is set if the window ends with a row that may be shorter than length says (see rows.go).
		longest *loops.Var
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

// field returns a field of a struct, or of one that o points to.
func (o outside) field(name string) outside {
	return outside{text: o.text + "." + name, shared: o.shared, root: o.root, owner: &o}
}

// element returns one of an array or a slice.
func (o outside) element(index string) outside {
	return outside{text: o.text + "[" + index + "]", shared: true, root: o.root, owner: &o, index: index}
}

// target returns what o points to.
func (o outside) target() outside {
	return outside{text: "(*" + o.text + ")", shared: true, root: o.root, owner: &o}
}

func isOutside(p place) bool {
	_, ok := p.(outside)
	return ok
}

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
	case *ast.FuncLit:
		if len(t.callers) == 0 && !t.inHeader(e.Pos()) {
			return t.closure(e, t.locals)
		}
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
		if _, stale := found.place.(displaced); stale {
			panic(t.refuse(id, "declare it after the swap", "%s leads into a slice that has been swapped since", id.Name))
		}
		return found.place
	}
	if literal := t.closures[v]; literal != nil {
		return t.closure(literal, nil)
	}
	if t.visible(id.Name) != v {
		panic(t.refuse(id, "rename one of them", "%s means something else where the loops stand", id.Name))
	}
	return t.settle(id, outside{text: id.Name, shared: v.Kind() == types.PackageVar || t.addressed[v], root: v}, v.Type())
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
		if _, isStruct := t.shape(typ).(*types.Struct); isStruct {
			p.shared = true // a selector needs no star
			return p
		}
		return t.settle(at, p.target(), typ)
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
			return t.settle(at, p.field(field.Name()), field.Type())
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

// literal translates a struct or a short array.
func (t *translator) literal(e *ast.CompositeLit) place {
	parts, ok := t.zero(e, t.typeOf(e)).(record)
	if !ok {
		panic(t.unsupported(e, t.typeOf(e)))
	}
	for i, item := range e.Elts {
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			fields, isStruct := t.shape(t.typeOf(e)).(*types.Struct)
			if !isStruct {
				panic(t.refuse(item, "list the elements in order", "the array's elements have keys"))
			}
			isKey := func(field *types.Var) bool { return field.Name() == types.ExprString(pair.Key) }
			i, item = slices.IndexFunc(slices.Collect(fields.Fields()), isKey), pair.Value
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
