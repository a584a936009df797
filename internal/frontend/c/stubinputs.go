package c

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// paths returns those that the code under test uses, in order.
func (b *binder) paths() []path {
	var uses []cc.ExpressionNode
	walk(b.fn.CompoundStatement, func(n cc.Node) bool {
		e, ok := n.(cc.ExpressionNode)
		if ok {
			_, ok = writtenPath(e)
		}
		if ok && b.inside.holds(b.fn.span(e).first) {
			uses = append(uses, e)
		}
		return !ok
	})
	slices.SortFunc(uses, func(x, y cc.ExpressionNode) int { return b.fn.span(x).first - b.fn.span(y).first })
	var paths []path
	for _, e := range uses {
		r, _ := writtenPath(e)
		paths = append(paths, r)
	}
	return paths
}

// bindInputs binds those inputs of the regions that their text does not show as variables.
func (b *binder) bindInputs() {
	for _, v := range b.inputs {
		switch from := v.origin; {
		case loops.PortOf(b.ports, v.Var) != nil:
		case from.distance[0] != "":
			p := b.newPort(v.Source, v.Type)
			p.Label = from.distance[0] + "-" + from.distance[1]
			b.setup = append(b.setup, fmt.Sprintf("%s = (void *)(%s + *(__INT64_TYPE__ *)%s);", from.distance[0], from.distance[1], b.address(p)))
		case from.nullTest:
			p := b.newPort(v.Source, v.Type)
			p.Value, p.Sealed = loops.Int(v.Type, 1), true
		case from.macro && v.Type.IsInteger():
			b.bindMacro(v.Var)
		case from.path != nil && !b.isOwn(from.path.root): // only a function that the code calls may name it
			b.bind(*from.path)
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
