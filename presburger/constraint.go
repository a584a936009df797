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
