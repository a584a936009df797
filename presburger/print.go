package presburger

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// String returns s in isl's notation, as [ParseSet] reads it.
func (s Set) String() string { return braces(s.Params(), s.elements()) }

// Condition returns the formula of s, as [ParseCondition] reads it.
func (s Set) Condition() string { return formatUnion(s.normalized(), s.tuple.dims()) }

// String returns c in isl's notation.
func (c Constraint) String() string { return formatConjunction(conjunction{c}, nil) }

// String returns e in isl's notation.
func (e Expr) String() string {
	var text strings.Builder
	write := func(coefficient int64, atom string) {
		digits, negative := strings.CutPrefix(strconv.FormatInt(coefficient, 10), "-")
		switch {
		case negative && text.Len() > 0:
			text.WriteString(" - ")
		case negative:
			text.WriteString("-")
		case text.Len() > 0:
			text.WriteString(" + ")
		}
		switch {
		case atom == "":
			text.WriteString(digits)
		case digits == "1":
			text.WriteString(atom)
		default:
			text.WriteString(digits + "*" + atom)
		}
	}
	for _, t := range e.terms {
		if t.Div != nil {
			write(t.Coefficient, t.Div.format())
		} else {
			write(t.Coefficient, spell(t.Name))
		}
	}
	if e.constant != 0 || e.IsConstant() {
		write(e.constant, "")
	}
	return text.String()
}

// format puts the numerator in parentheses only if it is a sum or a product.
func (d *Div) format() string {
	numerator := d.Numerator.String()
	if len(d.Numerator.terms) != 1 || d.Numerator.constant != 0 || d.Numerator.magnitude() != 1 {
		numerator = "(" + numerator + ")"
	}
	return "floor(" + numerator + "/" + strconv.FormatInt(d.Denominator, 10) + ")"
}

// normalized returns the disjuncts of s after what needs no solving.
func (s Set) normalized() []conjunction {
	sv := takeSolver()
	defer sv.release()
	return s.transform(sv.normalize).disjuncts
}

func (s Set) elements() []string {
	if s.tuple == nil {
		return formatElements(s.normalized())
	}
	return formatElements(s.normalized(), *s.tuple)
}

func braces(params, elements []string) string {
	text := "{ " + strings.Join(elements, "; ") + " }"
	if len(elements) == 0 {
		text = "{ }"
	}
	if len(params) > 0 {
		return "[" + strings.Join(mapSlice(params, spell), ", ") + "] -> " + text
	}
	return text
}

// formatElements writes a union over the tuples. Neighbouring disjuncts share an
// element if their tuples read the same.
func formatElements(cs []conjunction, tuples ...Tuple) []string {
	var dims, heads []string
	for _, t := range tuples {
		dims = append(dims, t.Dims...)
	}
	var bodies [][]conjunction
	for _, c := range cs {
		head, rest := formatTuples(c, tuples, dims)
		if len(heads) == 0 || heads[len(heads)-1] != head {
			heads, bodies = append(heads, head), append(bodies, nil)
		}
		bodies[len(bodies)-1] = append(bodies[len(bodies)-1], rest)
	}
	if len(cs) == 0 {
		head, _ := formatTuples(nil, tuples, dims)
		heads, bodies = []string{head}, [][]conjunction{nil}
	}
	for i, head := range heads {
		if condition := formatUnion(bodies[i], dims); condition != "true" || head == "" {
			heads[i] = strings.TrimSpace(head + " : " + condition)
		}
	}
	return heads
}

// formatTuples writes the tuples with an expression for each coordinate that c fixes
// in terms of earlier ones, and returns what is left of c.
func formatTuples(c conjunction, tuples []Tuple, dims []string) (string, conjunction) {
	var parts []string
	for _, t := range tuples {
		coordinates := mapSlice(t.Dims, spell)
		for i, name := range t.Dims {
			dims = dims[1:]
			for _, k := range c {
				if value, ok := k.solveFor(name); ok && !value.Uses(dims...) {
					coordinates[i], c = inline(c, name, value, coordinates[i])
					break
				}
			}
		}
		name := t.Name
		if name != "" {
			name = spell(name)
		}
		parts = append(parts, name+"["+strings.Join(coordinates, ", ")+"]")
	}
	return strings.Join(parts, " -> "), c
}

// inline returns the text of a coordinate that equals value, and c without it.
// If that would overflow it returns the spelling and c as they are.
func inline(c conjunction, name string, value Expr, spelling string) (string, conjunction) {
	var rest conjunction
	if err := Try(func() error {
		rest = c.substitute(map[string]Expr{name: value})
		return nil
	}); err != nil {
		return spelling, c
	}
	if normal := Where(rest...).normalized(); len(normal) > 0 {
		return value.String(), normal[0]
	}
	return value.String(), conjunction{never()}
}

func formatUnion(cs []conjunction, dims []string) string {
	if len(cs) == 0 {
		return "false"
	}
	if slices.ContainsFunc(cs, func(c conjunction) bool { return len(c) == 0 }) {
		return "true"
	}
	return strings.Join(mapSlice(cs, func(c conjunction) string {
		text := formatConjunction(c, dims)
		if len(cs) > 1 && strings.Contains(text, " and ") {
			return "(" + text + ")"
		}
		return text
	}), " or ")
}

// A comparison is a constraint written as a bound on one of its terms.
type comparison struct {
	subject  Expr
	relation string // "=", ">=" or "<="
	limit    Expr
}

// formatConjunction joins a lower and an upper bound on the same term into a chain.
func formatConjunction(c conjunction, dims []string) string {
	var parts []string
	pending := mapSlice(c, func(k Constraint) comparison { return newComparison(k, c, dims) })
	for len(pending) > 0 {
		first := pending[0]
		pending = pending[1:]
		i := slices.IndexFunc(pending, func(other comparison) bool {
			return first.relation != "=" && other.relation != "=" && first.relation != other.relation && first.subject.Equal(other.subject)
		})
		if i < 0 {
			relation, limit := first.strictIfShorter()
			parts = append(parts, fmt.Sprintf("%s %s %v", formatSubject(first.subject), relation, limit))
			continue
		}
		lower, upper := first, pending[i]
		if lower.relation == "<=" {
			lower, upper = upper, lower
		}
		above, low := lower.strictIfShorter()
		below, high := upper.strictIfShorter()
		parts = append(parts, fmt.Sprintf("%v %s %s %s %v", low, strings.ReplaceAll(above, ">", "<"), formatSubject(first.subject), below, high))
		pending = slices.Delete(pending, i, i+1)
	}
	return strings.Join(parts, " and ")
}

// newComparison solves k, one of the constraints of c, for its subject.
func newComparison(k Constraint, c conjunction, dims []string) comparison {
	subject := chooseSubject(k.Expr, c, dims)
	result := comparison{subject, ">=", subject.Sub(k.Expr)}
	_, _, isNegatedRemainder := asRemainder(subject.Neg())
	if isNegatedRemainder || len(subject.terms) == 1 && subject.terms[0].Coefficient < 0 {
		result = comparison{subject.Neg(), "<=", result.limit.Neg()}
	}
	if k.Equality {
		result.relation = "="
	}
	return result
}

// chooseSubject returns the part of e to write on the left: a remainder, else the last
// coordinate, else a variable that c also bounds from the other side, else the first term.
func chooseSubject(e Expr, c conjunction, dims []string) Expr {
	if e.IsConstant() {
		return e
	}
	if last := e.terms[len(e.terms)-1]; last.Div != nil && max(last.Coefficient, -last.Coefficient) == last.Div.Denominator {
		sign := -last.Coefficient / last.Div.Denominator
		if numerator := last.Div.Numerator; numerator.hasTerms(sign, Expr{terms: e.terms[:len(e.terms)-1]}) && e.magnitude() < 1<<62 {
			return numerator.Mod(last.Div.Denominator).Scale(sign)
		}
	}
	rank := func(t Term) int {
		opposed := slices.ContainsFunc(c, func(k Constraint) bool { return k.Expr.Coefficient(t.Name) == -t.Coefficient })
		if i := slices.Index(dims, t.Name); i >= 0 || !opposed {
			return 2 * (i + 1)
		}
		return 1
	}
	return Expr{terms: []Term{slices.MaxFunc(e.terms, func(t, u Term) int { return rank(t) - rank(u) })}}
}

// asRemainder recognises e as numerator mod d.
func asRemainder(e Expr) (numerator Expr, d int64, ok bool) {
	if e.IsAffine() {
		return Expr{}, 0, false
	}
	last := e.terms[len(e.terms)-1]
	numerator, d = last.Div.Numerator, last.Div.Denominator
	return numerator, d, last.Coefficient == -d && numerator.Equal(Expr{e.terms[:len(e.terms)-1], e.constant})
}

func formatSubject(e Expr) string {
	numerator, d, isRemainder := asRemainder(e)
	switch {
	case !isRemainder:
		return e.String()
	case numerator.Equal(numerator.terms[0].Atom()):
		return fmt.Sprintf("%v mod %d", numerator, d)
	}
	return fmt.Sprintf("(%v) mod %d", numerator, d)
}

// strictIfShorter turns <= n - 1 into < n, and >= n + 1 into > n.
func (c comparison) strictIfShorter() (string, Expr) {
	switch {
	case c.relation == "<=" && c.limit.constant == -1:
		return "<", c.limit.Plus(1)
	case c.relation == ">=" && c.limit.constant == 1:
		return ">", c.limit.Plus(-1)
	}
	return c.relation, c.limit
}
