package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An element that a region does not change, such as start[i] or column[k] in
//
//	for (j = start[i]; j < start[i+1]; j++) y[j] += x[column[k]][j];
//
// is as good as a variable in a bound or a subscript. It becomes a Shared scalar, so the overlap
// check covers it. A kernel reads it beforehand, so a scout must show that the source reads it too.

// hoistInvariants turns the invariant elements in the bounds and subscripts of body into inputs.
func (t *translator) hoistInvariants(body []loops.Stmt) {
	wanted := indexElements(body)
	if len(wanted) == 0 {
		return
	}
	t.newScout(body).visit(body, func(s scout, element *loops.Expr) {
		if !slices.ContainsFunc(wanted, element.Same) {
			return
		}
		source, ok := s.spellElement(element)
		if !ok {
			return
		}
		v := t.input(source, func() *loops.Var {
			s.pinEntered()
			return &loops.Var{Name: element.Var.Name + "_at", Type: element.Type, Pos: element.Pos, Shared: true, LiveOut: true,
				Element: s.now(element)}
		})
		loops.ReplaceIn(body, element, loops.Ref(v))
	})
}

// spellElement returns the text of an element whose place and value the region does not assign.
func (s scout) spellElement(element *loops.Expr) (string, bool) {
	i := slices.IndexFunc(s.outside, func(v outsider) bool { return v.Var == element.Var })
	if i < 0 || s.stores[element.Var] > 0 || element.Var.Rows != nil {
		return "", false
	}
	text, typ := element.Var.Source, s.outside[i].path.typ
	for _, subscript := range element.Args {
		spelt, ok := s.spell(subscript, false)
		if typ = elementOf(typ); !ok || typ.Kind() == cc.Struct {
			return "", false
		}
		text += "[" + spelt + "]"
	}
	return text, true
}

// indexElements returns the integer elements that body uses in loop headers and subscripts,
// or to initialise a variable that it uses there.
func indexElements(body []loops.Stmt) []*loops.Expr {
	var elements []*loops.Expr
	indices := map[*loops.Var]bool{}
	collect := func(roots ...*loops.Expr) {
		for _, root := range roots {
			root.Walk(func(e *loops.Expr) bool {
				indices[e.Var] = true
				if e.Op == loops.Load && e.Var.Rank > 0 && e.Type.IsInteger() {
					elements = append(elements, e)
				}
				return e.Op != loops.Load
			})
		}
	}
	loops.WalkExprs(body, func(e *loops.Expr) {
		if e.Op == loops.Load {
			collect(e.Args...)
		}
	})
	var declarations []*loops.Declare
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.For:
			collect(s.Init, s.Cond)
		case *loops.Declare:
			declarations = append(declarations, s)
		}
	})
	for _, d := range slices.Backward(declarations) {
		if indices[d.Var] && d.Value != nil {
			collect(d.Value)
		}
	}
	return elements
}
