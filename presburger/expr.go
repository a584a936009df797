package presburger

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"polyloop/presburger/internal/exact"
)

// An Expr is a quasi-affine expression over named integer variables: a constant
// plus multiples of variables and of floor divisions, such as 2i - floor((j + 1)/4) + 3.
// It is immutable and kept in a normal form. The zero value is 0.
type Expr struct {
	terms    []Term // sorted by compareAtoms, no zero coefficient
	constant int64
}

// A Term is a multiple of either the variable Name or the floor division Div.
type Term struct {
	Coefficient int64
	Name        string
	Div         *Div
}

// A Div is floor(Numerator / Denominator), with Denominator > 1.
type Div struct {
	Numerator   Expr
	Denominator int64
}

// Var returns the expression that is just the named variable.
func Var(name string) Expr { return Expr{terms: []Term{{Coefficient: 1, Name: name}}} }

// Const returns the constant expression c.
func Const(c int64) Expr { return Expr{constant: c} }

// Atom returns the term's variable or division without its coefficient.
func (t Term) Atom() Expr {
	t.Coefficient = 1
	return Expr{terms: []Term{t}}
}

// Terms returns the non-constant terms, variables first. The caller must not modify them.
func (e Expr) Terms() []Term { return e.terms }

// Constant returns the constant term.
func (e Expr) Constant() int64 { return e.constant }

// IsConstant reports whether e has no other term than its constant.
func (e Expr) IsConstant() bool { return len(e.terms) == 0 }

// IsAffine reports whether e is free of divisions.
func (e Expr) IsAffine() bool { return len(e.terms) == 0 || e.terms[len(e.terms)-1].Div == nil }

// Coefficient returns the multiple of the named variable outside any division.
func (e Expr) Coefficient(name string) int64 {
	for _, t := range e.terms {
		if t.Div == nil && t.Name == name {
			return t.Coefficient
		}
	}
	return 0
}

// Uses reports whether any of the named variables occurs in e, inside a division or not.
func (e Expr) Uses(names ...string) bool {
	for _, t := range e.terms {
		if t.Div == nil && slices.Contains(names, t.Name) || t.Div != nil && t.Div.Numerator.Uses(names...) {
			return true
		}
	}
	return false
}

// Vars returns the sorted names of the variables that occur in e.
func (e Expr) Vars() []string {
	names := e.appendVars(nil)
	slices.Sort(names)
	return names
}

// appendVars appends the names in e that are not yet among names.
func (e Expr) appendVars(names []string) []string {
	for _, t := range e.terms {
		if t.Div != nil {
			names = t.Div.Numerator.appendVars(names)
		} else if !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}

// content returns the gcd of the coefficients, or 0 if e is constant.
func (e Expr) content() int64 {
	var gcd int64
	for i := 0; i < len(e.terms) && gcd != 1; i++ {
		gcd = GCD(e.terms[i].Coefficient, gcd)
	}
	return gcd
}

// Add returns e + f.
func (e Expr) Add(f Expr) Expr { return e.addMultiple(1, f) }

// addMultiple returns e + c*f, for c other than 0.
func (e Expr) addMultiple(c int64, f Expr) Expr {
	a := e.terms
	switch {
	case len(a) == 0:
		return f.Scale(c).Plus(e.constant)
	case len(f.terms) == 0:
		return e.Plus(checkedMul(c, f.constant))
	}
	sum := Expr{terms: make([]Term, 0, len(a)+len(f.terms)), constant: checkedAdd(e.constant, checkedMul(c, f.constant))}
	for _, t := range f.terms {
		t.Coefficient = checkedMul(c, t.Coefficient)
		for len(a) > 0 {
			order := compareAtoms(a[0], t)
			if order < 0 {
				sum.terms, a = append(sum.terms, a[0]), a[1:]
				continue
			}
			if order == 0 {
				t.Coefficient, a = checkedAdd(a[0].Coefficient, t.Coefficient), a[1:]
			}
			break
		}
		if t.Coefficient != 0 {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = append(sum.terms, a...)
	return sum
}

// Sub returns e - f.
func (e Expr) Sub(f Expr) Expr { return e.addMultiple(-1, f) }

// Neg returns -e.
func (e Expr) Neg() Expr { return e.Scale(-1) }

// Plus returns e + c.
func (e Expr) Plus(c int64) Expr { return Expr{e.terms, checkedAdd(e.constant, c)} }

// Scale returns c * e.
func (e Expr) Scale(c int64) Expr {
	switch c {
	case 0:
		return Expr{}
	case 1:
		return e
	}
	scaled := Expr{slices.Clone(e.terms), checkedMul(e.constant, c)}
	for i, t := range e.terms {
		scaled.terms[i].Coefficient = checkedMul(t.Coefficient, c)
	}
	return scaled
}

// FloorDiv returns floor(e / d) for d > 0. Whole multiples of d move out of the
// division, so floor((4i + 2j + 9)/4) becomes i + floor(j/2) + 2.
func (e Expr) FloorDiv(d int64) Expr {
	if d <= 0 {
		panic(fmt.Sprintf("presburger: division by %d", d))
	}
	var whole, rest Expr
	whole.constant, rest.constant = e.constant/d, e.constant%d
	if rest.constant < 0 {
		whole.constant, rest.constant = whole.constant-1, rest.constant+d
	}
	common := d
	for _, t := range e.terms {
		if t.Coefficient%d == 0 {
			t.Coefficient /= d
			whole.terms = append(whole.terms, t)
		} else {
			rest.terms = append(rest.terms, t)
			common = GCD(common, t.Coefficient)
		}
	}
	if rest.IsConstant() {
		return whole
	}
	for i := range rest.terms {
		rest.terms[i].Coefficient /= common
	}
	rest.constant /= common
	return whole.Add(Term{Div: &Div{rest, d / common}}.Atom())
}

// CeilDiv returns ceil(e / d) for d > 0.
func (e Expr) CeilDiv(d int64) Expr { return e.Plus(d - 1).FloorDiv(d) }

// Mod returns e mod d, which lies in [0, d), for d > 0.
func (e Expr) Mod(d int64) Expr { return e.Sub(e.FloorDiv(d).Scale(d)) }

// Substitute replaces variables by expressions, all at once.
func (e Expr) Substitute(values map[string]Expr) Expr {
	if !e.usesKey(values) {
		return e
	}
	return e.mapAtoms(func(t Term) Expr {
		if t.Div != nil {
			return t.Div.Numerator.Substitute(values).FloorDiv(t.Div.Denominator)
		}
		if value, found := values[t.Name]; found {
			return value
		}
		return t.Atom()
	})
}

func (e Expr) usesKey(values map[string]Expr) bool {
	return slices.ContainsFunc(e.terms, func(t Term) bool {
		if t.Div != nil {
			return t.Div.Numerator.usesKey(values)
		}
		_, found := values[t.Name]
		return found
	})
}

// mapAtoms replaces the variable or division of each term.
func (e Expr) mapAtoms(replace func(Term) Expr) Expr {
	result := Const(e.constant)
	for _, t := range e.terms {
		result = result.addMultiple(t.Coefficient, replace(t))
	}
	return result
}

// Eval returns the value of e at a point. Variables that the point lacks count as 0.
func (e Expr) Eval(point map[string]int64) int64 {
	sum := e.constant
	for _, t := range e.terms {
		value := point[t.Name]
		if t.Div != nil {
			value = Const(t.Div.Numerator.Eval(point)).FloorDiv(t.Div.Denominator).constant
		}
		sum = checkedAdd(sum, checkedMul(t.Coefficient, value))
	}
	return sum
}

// Equal reports whether e and f have the same normal form.
func (e Expr) Equal(f Expr) bool { return e.constant == f.constant && e.hasTerms(1, f) }

// hasTerms reports whether e and sign*f differ by a constant at most.
func (e Expr) hasTerms(sign int64, f Expr) bool {
	if len(e.terms) != len(f.terms) {
		return false
	}
	for i, t := range e.terms {
		if u := &f.terms[i]; t.Coefficient != sign*u.Coefficient || t.Name != u.Name || !t.Div.equal(u.Div) {
			return false
		}
	}
	return true
}

// Compare orders expressions by their normal form, for sorting.
func (e Expr) Compare(f Expr) int {
	return cmp.Or(slices.CompareFunc(e.terms, f.terms, func(a, b Term) int {
		return cmp.Or(compareAtoms(a, b), cmp.Compare(a.Coefficient, b.Coefficient))
	}), cmp.Compare(e.constant, f.constant))
}

func compareAtoms(a, b Term) int {
	switch {
	case a.Div == nil && b.Div == nil:
		return strings.Compare(a.Name, b.Name)
	case a.Div == b.Div:
		return 0
	case a.Div == nil:
		return -1
	case b.Div == nil:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Div.Denominator, b.Div.Denominator), a.Div.Numerator.Compare(b.Div.Numerator))
}

// GCD returns the non-negative greatest common divisor of a and b.
func GCD(a, b int64) int64 { return exact.GCD(a, b) }

func checkedAdd(a, b int64) int64 {
	sum := a + b
	if (a^sum)&(b^sum) < 0 || sum == math.MinInt64 {
		panic(overflow())
	}
	return sum
}

func checkedMul(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high != 0 || low > math.MaxInt64 {
		panic(overflow())
	}
	return a * b
}
