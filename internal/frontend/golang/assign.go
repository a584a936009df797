package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"polyloop/internal/loops"
)

// An assignment is any of x = y, x := y, x += y, x++ and var x = y, with one target or several.
type assignment struct {
	ast.Node
	targets, sources []ast.Expr  // there is no source in var x and x++
	operator         token.Token // the + of += and ++, and else ILLEGAL
}

// assignmentsIn returns what s assigns, or false if it does anything else.
func assignmentsIn(s ast.Stmt) (all []assignment, ok bool) {
	switch s := s.(type) {
	case *ast.EmptyStmt:
		return nil, true
	case *ast.IncDecStmt:
		return []assignment{{s, []ast.Expr{s.X}, nil, s.Tok - token.INC + token.ADD}}, true
	case *ast.AssignStmt:
		a := assignment{Node: s, targets: s.Lhs, sources: s.Rhs}
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			a.operator = s.Tok - token.ADD_ASSIGN + token.ADD
		}
		return []assignment{a}, true
	case *ast.DeclStmt:
		for decl, i := s.Decl.(*ast.GenDecl), 0; decl.Tok == token.VAR && i < len(decl.Specs); i++ {
			spec := decl.Specs[i].(*ast.ValueSpec)
			a := assignment{Node: spec, sources: spec.Values}
			for _, name := range spec.Names {
				a.targets = append(a.targets, name)
			}
			all = append(all, a)
		}
		return all, true
	}
	return nil, false
}

// values returns one for each target.
func (t *translator) values(a assignment) []place {
	if a.operator != token.ILLEGAL {
		old := t.number(a.targets[0])
		operand := &loops.Expr{Op: loops.Const, Type: old.Type, Int: 1}
		if a.sources != nil {
			operand = t.number(a.sources[0])
		} else if old.Type.IsFloat() {
			operand.Int, operand.Float = 0, 1
		}
		return []place{number{t.operate(a, a.operator, old, operand)}}
	}
	if len(a.sources) == 1 && len(a.targets) > 1 {
		if _, isCall := ast.Unparen(a.sources[0]).(*ast.CallExpr); !isCall {
			panic(t.refuse(a, "", "the loop uses a map, a channel or an interface"))
		}
		return t.place(a.sources[0]).(record)
	}
	var values []place
	for i, target := range a.targets {
		if a.sources == nil {
			values = append(values, t.zero(target, t.typeOf(target)))
		} else {
			values = append(values, t.place(a.sources[i]))
		}
	}
	return values
}

// assign evaluates all operands, on both sides, before it stores anything.
func (t *translator) assign(a assignment) {
	if len(a.targets) == 0 || t.swap(a) {
		return
	}
	values := t.values(a)
	places := make([]place, len(values))
	for i, target := range a.targets {
		if t.isBlank(target) || t.defined(target) != nil && len(values) == 1 {
			continue
		}
		if t.defined(target) == nil {
			places[i] = t.place(target)
		}
		if _, isNumber := values[i].(number); len(values) > 1 && !t.definesAll(a) || !isNumber {
			values[i], places[i] = t.copyOf(a, "value", values[i], t.typeOf(target)), t.frozen(a, places[i])
		}
	}
	for i, target := range a.targets {
		t.set(target, places[i], values[i])
	}
}

func (t *translator) isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && name.Name == "_"
}

// defined returns the variable that a target declares, or nil.
func (t *translator) defined(target ast.Expr) types.Object {
	name, _ := target.(*ast.Ident)
	return t.info.Defs[name]
}

func (t *translator) definesAll(a assignment) bool {
	for _, target := range a.targets {
		if t.defined(target) == nil {
			return false
		}
	}
	return true
}

// set gives a value to a target, which is at p unless it is new or blank.
func (t *translator) set(target ast.Expr, p, value place) {
	name, _ := ast.Unparen(target).(*ast.Ident)
	object := t.info.Uses[name]
	old, isLocal := t.locals[object]
	_, isSlice := value.(window)
	switch {
	case t.isBlank(target):
	case t.defined(target) != nil:
		t.declare(target, t.defined(target), value)
	case isLocal && isSlice && old.depth == t.depth && t.mayRebind(object): // as in row = row[:n]
		t.declare(target, object, value)
	default:
		t.store(target, p, value, t.typeOf(target))
	}
}

// mayRebind reports whether nothing but its name leads to a local variable, so that it may get a new place.
func (t *translator) mayRebind(v types.Object) bool {
	if len(t.callers) == 0 {
		return !t.addressed[v]
	}
	inner := t.callers[len(t.callers)-1]
	return spans(inner, v.Pos()) && !t.addressedIn(inner.body)[v]
}

func (t *translator) declare(at ast.Node, v types.Object, value place) {
	t.locals[v] = local{t.copyOf(at, v.Name(), value, v.Type()), t.depth}
}

// copyOf returns new variables that hold the present value of p. Extract removes most of them again.
func (t *translator) copyOf(at ast.Node, name string, p place, typ types.Type) place {
	if parts, ok := t.partsOf(typ); ok {
		copies := record{}
		for i, part := range parts {
			suffix := index(int64(i)).String()
			if fields, ok := t.shape(typ).(*types.Struct); ok {
				suffix = fields.Field(i).Name()
			}
			t.spend(at)
			copies = append(copies, t.copyOf(at, name+"_"+suffix, t.part(at, p, typ, i), part))
		}
		return copies
	}
	if _, isArray := t.shape(typ).(*types.Array); isArray {
		panic(t.refuse(at, "use a slice or a pointer", "the loop copies a long array"))
	}
	if n, ok := p.(number); ok {
		if t.storedAs(typ) == 0 {
			panic(t.unsupported(at, typ))
		}
		return number{t.temporary(at, name, convert(n.Expr, t.storedAs(typ)))}
	}
	if types.IsInterface(t.shape(typ)) {
		panic(t.unsupported(at, typ))
	}
	return t.frozen(at, p)
}

func (t *translator) temporary(at ast.Node, name string, value *loops.Expr) *loops.Expr {
	v := &loops.Var{Name: asciiName(name), Type: value.Type, Pos: t.pos(at.Pos())}
	if t.isNonzero(value) {
		t.nonzero = append(slices.Clip(t.nonzero), v)
	}
	t.emit(&loops.Declare{Var: v, Value: value, Pos: v.Pos})
	return t.located(at, loops.Ref(v))
}

// snapshot returns an expression that keeps the present value of e, which may be nil.
func (t *translator) snapshot(at ast.Node, e *loops.Expr) *loops.Expr {
	if e == nil || t.written != nil && t.isInvariant(e) || isConstant(e) {
		return e
	}
	return t.temporary(at, "index", e)
}

// frozen returns a place that stays where p is now, whatever happens to its indices.
func (t *translator) frozen(at ast.Node, p place) place {
	switch p := p.(type) {
	case number:
		var subscripts []*loops.Expr
		for _, subscript := range p.Args {
			subscripts = append(subscripts, t.snapshot(at, subscript))
		}
		return number{p.With(subscripts...)}
	case stored:
		return stored{p.array, t.snapshot(at, p.row), t.snapshot(at, p.offset)}
	case window:
		return window{t.frozen(at, p.stored).(stored), t.snapshot(at, p.length), p.longest}
	case pointer:
		return pointer{t.frozen(at, p.to)}
	}
	return p
}

func (t *translator) store(at ast.Node, target, value place, typ types.Type) {
	if parts, ok := t.partsOf(typ); ok {
		for i, part := range parts {
			t.store(at, t.part(at, target, typ, i), t.part(at, value, typ, i), part)
		}
		return
	}
	cell, ok := target.(number)
	switch {
	case !ok && t.elementOf(typ) != nil:
		panic(t.refuse(at, "declare it in the loop, as in row := a[i*n:]", "the loop assigns a whole slice or array"))
	case !ok:
		panic(t.unsupported(at, typ))
	case cell.Op != loops.Load:
		panic(t.refuse(at, "use another variable", "the body of the loop changes its counter"))
	}
	t.nonzero = slices.DeleteFunc(slices.Clone(t.nonzero), func(v *loops.Var) bool { return v == cell.Var })
	t.emit(&loops.Assign{Target: cell.Expr, Value: convert(value.(number).Expr, cell.Type), Pos: t.pos(at.Pos())})
}
