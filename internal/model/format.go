package model

import (
	"fmt"
	"strconv"
	"strings"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// String returns the region's arrays, assumptions and statements, one to a line.
// It leaves out the ranges of the parameters.
func (r *Region) String() string {
	var text strings.Builder
	for _, p := range r.Params {
		if p.Value != nil {
			fmt.Fprintf(&text, "let %s = %s\n", p.Name, new(Statement).format(p.Value, 0))
		}
	}
	for _, a := range r.Arrays {
		if a.Rank > 1 {
			fmt.Fprintf(&text, "array %s[]%s\n", a.Name, bracketed(a.Extents))
		}
	}
	if assumed := r.AssumedInRange(); len(assumed.Params()) > 0 {
		fmt.Fprintf(&text, "assume %s\n", assumed.Condition())
	}
	for _, s := range r.Statements {
		fmt.Fprintln(&text, s)
	}
	return text.String()
}

// AssumedInRange returns what Assumed says beyond the Range of each parameter.
func (r *Region) AssumedInRange() presburger.Set {
	inRange := presburger.Where()
	for _, p := range r.Params {
		inRange = inRange.And(p.Range...)
	}
	return r.Assumed.Gist(inRange)
}

// String returns the statement as in "S0[i, j]: A[i][j] = B[j]? * 2 for 0 <= j < i < n".
func (s *Statement) String() string {
	text := fmt.Sprintf("%s[%s]: ", s.Name, strings.Join(s.Counters(), ", "))
	if s.Guard != nil {
		text += "if (" + s.format(s.Guard, 0) + ") "
	}
	text += s.Write.String() + " = " + s.format(s.Value, 0)
	if len(s.Domain.Params()) > 0 {
		text += " for " + s.Domain.Condition()
	}
	return text
}

// String returns the access as in "A[i][j + 1]", with a question mark if it is conditional.
func (a Access) String() string {
	text := a.Array.Name + bracketed(a.Subscripts)
	if a.Conditional {
		text += "?"
	}
	return text
}

func bracketed[T fmt.Stringer](items []T) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString("[" + item.String() + "]")
	}
	return text.String()
}

const (
	selectPrecedence = 1
	unaryPrecedence  = 12
)

// format writes e in C's notation, in parentheses if it binds less tightly than context.
// Conversions that make an index into the integer type of the source are left out.
func (s *Statement) format(e *loops.Expr, context int) string {
	var text string
	symbol, precedence := operator(e.Op)
	switch {
	case e.Op == loops.Convert && e.Type.IsInteger() && isIndexLeaf(e.Args[0]):
		return s.format(e.Args[0], context)
	case precedence == 0:
		return s.formatPrimary(e)
	case precedence == selectPrecedence:
		text = s.format(e.Args[0], precedence+1) + " ? " + s.format(e.Args[1], precedence+1) + " : " + s.format(e.Args[2], precedence)
	case precedence == unaryPrecedence:
		text = symbol + s.format(e.Args[0], precedence+1)
	default:
		text = s.format(e.Args[0], precedence) + " " + symbol + " " + s.format(e.Args[1], precedence+1)
	}
	if precedence < context {
		return "(" + text + ")"
	}
	return text
}

func isIndexLeaf(e *loops.Expr) bool {
	return e.Type == loops.Index && (e.Op == loops.Counter || e.Op == loops.Load)
}

func (s *Statement) formatPrimary(e *loops.Expr) string {
	switch e.Op {
	case loops.Const:
		return formatConstant(e)
	case loops.Load:
		return e.Var.Name
	case loops.Operand:
		return s.Reads[e.Int].String()
	case loops.Counter:
		return s.Loops[e.Int].Counter
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = s.format(arg, 0)
	}
	return functionName(e) + "(" + strings.Join(args, ", ") + ")"
}

func formatConstant(e *loops.Expr) string {
	switch {
	case e.Type.IsFloat():
		return strconv.FormatFloat(e.Float, 'g', -1, 8*e.Type.Size())
	case e.Type == loops.Uint64:
		return strconv.FormatUint(uint64(e.Int), 10)
	}
	return strconv.FormatInt(e.Int, 10)
}

func functionName(e *loops.Expr) string {
	switch e.Op {
	case loops.Convert:
		return e.Type.String()
	case loops.Min:
		return "min"
	case loops.Max:
		return "max"
	case loops.FloorDiv:
		return "floordiv"
	}
	return e.Func
}

// operator returns C's symbol for op and its precedence, or 0 if op is written otherwise.
func operator(op loops.Op) (symbol string, precedence int) {
	byPrecedence := []map[loops.Op]string{
		selectPrecedence: {loops.Select: "?"},
		{loops.Or: "||"},
		{loops.And: "&&"},
		{loops.BitOr: "|"},
		{loops.BitXor: "^"},
		{loops.BitAnd: "&"},
		{loops.Equal: "==", loops.NotEqual: "!="},
		{loops.Less: "<", loops.LessEqual: "<=", loops.Greater: ">", loops.GreaterEqual: ">="},
		{loops.Shl: "<<", loops.Shr: ">>"},
		{loops.Add: "+", loops.Sub: "-"},
		{loops.Mul: "*", loops.Div: "/", loops.Rem: "%"},
		unaryPrecedence: {loops.Neg: "-", loops.Complement: "~", loops.Not: "!"},
	}
	for precedence, symbols := range byPrecedence {
		if symbol, found := symbols[op]; found {
			return symbol, precedence
		}
	}
	return "", 0
}
