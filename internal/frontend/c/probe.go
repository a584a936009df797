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

// A probe finds elements that a region is sure to touch, so that they may be read before it.
// It follows the first iteration of each loop, and notes the conditions under which that one runs. In
//
//	for (i = 1; i < n; i++) s += a[i - 1];
//
// it finds a[1 - 1], if 1 < n.
type probe struct {
	*translator
	stores  map[*loops.Var]int
	values  map[*loops.Var]*loops.Expr // of the counters and temporaries
	entered []string                   // the conditions, as C
}

func (t *translator) newProbe(body []loops.Stmt) probe {
	return probe{translator: t, stores: loops.CountStores(body), values: map[*loops.Var]*loops.Expr{}}
}

// visit calls found for each such element in body, which found may rewrite.
func (p probe) visit(body []loops.Stmt, found func(p probe, element *loops.Expr)) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			p.visitElements(s.Target, found)
			p.visitElements(s.Value, found)
		case *loops.Declare:
			if s.Value != nil {
				p.visitElements(s.Value, found)
				if _, ok := p.spell(p.now(s.Value), true); ok && p.stores[s.Var] == 1 {
					p.values[s.Var] = p.now(s.Value)
				}
			}
		case *loops.If:
			p.visitElements(s.Cond, found)
		case *loops.For:
			p.visitElements(s.Init, found)
			p.visitElements(s.Cond, found)
			p.visitLoop(s, found)
		}
	}
}

func (p probe) visitLoop(loop *loops.For, found func(probe, *loops.Expr)) {
	p.values = maps.Clone(p.values)
	if v := loop.Counter; p.stores[v] == 1 && !v.Shared { // the first iteration finds it as it was before the region
		p.values[v] = cmp.Or(p.firstValue(v), loops.Ref(&loops.Var{Type: v.Type, Source: v.Source}))
	}
	p.values[loop.Counter] = p.now(loop.Init)
	cond := p.now(loop.Cond)
	test, ok := p.spell(cond, true)
	holds, known := decide(cond)
	if !ok || known && !holds {
		return
	}
	if !known {
		p.entered = append(slices.Clip(p.entered), test)
	}
	p.visit(loop.Body, found)
}

func (p probe) visitElements(e *loops.Expr, found func(probe, *loops.Expr)) {
	operands := e.Args
	if e.Op == loops.And || e.Op == loops.Or || e.Op == loops.Select {
		operands = operands[:1]
	}
	for _, operand := range operands {
		p.visitElements(operand, found)
	}
	if e.Op == loops.Load && e.Var.Rank > 0 {
		found(p, e)
	}
}

// now returns e in the iteration that is followed.
func (p probe) now(e *loops.Expr) *loops.Expr {
	return e.Rewrite(func(e *loops.Expr) *loops.Expr { return p.values[e.Var] })
}

func (p probe) pinEntered() {
	for _, test := range p.entered {
		p.pin("%s", test)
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
func (p probe) spell(e *loops.Expr, shared bool) (string, bool) {
	var operands []string
	for _, arg := range e.Args {
		operand, ok := p.spell(arg, shared)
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
	case e.Op == loops.Load && e.Var.Rank == 0 && e.Var.Source != "" && p.stores[e.Var] == 0 && (shared || !e.Var.Shared):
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
