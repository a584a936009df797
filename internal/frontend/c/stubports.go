package c

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// A binder makes the ports of a stub, and the text that connects each to the user's variable.
//
// A local variable or a parameter becomes a parameter of the stub's function. A global variable
// or a field stays where it is, so the compiler knows as much about it as in the user's build.
type binder struct {
	*unit
	StubOptions
	fn     *function
	inside span // the code under test
	calls  bool // that is the whole function, whose local variables are its own

	ports    []*loops.Port
	declared map[string]bool                      // the structs, and pointers to them, that exist
	initial  map[*cc.Declarator]cc.ExpressionNode // the initialisers of scalars
	assigned map[*cc.Declarator]bool              // in the function
	measured map[*cc.Declarator]bool              // by sizeof
	indexed  map[string]bool                      // the paths that have a subscript
	inputs   []input                              // of the regions

	before, parameters, arguments, setup, copies, results []string
}

type input struct {
	*loops.Var
	origin origin
}

func newBinder(u *unit, fn *function, opts StubOptions, regions ...*loops.Region) *binder {
	b := &binder{unit: u, StubOptions: opts, fn: fn, declared: map[string]bool{}, indexed: map[string]bool{},
		initial: map[*cc.Declarator]cc.ExpressionNode{}, assigned: map[*cc.Declarator]bool{}, measured: map[*cc.Declarator]bool{}}
	for list := u.ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		if d := list.ExternalDeclaration.Declaration; d != nil {
			for _, init := range initDeclarators(d) {
				b.study(init)
			}
		}
	}
	walk(fn.CompoundStatement, b.study)
	for _, region := range regions {
		loops.WalkExprs(region.Body, func(e *loops.Expr) {
			if e.Var != nil && e.Var.Source != "" && !slices.ContainsFunc(b.inputs, func(v input) bool { return v.Var == e.Var }) {
				b.inputs, b.indexed[e.Var.Source] = append(b.inputs, input{e.Var, u.origins[region][e.Var.Source]}), e.Var.Rank > 0
			}
		})
	}
	return b
}

func (b *binder) study(n cc.Node) bool {
	switch n := n.(type) {
	case *cc.InitDeclarator:
		if n.Initializer != nil && n.Initializer.Case == cc.InitializerExpr {
			b.initial[n.Declarator] = n.Initializer.AssignmentExpression
		}
	case *cc.AssignmentExpression:
		b.assigned[declaratorOf(n.UnaryExpression)] = true
	case *cc.PostfixExpression:
		if r, ok := writtenPath(n.PostfixExpression); ok && n.Case == cc.PostfixExpressionIndex {
			b.indexed[r.text] = true
		}
		if n.Case == cc.PostfixExpressionInc || n.Case == cc.PostfixExpressionDec {
			b.assigned[declaratorOf(n.PostfixExpression)] = true
		}
	case *cc.UnaryExpression:
		switch n.Case {
		case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
			b.assigned[declaratorOf(n.UnaryExpression)] = true
		case cc.UnaryExpressionSizeofExpr:
			b.measured[declaratorOf(n.UnaryExpression)] = true
		}
	}
	return true
}

// bindPaths binds everything that the code under test uses from outside.
func (b *binder) bindPaths() {
	for _, r := range b.paths() {
		switch own := b.isOwn(r.root); {
		case b.calls && own && cc.IsIntegerType(r.typ):
			b.scalarPort(r).Sealed = true
		case !own && b.isUsers(r.root):
			b.bind(r)
		}
	}
}

// isOwn reports whether the code under test declares d.
func (b *binder) isOwn(d *cc.Declarator) bool {
	name := d.NameTok()
	return b.inside.holds(name.Seq())
}

// isUsers reports whether d is the user's to set, and not the C library's, as stderr is.
func (b *binder) isUsers(d *cc.Declarator) bool {
	return !b.calls || !isGlobal(d) || !d.IsExtern() || b.offset(d) >= 0 || elementOf(d.Type()) == nil || basicName(innermost(d.Type())) != ""
}

// bindCall binds the function's parameters and result, and returns the statement that calls callee.
func (b *binder) bindCall(callee string) string {
	typ := b.fn.Declarator.Type().(*cc.FunctionType)
	var args []string
	for _, p := range typ.Parameters() {
		if p.Type().Kind() == cc.Void {
			continue
		}
		b.bind(pathTo(p.Declarator))
		args = append(args, p.Name())
	}
	call := fmt.Sprintf("%s(%s);\n", callee, strings.Join(args, ", "))
	if basicName(typ.Result()) == "" {
		return call
	}
	result := b.newPort(loops.ResultName, b.numberType(typ.Result()))
	result.LiveOut = true
	return fmt.Sprintf("((%s *)%s)[1] = %s", basicName(typ.Result()), b.address(result), call)
}

// markResults says which ports hold something that body writes and later code may read.
func (b *binder) markResults(body []loops.Stmt) {
	for v := range loops.CountStores(body) {
		if p := loops.PortOf(b.ports, v); p != nil {
			p.LiveOut, p.Value = v.LiveOut || v.Rank > 0, nil
		}
	}
	for _, p := range b.ports {
		if p.Rank == 0 && p.LiveOut {
			b.keep(p)
		}
	}
}

func (b *binder) keep(p *loops.Port) {
	b.results = append(b.results, fmt.Sprintf("{ __typeof__(%s) *polyloop_cells = %s; polyloop_cells[1] = %[1]s; }", p.Source, b.address(p)))
}

func (b *binder) find(source string) *loops.Port {
	return loops.PortOf(b.ports, &loops.Var{Source: source})
}

func (b *binder) newPort(source string, typ loops.Type) *loops.Port {
	b.ports = append(b.ports, loops.NewPort(asciiName(source), source, typ))
	return b.ports[len(b.ports)-1]
}

func (b *binder) address(p *loops.Port) string {
	return fmt.Sprintf("polyloop_port[%d]", slices.Index(b.ports, p))
}

func (b *binder) pass(parameter, argument string) {
	b.parameters, b.arguments = append(b.parameters, parameter), append(b.arguments, argument)
}

func (b *binder) unsupported(r path) {
	refuse(b.Pos(max(0, b.offset(r.root))), "pass numbers, arrays of numbers, or structs with a tag that hold them",
		"no data can be made for %s, which has type %s", r.text, r.typ)
}

func (b *binder) bind(r path) {
	if b.declared[r.text] {
		return
	}
	single := b.pointsToOneStruct(r)
	if single {
		r.through = append(r.through, r.text)
	}
	b.reach(r)
	b.declared[r.text] = true
	switch {
	case single:
	case basicName(r.typ) != "":
		b.bindScalar(r)
	case elementOf(r.typ) != nil:
		b.bindArray(r)
	case r.typ.Kind() != cc.Struct:
		b.unsupported(r)
	}
}

func (b *binder) pointsToOneStruct(r path) bool {
	return r.typ.Kind() == cc.Ptr && elementOf(r.typ).Kind() == cc.Struct && !b.indexed[r.text]
}

// reach makes the structs on the way to a field exist.
func (b *binder) reach(r path) {
	root := r.root
	switch key := "root " + root.Name(); {
	case b.declared[key]:
	case isGlobal(root) && root.IsExtern() && !root.Type().IsIncomplete():
		b.before, b.declared[key] = append(b.before, fmt.Sprintf("__typeof__(%[1]s) %[1]s;", root.Name())), true
	case !isGlobal(root) && isRecord(innermost(root.Type())) && (r.field || r.through != nil || elementOf(r.typ) == nil):
		declaration := b.typeName(r, innermost(root.Type())) + " " + root.Name()
		if root.Type().Kind() == cc.Ptr {
			declaration = b.typeName(r, innermost(root.Type())) + " *" + root.Name()
		} else if declaration = "static " + declaration; root.Type().Kind() == cc.Array {
			declaration += "[1]"
		}
		b.setup, b.declared[key] = append(b.setup, declaration+";"), true
	}
	for _, pointer := range r.through {
		if key := "*" + pointer; !b.declared[key] {
			b.declared[key] = true
			// The empty asm hides from the compiler where the pointer leads.
			b.setup = append(b.setup, fmt.Sprintf(`{ static long double polyloop_object[sizeof *%s / sizeof(long double) + 1] __attribute__((__aligned__(64)));`+
				` void *polyloop_at = polyloop_object; __asm__("" : "+r"(polyloop_at)); %s }`, pointer, assignment(pointer, "&polyloop_at")))
		}
	}
}

// assignment copies to an object, which may be const.
func assignment(object, from string) string {
	return fmt.Sprintf("__builtin_memcpy((void *)&%s, %s, sizeof %[1]s);", object, from)
}

func (b *binder) typeName(r path, typ cc.Type) string {
	name := cmp.Or(basicName(typ), recordName(typ))
	if name == "" && typ.Kind() != cc.Void {
		b.unsupported(r)
	}
	return cmp.Or(name, "char")
}

// steadyValue returns the initialiser of a variable that keeps it, or nil.
func (b *binder) steadyValue(r path) cc.ExpressionNode {
	if r.field || b.assigned[r.root] || b.fn.reachable[r.root] || !isAutomatic(r.root) && !r.typ.Attributes().IsConst() {
		return nil
	}
	return b.initial[r.root]
}

// scalarPort returns the port of a scalar, which it adds if need be.
func (b *binder) scalarPort(r path) *loops.Port {
	if p := b.find(r.text); p != nil {
		return p
	}
	p := b.newPort(r.text, b.numberType(r.typ))
	p.Boolean = r.typ.Kind() == cc.Bool
	if first := b.integer(b.initial[r.root], false); first != nil && !r.field {
		p.Hint = first.Int
	}
	if value := b.integer(b.steadyValue(r), true); value != nil && p.Type.IsInteger() && (value.Op != loops.Const || !b.Varies(r.text, value.Int)) {
		p.Value = value
	}
	return p
}

// integer translates arithmetic on integer constants and, if ports is set, variables. Else it returns nil.
func (b *binder) integer(e cc.ExpressionNode, ports bool) *loops.Expr {
	if e == nil || !cc.IsIntegerType(e.Type()) {
		return nil
	}
	if constant, ok := constantOf(e, loops.Index); ok && !mentionsVariable(e) {
		return constant
	}
	if cast, ok := unparen(e).(*cc.CastExpression); ok {
		return b.integer(cast.CastExpression, ports)
	}
	if r, ok := writtenPath(e); ok && ports && basicName(r.typ) != "" {
		return loops.Ref(b.scalarPort(r).Var).As(loops.Index)
	}
	left, operator, right := binaryParts(unparen(e))
	if !slices.Contains([]string{"+", "-", "*", "/", "%"}, operator.SrcStr()) {
		return nil
	}
	if x, y := b.integer(left, ports), b.integer(right, ports); x != nil && y != nil {
		return loops.Apply(binaryOp(operator.SrcStr()), x, y)
	}
	return nil
}

func (b *binder) bindScalar(r path) {
	p, typ, isConst := b.scalarPort(r), basicName(r.typ), r.typ.Attributes().IsConst()
	constant := p.Value
	if steady := b.steadyValue(r); steady != nil && p.Type.IsFloat() && !mentionsVariable(steady) {
		constant, _ = constantOf(steady, p.Type)
	}
	switch {
	case constant != nil && constant.Op == loops.Const:
		b.setup, p.Sealed = append(b.setup, fmt.Sprintf("const %s %s = %s;", typ, r.text, literalText(constant))), true
	case r.field || isGlobal(r.root) && !isConst:
		b.setup = append(b.setup, assignment(r.text, b.address(p)))
		if b.calls && !isConst {
			p.LiveOut = true
			b.keep(p)
		}
	default:
		b.pass(typ+" "+r.text, fmt.Sprintf("*(%s *)%s", typ, b.address(p)))
	}
}
