package codegen

import (
	"fmt"

	"polyloop/internal/index"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Scan returns plain loops that visit the instances of a nest in its order. No statement is
// lowered: each becomes an Assign without a Target, whose Value calls the leaf's name on the
// subscripts of its Write. It fails if a loop would have no end.
func Scan(nest schedule.Nest) ([]loops.Stmt, error) {
	g := &generator{Lowerer: &lower.Lowerer{Scope: index.Scope{}},
		placed: map[*schedule.Leaf]*schedule.Placed{}, shadows: map[*schedule.Leaf][]presburger.Set{}}
	for _, leaf := range nest.Leaves {
		for _, name := range append(leaf.Domain.Params(), subscriptNames(leaf)...) {
			g.Scope[name] = &loops.Var{Name: name, Type: loops.Index}
		}
		g.place(leaf)
	}
	return g.scan(nest, context{known: presburger.Where()})
}

func subscriptNames(leaf *schedule.Leaf) []string {
	var names []string
	for _, subscript := range leaf.Write.Subscripts {
		names = append(names, subscript.Vars()...)
	}
	return names
}

func (g *generator) scan(nest schedule.Nest, ctx context) ([]loops.Stmt, error) {
	var code []loops.Stmt
	for _, child := range nest.Children() {
		if child.Loop() == nil {
			leaf := g.placed[child.Leaves[0]]
			code = append(code, g.when(leaf.Domain.Gist(ctx.known), g.call(leaf), nil)...)
			continue
		}
		h := g.header(child, ctx)
		if len(h.lower) == 0 || len(h.upper) == 0 {
			return nil, fmt.Errorf("the loop %s around %s has no bound", child.Loop().Name, child.Leaves[0].Name)
		}
		body, err := g.scan(child.Body(), h.inside)
		if err != nil {
			return nil, err
		}
		code = append(code, g.wrap(h, body)...)
	}
	return code, nil
}

func (g *generator) call(leaf *schedule.Placed) []loops.Stmt {
	call := &loops.Expr{Op: loops.Call, Func: leaf.Leaf.Name}
	for _, subscript := range leaf.Write.Subscripts {
		call.Args = append(call.Args, g.Scope.Expr(subscript))
	}
	return []loops.Stmt{&loops.Assign{Value: call}}
}
