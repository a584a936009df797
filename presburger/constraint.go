package presburger

// A Constraint is Expr >= 0, or Expr = 0 if Equality is set.
type Constraint struct {
	Expr     Expr
	Equality bool
}

// EQ returns the constraint a = b.
func EQ(a, b Expr) Constraint { return Constraint{a.Sub(b), true} }

// GE returns the constraint a >= b.
func GE(a, b Expr) Constraint { return Constraint{Expr: a.Sub(b)} }

// GT returns the constraint a > b.
func GT(a, b Expr) Constraint { return GE(a, b.Plus(1)) }

// LE returns the constraint a <= b.
func LE(a, b Expr) Constraint { return GE(b, a) }

// LT returns the constraint a < b.
func LT(a, b Expr) Constraint { return GT(b, a) }

// Substitute replaces variables by expressions, all at once.
func (c Constraint) Substitute(values map[string]Expr) Constraint {
	return Constraint{c.Expr.Substitute(values), c.Equality}
}

// never returns the constraint that no point satisfies.
func never() Constraint { return Constraint{Expr: Const(-1)} }

// negations returns disjoint constraints whose union is the complement of c.
func (c Constraint) negations() []Constraint {
	if c.Equality {
		return []Constraint{LT(c.Expr, Expr{}), GT(c.Expr, Expr{})}
	}
	return []Constraint{LT(c.Expr, Expr{})}
}

// tighten divides c by the gcd of its coefficients, so 2i - 3 >= 0 becomes i - 2 >= 0,
// and gives an equality a positive first coefficient. A false constraint comes out
// as a negative constant.
func (c Constraint) tighten() Constraint {
	e, gcd := c.Expr, c.Expr.content()
	switch {
	case gcd == 0 && c.Equality && e.constant != 0, gcd > 1 && c.Equality && e.constant%gcd != 0:
		return never()
	case gcd > 1:
		e = e.FloorDiv(gcd)
	}
	if c.Equality && gcd != 0 && e.terms[0].Coefficient < 0 {
		e = e.Neg()
	}
	return Constraint{e, c.Equality}
}

// followsFrom reports whether d is parallel to c and at least as strong.
func (c Constraint) followsFrom(d Constraint) bool {
	switch {
	case c.Equality:
		return d.Equality && c.Expr.Equal(d.Expr)
	case c.Expr.hasTerms(1, d.Expr):
		return c.Expr.constant >= d.Expr.constant
	}
	return d.Equality && c.Expr.hasTerms(-1, d.Expr) && c.Expr.constant >= -d.Expr.constant
}

// opposes reports whether the expressions of c and d add up to zero.
func (c Constraint) opposes(d Constraint) bool {
	return c.Expr.constant == -d.Expr.constant && c.Expr.hasTerms(-1, d.Expr)
}
