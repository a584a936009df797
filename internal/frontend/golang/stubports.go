package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A binder makes a port for each input of some regions, and the statements that connect them.
// That includes what lies on the way: m.data needs m to point to something, and shape[1] two elements.
type binder struct {
	*translator // of the region in hand
	marked      *Function
	calls       bool // the code under test is the whole function, whose local variables are its own

	roots   []*types.Var
	results map[*types.Var]bool // the roots that hold one
	ports   []*loops.Port
	inputOf map[*loops.Port]input

	setup, finish []string
}

func (f *Stubber) newBinder(region *loops.Region) *binder {
	b := &binder{results: map[*types.Var]bool{}, inputOf: map[*loops.Port]input{}}
	b.marked, b.translator = f.reread(region)
	b.aliasTypeParameters()
	return b
}

// reread translates a region again, for what the translator knows of its inputs.
func (f *Stubber) reread(region *loops.Region) (*Function, *translator) {
	marked := f.Functions[slices.IndexFunc(f.Functions, func(m *Function) bool { return m.Start <= region.Start && region.End <= m.End })]
	fn := f.unit.survey(marked.decl, marked.Label)
	for _, in := range fn.instancesOf(fn.decl) {
		if in.parameter != nil && slices.Contains(region.Pins, fn.pinOf(in)) {
			fn.instance = in
		}
	}
	var list []ast.Stmt
	ast.Inspect(fn.decl.Body, func(n ast.Node) bool {
		s, isStatement := n.(ast.Stmt)
		within := isStatement && region.Start <= fn.offset(s.Pos()) && fn.offset(s.End()) <= region.End
		if within {
			list = append(list, s)
		}
		return !within
	})
	return marked, fn.newTranslator(list, region.Pos, facts{}).read(list)
}

// bind connects the inputs of the regions that some translators have read.
func (b *binder) bind(roots []*types.Var, translators ...*translator) error {
	b.roots = roots
	for _, root := range roots {
		b.setup = append(b.setup, fmt.Sprintf("var %s %s", root.Name(), b.spellType(root.Type())))
	}
	written := map[string]bool{}
	for _, b.translator = range translators {
		for v := range variablesWrittenBy(b.region.Body) {
			written[v.Source] = v.LiveOut
		}
		loops.WalkExprs(b.region.Body, func(e *loops.Expr) {
			if e.Var != nil && e.Var.Source != "" {
				b.port(b.inputs[e.Var.Source])
			}
		})
	}
	for _, root := range roots {
		if o := (outside{text: root.Name(), root: root}); b.calls && (b.storedAs(root.Type()) != 0 || b.numbersIn(root.Type()) != 0) {
			b.port(input{&loops.Var{Source: b.sliceOf(o, root.Type())}, content, o})
		}
	}
	// Elements come last: their subscripts are other ports.
	for _, subscripted := range []bool{false, true} {
		for _, p := range b.ports {
			if o := b.inputOf[p].object; o.isInElement() == subscripted && !p.Sealed {
				p.LiveOut = written[p.Source] || b.calls && p.Rank > 0 && !b.isString(b.typeAt(o.text))
				b.connect(p)
			}
		}
	}
	for _, p := range b.ports {
		if p.Type == 0 {
			return diag.At(translators[0].region.Pos, "no data can be made for %s", p.Source)
		}
	}
	return nil
}

func (o outside) isInElement() bool { return o.index != "" || o.owner != nil && o.owner.isInElement() }

// typeAt returns the type of an expression where the region stands.
func (b *binder) typeAt(text string) types.Type {
	typed, err := types.Eval(b.fset, b.pkg, b.start, text)
	if err != nil {
		return types.Typ[types.Invalid]
	}
	return typed.Type
}

// numbersIn returns the type of the numbers in an array, a slice, a string or a grid, or 0.
func (b *binder) numbersIn(typ types.Type) loops.Type {
	_, isPointer := b.shape(typ).(*types.Pointer)
	switch element := b.elementOf(typ); {
	case element == nil || isPointer:
		return 0
	case b.isGrid(typ):
		return b.madeOf(b.elementOf(element))
	default:
		return b.madeOf(element)
	}
}

func (b *binder) newPort(source string, typ loops.Type) *loops.Port {
	b.ports = append(b.ports, loops.NewPort(asciiName(source), source, typ))
	return b.ports[len(b.ports)-1]
}

// port returns the port of an input, which it adds if need be.
func (b *binder) port(in input) *loops.Port {
	if p := loops.PortOf(b.ports, &loops.Var{Source: in.Source}); p != nil {
		return p
	}
	p, o := b.newPort(in.Source, loops.Index), in.object
	b.inputOf[p], p.Sealed = in, b.calls && b.isOwn(o)
	switch typ := b.typeAt(o.text); {
	case in.form == length:
	case in.form == literal:
		p.Value, p.Sealed = index(in.Hint), true
	case in.form == longestRow:
		p.Value, p.Sealed = b.lengthPort(o.element("0")), true
	case in.form != content: // the stub leaves nothing nil that it is asked about
		p.Type, p.Boolean, p.Value = loops.Uint8, true, index(0)
		if in.form == isNotNil {
			p.Value = index(1)
		}
	case b.storedAs(typ) != 0:
		p.Label, p.Type, p.Boolean = o.text, b.storedAs(typ), b.isBool(typ)
		if o.owner == nil && o.root != nil && p.Type.IsInteger() && !p.Boolean {
			p.Value = b.steadyValue(o.root)
		}
	default:
		p.Label = o.text
		b.shapeArray(p, o, typ)
	}
	return p
}

// isOwn reports whether o is reached from a variable of the function that the stub does not have.
func (b *binder) isOwn(o outside) bool {
	return o.root != nil && o.root.Kind() != types.PackageVar && !slices.Contains(b.roots, o.root)
}

// lengthPort returns the value of the port for len(o).
func (b *binder) lengthPort(o outside) *loops.Expr {
	return loops.Ref(b.port(b.inputs[b.size(o).Var.Source]).Var)
}

func (b *binder) shapeArray(p *loops.Port, o outside, typ types.Type) {
	if p.Type = b.numbersIn(typ); p.Type == 0 {
		return
	}
	if array, ok := b.shape(typ).(*types.Array); ok {
		p.Lengths, p.Bounded = []*loops.Expr{index(array.Len())}, true
	} else {
		p.Lengths, p.Sliced = []*loops.Expr{b.lengthPort(o)}, true
	}
	element := b.elementOf(typ)
	if b.isGrid(typ) {
		p.Lengths, p.Rows, p.Sliced = append(p.Lengths, b.lengthPort(o.element("0"))), p.Var, true
		element = b.elementOf(element)
	}
	if p.Rank, p.Boolean = len(p.Lengths), b.isBool(element); b.storedAs(element) == 0 {
		p.Record = types.SizesFor("gc", "amd64").Sizeof(element)
	}
}

// steadyValue returns what an integer variable is declared as, over ports, if it keeps that value. Else it returns nil.
func (b *binder) steadyValue(v *types.Var) (value *loops.Expr) {
	if e := b.steadyVariables()[v]; e != nil {
		t := b.newTranslator([]ast.Stmt{&ast.EmptyStmt{Semicolon: b.start}}, b.region.Pos, facts{})
		t.typeArgs = b.typeArgs
		_ = attempt(func() { value = b.overPorts(t, t.number(e)) }) // if it is refused, the variable gets a size of its own
	}
	return value
}

// overPorts returns integer arithmetic on the inputs of t as Indexes, over their ports. Else it returns nil.
func (b *binder) overPorts(t *translator, e *loops.Expr) *loops.Expr {
	switch {
	case !e.Type.IsInteger():
	case e.Op == loops.Const:
		return index(e.Int)
	case e.Op == loops.Load && e.Var.Rank == 0 && e.Var.Source != "":
		return loops.Ref(b.port(t.inputs[e.Var.Source]).Var).As(loops.Index)
	case e.Op == loops.Convert:
		return b.overPorts(t, e.Args[0])
	case e.Op == loops.Add || e.Op == loops.Sub || e.Op == loops.Mul || e.Op == loops.Div:
		if x, y := b.overPorts(t, e.Args[0]), b.overPorts(t, e.Args[1]); x != nil && y != nil {
			return loops.Apply(e.Op, x, y)
		}
	}
	return nil
}

// connect adds the statements that give a port's data to its variable, and take its results.
func (b *binder) connect(p *loops.Port) {
	in := b.inputOf[p]
	o := in.object
	if b.isOwn(o) || in.form == length && b.isLengthOfArray(p) {
		return // it only serves to compute another
	}
	b.reach(o)
	switch {
	case in.form == length:
		b.setup = append(b.setup, b.order("lengthen", p, o.text))
	case in.form != content:
		b.reach(o.target())
	case p.Rank == 0:
		b.setup = append(b.setup, b.order("set", p, o.text))
	default:
		arguments := o.text
		for _, length := range p.Lengths {
			if length.Op == loops.Load {
				arguments += fmt.Sprint(", ", slices.Index(b.ports, loops.PortOf(b.ports, length.Var)))
			}
		}
		b.setup = append(b.setup, b.order("array", p, arguments))
	}
	if p.LiveOut && (p.Rank == 0 || p.Bounded && p.Rows == nil) {
		b.finish, b.results[o.root] = append(b.finish, b.order("keep", p, o.text)), true
	}
}

func (b *binder) isLengthOfArray(length *loops.Port) bool {
	return slices.ContainsFunc(b.ports, func(p *loops.Port) bool {
		return slices.ContainsFunc(p.Lengths, func(e *loops.Expr) bool { return e.Var == length.Var })
	})
}

func (b *binder) order(verb string, p *loops.Port, object string) string {
	return fmt.Sprintf("polyloopPorts.%s(%d, &%s)", verb, slices.Index(b.ports, p), object)
}

// reach makes all exist that lies on the way to o.
func (b *binder) reach(o outside) {
	if o.owner != nil {
		b.reach(*o.owner)
		b.setup = append(b.setup, fmt.Sprintf("polyloopPorts.reach(&%s, int(%s))", o.owner.text, cmp.Or(o.index, "0")))
	}
}
