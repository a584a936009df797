package c

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"polyloop/internal/loops"
)

// maxSpelling bounds the text of an expression, which each temporary in it could double.
const maxSpelling = 1000

// A scout finds elements that a region is sure to touch, so that they may be read before it.
// It follows the first iteration of each loop, and notes the conditions under which that one runs. In
//
//	for (i = 1; i < n; i++) s += a[i - 1];
//
// it finds a[1 - 1], if 1 < n.
type scout struct {
	*translator
	stores  map[*loops.Var]int
	values  map[*loops.Var]*loops.Expr // of the counters and temporaries
	entered []string                   // the conditions, as C
}

func (t *translator) newScout(body []loops.Stmt) scout {
	return scout{translator: t, stores: loops.CountStores(body), values: map[*loops.Var]*loops.Expr{}}
}

// visit calls found for each such element in body, which found may rewrite.
func (s scout) visit(body []loops.Stmt, found func(s scout, element *loops.Expr)) {
	for _, stmt := range body {
		switch stmt := stmt.(type) {
		case *loops.Assign:
			s.visitElements(stmt.Target, found)
			s.visitElements(stmt.Value, found)
		case *loops.Declare:
			if stmt.Value != nil {
				s.visitElements(stmt.Value, found)
				if _, ok := s.spell(s.now(stmt.Value), true); ok && s.stores[stmt.Var] == 1 {
					s.values[stmt.Var] = s.now(stmt.Value)
				}
			}
		case *loops.If:
			s.visitElements(stmt.Cond, found)
		case *loops.For:
			s.visitElements(stmt.Init, found)
			s.visitElements(stmt.Cond, found)
			if !slices.Contains(s.strides, stmt) { // whose condition divides by a step that may be 0
				s.visitLoop(stmt, found)
			}
		}
	}
}

func (s scout) visitLoop(loop *loops.For, found func(scout, *loops.Expr)) {
	s.values = maps.Clone(s.values)
	if v := loop.Counter; s.stores[v] == 1 && !v.Shared { // the first iteration finds it as it was before the region
		s.values[v] = cmp.Or(s.firstValue(v), loops.Ref(&loops.Var{Type: v.Type, Source: v.Source}))
	}
	s.values[loop.Counter] = s.now(loop.Init)
	cond := s.now(loop.Cond)
	test, ok := s.spell(cond, true)
	holds, known := decide(cond)
	if !ok || known && !holds {
		return
	}
	if !known {
		s.entered = append(slices.Clip(s.entered), test)
	}
	s.visit(loop.Body, found)
}

func (s scout) visitElements(e *loops.Expr, found func(scout, *loops.Expr)) {
	operands := e.Args
	if e.Op == loops.And || e.Op == loops.Or || e.Op == loops.Select {
		operands = operands[:1]
	}
	for _, operand := range operands {
		s.visitElements(operand, found)
	}
	if e.Op == loops.Load && e.Var.Rank > 0 {
		found(s, e)
	}
}

// now returns e in the iteration that is followed.
func (s scout) now(e *loops.Expr) *loops.Expr {
	return e.Rewrite(func(e *loops.Expr) *loops.Expr { return s.values[e.Var] })
}

func (s scout) pinEntered() {
	for _, test := range s.entered {
		s.pin("%s", test)
	}
}

// decide returns the result of comparing two constants, or an expression with itself.
func decide(test *loops.Expr) (holds, known bool) {
	if !test.Op.IsComparison() {
		return false, false
	}
	x, xKnown := evaluate(test.Args[0])
	y, yKnown := evaluate(test.Args[1])
	constant := xKnown && yKnown && (test.Args[0].Type.IsSigned() || x >= 0 && y >= 0)
	holds = map[loops.Op]bool{loops.Less: x < y, loops.LessEqual: x <= y, loops.Greater: x > y,
		loops.GreaterEqual: x >= y, loops.Equal: x == y, loops.NotEqual: x != y}[test.Op]
	return holds, constant || test.Args[0].Same(test.Args[1])
}

// spell returns an integer expression or a condition as C, if it has one value all through
// the region. Unless shared is set, it may not depend on what a pointer can reach.
func (s scout) spell(e *loops.Expr, shared bool) (string, bool) {
	var operands []string
	for _, arg := range e.Args {
		operand, ok := s.spell(arg, shared)
		if !ok {
			return "", false
		}
		operands = append(operands, operand)
	}
	var text string
	cast := "(__" + strings.ToUpper(e.Type.String()) + "_TYPE__)"
	symbols := []string{"+", "-", "*", "/", "%", "<<", ">>", "&", "<", "<=", ">", ">=", "==", "!=", "&&", "||"}
	switch i := slices.IndexFunc(symbols, func(symbol string) bool { return binaryOp(symbol) == e.Op }); {
	case e.Type.IsFloat(), e.Op == loops.Const && e.Type == loops.Bool:
		return "", false
	case e.Op == loops.Const && e.Type == loops.Int32:
		text = literalText(e)
	case e.Op == loops.Const:
		text = cast + literalText(e)
	case e.Op == loops.Convert:
		text = cast + operands[0]
	case e.Op == loops.Load && e.Var.Rank == 0 && e.Var.Source != "" && s.stores[e.Var] == 0 && (shared || !e.Var.Shared):
		text = "(" + e.Var.Source + ")"
	case e.Op == loops.Neg:
		text = "-(" + operands[0] + ")"
	case e.Op == loops.Select:
		text = fmt.Sprintf("(%s ? %s : %s)", operands[0], operands[1], operands[2])
	case i >= 0:
		text = fmt.Sprintf("(%s %s %s)", operands[0], symbols[i], operands[1])
	}
	return text, text != "" && len(text) <= maxSpelling
}
