package model

import (
	"fmt"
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
			fmt.Fprintf(&text, "let %s = %s\n", p.Name, new(Statement).format(p.Value))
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
		text += "if (" + s.format(s.Guard) + ") "
	}
	text += s.Write.String() + " = " + s.format(s.Value)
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

// format writes e with the statement's names for its reads and counters. Conversions that
// make an index into the integer type of the source are left out.
func (s *Statement) format(e *loops.Expr) string {
	return e.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Op == loops.Convert && e.Type.IsInteger() && isIndexLeaf(e.Args[0]) {
			e = e.Args[0]
		}
		switch e.Op {
		case loops.Operand:
			return loops.Ref(&loops.Var{Name: s.Reads[e.Int].String()})
		case loops.Counter:
			return loops.Ref(&loops.Var{Name: s.Loops[e.Int].Counter})
		case loops.Load:
			return e
		}
		return nil
	}).String()
}

func isIndexLeaf(e *loops.Expr) bool {
	return e.Type == loops.Index && (e.Op == loops.Counter || e.Op == loops.Load)
}
