package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A binder makes a port for each input of some regions, and the statements that connect them.
// It reads the inputs' Sources as Go: m.data needs m to point to something, and shape[1] two elements.
type binder struct {
	*translator // for what it knows of types
	marked      *Function
	calls       bool // the code under test is the whole function, whose local variables are its own

	roots   []*types.Var
	results map[*types.Var]bool // the roots that hold one
	ports   []*loops.Port

	setup, finish []string
}

func (f *Stubber) newBinder(region *loops.Region) *binder {
	b := &binder{translator: &translator{function: &function{unit: f.unit}}, results: map[*types.Var]bool{}}
	b.start = b.at(region.Start)
	for _, marked := range f.Functions {
		if marked.Start <= region.Start && region.End <= marked.End {
			b.marked = marked
		}
	}
	for _, decl := range b.file.Decls {
		if decl.Pos() <= b.start && b.start < decl.End() {
			b.decl = decl.(*ast.FuncDecl)
		}
	}
	b.instantiate(region)
	return b
}

func (b *binder) at(offset int) token.Pos { return b.fset.File(b.file.Pos()).Pos(offset) }

func (b *binder) bind(roots []*types.Var, regions ...*loops.Region) error {
	b.roots = roots
	for _, root := range roots {
		b.setup = append(b.setup, fmt.Sprintf("var %s %s", root.Name(), b.spellType(root.Type())))
	}
	written := map[string]bool{}
	for _, region := range regions {
		b.start = b.at(region.Start)
		for v := range variablesWrittenBy(region.Body) {
			written[v.Source] = v.LiveOut
		}
		loops.WalkExprs(region.Body, func(e *loops.Expr) {
			if e.Var != nil && e.Var.Source != "" {
				b.port(e.Var.Source)
			}
		})
	}
	for _, root := range roots {
		if source := b.sliceOf(outside{text: root.Name()}, root.Type()); b.calls && (b.storedAs(root.Type()) != 0 || b.numbersIn(root.Type()) != 0) {
			b.port(source)
		}
	}
	// Elements come last: their subscripts are other ports.
	for _, hasSubscript := range []bool{false, true} {
		for _, p := range b.ports {
			if strings.Contains(b.object(p.Source), "[") == hasSubscript && !p.Sealed {
				p.LiveOut = written[p.Source] || b.calls && p.Rank > 0 && !b.isString(b.typeAt(b.object(p.Source)))
				b.connect(p)
			}
		}
	}
	if i := slices.IndexFunc(b.ports, func(p *loops.Port) bool { return p.Type == 0 }); i >= 0 {
		return diag.At(regions[0].Pos, "no data can be made for %s", b.ports[i].Source)
	}
	return nil
}

// object returns what a Source denotes, without the conversion that a kernel needs.
func (b *binder) object(source string) string {
	for _, wrapper := range []string{b.prefix + "Bit(", b.prefix + "Text(", "len("} {
		if inner, found := strings.CutPrefix(source, wrapper); found {
			source = strings.TrimSuffix(inner, ")")
		}
	}
	return strings.ReplaceAll(source, "[:]", "")
}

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

// port returns the port of a Source, which it adds if need be.
func (b *binder) port(source string) *loops.Port {
	if p := loops.PortOf(b.ports, &loops.Var{Source: source}); p != nil {
		return p
	}
	p, object := b.newPort(source, loops.Index), b.object(source)
	if value, err := strconv.ParseInt(source, 10, 64); err == nil {
		p.Value, p.Sealed = index(value), true
		return p
	}
	root, typ := b.rootOf(object), b.typeAt(object)
	if !strings.HasPrefix(source, "len(") {
		p.Label = object
	}
	p.Sealed = b.calls && root != nil && root.Kind() != types.PackageVar && !slices.Contains(b.roots, root)
	switch {
	case strings.HasPrefix(source, "len("):
	case b.storedAs(typ) != 0:
		p.Type, p.Boolean = b.storedAs(typ), b.isBool(typ)
		if root != nil && root.Name() == source && p.Type.IsInteger() {
			p.Value = b.steadyValue(root)
		}
	default:
		b.shapeArray(p, object, typ)
	}
	return p
}

func (b *binder) shapeArray(p *loops.Port, object string, typ types.Type) {
	if p.Type = b.numbersIn(typ); p.Type == 0 {
		return
	}
	if array, ok := b.shape(typ).(*types.Array); ok {
		p.Lengths, p.Bounded = []*loops.Expr{index(array.Len())}, true
	} else {
		p.Lengths, p.Sliced = []*loops.Expr{loops.Ref(b.port("len(" + object + ")").Var)}, true
	}
	element := b.elementOf(typ)
	if b.isGrid(typ) {
		p.Lengths, p.Rows, p.Sliced = append(p.Lengths, loops.Ref(b.port("len("+p.Source+"[0])").Var)), p.Var, true
		element = b.elementOf(element)
	}
	if p.Rank, p.Boolean = len(p.Lengths), b.isBool(element); b.storedAs(element) == 0 {
		p.Record = types.SizesFor("gc", "amd64").Sizeof(element)
	}
}

func (b *binder) rootOf(object string) *types.Var {
	e, _ := parser.ParseExpr(object)
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			v, _ := b.visible(id.Name).(*types.Var)
			return v
		}
	}
	return nil
}

// steadyValue returns what an integer variable is declared as, over ports, if it keeps that value.
func (b *binder) steadyValue(v *types.Var) *loops.Expr {
	var value ast.Expr
	isIt := func(e ast.Expr) bool {
		id, _ := ast.Unparen(e).(*ast.Ident)
		return id != nil && b.info.ObjectOf(id) == v
	}
	for n := range ast.Preorder(b.decl.Body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if i := slices.IndexFunc(n.Lhs, isIt); i >= 0 && (n.Lhs[i].Pos() != v.Pos() || len(n.Lhs) != len(n.Rhs)) {
				return nil
			} else if i >= 0 {
				value = n.Rhs[i]
			}
		case *ast.IncDecStmt:
			if isIt(n.X) {
				return nil
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND && isIt(n.X) {
				return nil
			}
		}
	}
	return b.integer(value)
}

// integer translates arithmetic on constants, variables, fields and lengths. Else it returns nil.
func (b *binder) integer(e ast.Expr) *loops.Expr {
	if e == nil || !b.storedAs(b.info.TypeOf(e)).IsInteger() {
		return nil
	}
	if value := b.info.Types[e].Value; value != nil {
		number, _ := constant.Int64Val(constant.ToInt(value))
		return index(number)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		op := map[token.Token]loops.Op{token.ADD: loops.Add, token.SUB: loops.Sub, token.MUL: loops.Mul, token.QUO: loops.Div}[e.Op]
		if x, y := b.integer(e.X), b.integer(e.Y); op != 0 && x != nil && y != nil {
			return loops.Apply(op, x, y)
		}
	case *ast.Ident, *ast.SelectorExpr, *ast.CallExpr:
		source := types.ExprString(e)
		object := b.object(source)
		if root := b.rootOf(object); root != nil && !strings.Contains(object, "(") && b.typeAt(object) != types.Typ[types.Invalid] {
			return loops.Ref(b.port(source).Var).As(loops.Index)
		}
	}
	return nil
}

// connect adds the statements that give a port's data to its variable, and take its results.
func (b *binder) connect(p *loops.Port) {
	object := b.object(p.Source)
	root := b.rootOf(object)
	isLength := strings.HasPrefix(p.Source, "len(")
	if root != nil && root.Kind() != types.PackageVar && !slices.Contains(b.roots, root) || isLength && b.isLengthOfArray(p) {
		return // it only serves to compute another
	}
	e, _ := parser.ParseExpr(object)
	b.reach(e)
	switch {
	case isLength:
		b.setup = append(b.setup, b.order("lengthen", p, object))
	case p.Rank == 0:
		b.setup = append(b.setup, b.order("set", p, object))
	default:
		var lengths []string
		for _, length := range p.Lengths {
			if length.Op == loops.Load {
				lengths = append(lengths, fmt.Sprint(slices.Index(b.ports, b.port(length.Var.Source))))
			}
		}
		b.setup = append(b.setup, b.order("array", p, strings.Join(append([]string{object}, lengths...), ", ")))
	}
	if p.LiveOut && (p.Rank == 0 || p.Bounded && p.Rows == nil) {
		b.finish, b.results[root] = append(b.finish, b.order("keep", p, object)), true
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

// reach makes all exist that lies on the way to e.
func (b *binder) reach(e ast.Expr) {
	var owner ast.Expr
	least := "0"
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		owner = e.X
	case *ast.StarExpr:
		owner = e.X
	case *ast.IndexExpr:
		owner, least = e.X, types.ExprString(e.Index)
	default:
		return
	}
	if text := types.ExprString(owner); b.typeAt(text) != types.Typ[types.Invalid] { // as that of a package is
		b.reach(owner)
		b.setup = append(b.setup, fmt.Sprintf("polyloopPorts.reach(&%s, int(%s))", text, least))
	}
}
