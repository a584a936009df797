package c

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// A route is a path with the pointers to structs that it follows.
type route struct {
	path
	through []string
}

// routeOf returns the route that e is, if it is a variable or a field of one.
func routeOf(e cc.ExpressionNode) (route, bool) {
	if d := declaratorOf(e); d != nil {
		return routeTo(d), d.Type().Kind() != cc.Function
	}
	n, ok := unparen(e).(*cc.PostfixExpression)
	if !ok || n.Case != cc.PostfixExpressionSelect && n.Case != cc.PostfixExpressionPSelect || n.Field().IsBitfield() {
		return route{}, false
	}
	owner, indirect := ownerOf(n)
	r, ok := routeOf(owner)
	if !ok {
		return r, false
	}
	return r.member(n.Token2.SrcStr(), n.Field().Type(), indirect), true
}

func (r route) member(name string, typ cc.Type, indirect bool) route {
	symbol := "."
	if indirect {
		symbol = "->"
	}
	if indirect && r.typ.Kind() == cc.Ptr {
		r.through = append(slices.Clip(r.through), r.text)
	}
	r.text, r.typ, r.field = r.text+symbol+name, typ, true
	return r
}

func routeTo(d *cc.Declarator) route {
	return route{path: path{text: d.Name(), root: d, typ: d.Type()}}
}

func isGlobal(d *cc.Declarator) bool { return !d.IsParam() && d.LexicalScope().Parent == nil }

// routes returns those that the code under test uses, in order.
func (b *binder) routes() []route {
	var uses []cc.ExpressionNode
	walk(b.fn.CompoundStatement, func(n cc.Node) bool {
		e, ok := n.(cc.ExpressionNode)
		if ok {
			_, ok = routeOf(e)
		}
		if ok && b.inside.holds(b.fn.span(e).first) {
			uses = append(uses, e)
		}
		return !ok
	})
	slices.SortFunc(uses, func(x, y cc.ExpressionNode) int { return b.fn.span(x).first - b.fn.span(y).first })
	var routes []route
	for _, e := range uses {
		r, _ := routeOf(e)
		routes = append(routes, r)
	}
	return routes
}

// routeNamed returns the route with the given text, which may be used only in a function that the code calls.
func (b *binder) routeNamed(text string) (route, bool) {
	names := strings.Split(strings.ReplaceAll(text, "->", "."), ".")
	var root *cc.Declarator
	for _, n := range b.ast.Scope.Nodes[names[0]] {
		root, _ = n.(*cc.Declarator)
	}
	for _, r := range b.routes() {
		if r.root.Name() == names[0] && !b.isOwn(r.root) {
			root = r.root
		}
	}
	if root == nil {
		return route{}, false
	}
	r := routeTo(root)
	for _, name := range names[1:] {
		record, ok := innermost(r.typ).(interface{ FieldByName(string) *cc.Field })
		if !ok || record.FieldByName(name) == nil {
			return route{}, false
		}
		r = r.member(name, record.FieldByName(name).Type(), elementOf(r.typ) != nil)
	}
	return r, true
}

// bindInputs binds those inputs of the regions that their text does not show as variables.
func (b *binder) bindInputs() {
	isPath := regexp.MustCompile(`^[^-+(\[ ]+((->|\.)[^-+(\[ ]+)*$`)
	distance := regexp.MustCompile(`^\(\(__INTPTR_TYPE__\)(\S+) - \(__INTPTR_TYPE__\)(\S+)\) / \d+$`)
	for _, v := range b.inputs {
		ends := distance.FindStringSubmatch(v.Source)
		switch {
		case loops.PortOf(b.ports, v) != nil:
		case ends != nil:
			p := b.newPort(v.Source, v.Type)
			p.Label = ends[1] + "-" + ends[2]
			b.setup = append(b.setup, fmt.Sprintf("%s = (void *)(%s + *(__INT64_TYPE__ *)%s);", ends[1], ends[2], b.address(p)))
		case strings.HasSuffix(v.Source, "!= (void *)0)"):
			p := b.newPort(v.Source, v.Type)
			p.Value, p.Sealed = loops.Int(v.Type, 1), true
		case isPath.MatchString(v.Source):
			if r, found := b.routeNamed(v.Source); found && b.ast.Macros[v.Source] == nil {
				b.bind(r)
			} else if v.Rank == 0 && v.Type.IsInteger() && isIdentifier(v.Source) {
				b.bindMacro(v)
			}
		}
	}
}

func (b *binder) bindMacro(v *loops.Var) {
	p := b.newPort(v.Source, v.Type)
	if p.Hint = v.Hint; !b.Varies(v.Source, v.Hint) {
		p.Value, p.Sealed = loops.Int(v.Type, v.Hint), true
		return
	}
	// The pin that the name is a constant is about other builds; the kernel takes any value.
	typ := "polyloop_type_" + v.Name
	b.before = append([]string{fmt.Sprintf("typedef __typeof__(%s) %s;", v.Source, typ)}, b.before...)
	b.before = append(b.before, "#undef "+v.Source, "#define __builtin_constant_p(x) 1")
	b.pass(typ+" "+v.Source, fmt.Sprintf("*(%s *)%s", typ, b.address(p)))
}
