package presburger

import (
	"fmt"
	"slices"
	"strconv"
)

// A value is an expression as the text may have it: a fraction, such as the argument
// of floor, and piecewise, because of min and max.
type value struct {
	cases       []valueCase // disjoint, and together total
	denominator int64
}

type valueCase struct {
	where     conjunction
	numerator Expr
}

func whole(e Expr) value { return value{[]valueCase{{numerator: e}}, 1} }

func (v value) apply(f func(Expr) Expr) value {
	cases := slices.Clone(v.cases)
	for i, c := range cases {
		cases[i].numerator = f(c.numerator)
	}
	return value{cases, v.denominator}
}

func (v value) scale(c int64) value { return v.apply(func(e Expr) Expr { return e.Scale(c) }) }

func (v value) over(d int64) value { return value{v.cases, checkedMul(v.denominator, d)} }

func (v value) floor() value {
	return value{v.apply(func(e Expr) Expr { return e.FloorDiv(v.denominator) }).cases, 1}
}

func (v value) ceil() value {
	return value{v.apply(func(e Expr) Expr { return e.CeilDiv(v.denominator) }).cases, 1}
}

// constant returns the numerator of v if it is a number.
func (v value) constant() (int64, bool) {
	e := v.cases[0].numerator
	return e.constant, len(v.cases) == 1 && e.IsConstant()
}

// combine brings a and b to one denominator and applies f to each pair of their cases.
func (p *parser) combine(a, b value, f func(x, y Expr) []valueCase) value {
	gcd := GCD(a.denominator, b.denominator)
	result := value{denominator: checkedMul(a.denominator/gcd, b.denominator)}
	for _, x := range a.scale(b.denominator / gcd).cases {
		for _, y := range b.scale(a.denominator / gcd).cases {
			for _, c := range f(x.numerator, y.numerator) {
				p.checkSize(c.numerator)
				if c.where = slices.Concat(x.where, y.where, c.where); len(c.where) == 0 || p.sv.feasible(c.where) {
					result.cases = append(result.cases, c)
				}
			}
		}
		checkDisjuncts(len(result.cases))
	}
	return result
}

func (p *parser) checkSize(e Expr) {
	size := e.size()
	if p.sv.work.Spend(20 * size); size > maxExprSize {
		p.fail(p.peek(), fmt.Sprintf("the expression has more than %d terms", maxExprSize))
	}
}

func (p *parser) add(a, b value) value {
	return p.combine(a, b, func(x, y Expr) []valueCase { return []valueCase{{numerator: x.Add(y)}} })
}

func (p *parser) least(a, b value) value {
	return p.combine(a, b, func(x, y Expr) []valueCase {
		return []valueCase{{conjunction{LE(x, y)}, x}, {conjunction{GT(x, y)}, y}}
	})
}

// integer checks that the value that began at start is not a fraction.
func (p *parser) integer(start token, v value) value {
	if v.denominator != 1 {
		p.fail(start, "a division must be rounded here; use floor or ceil")
	}
	return v
}

func (p *parser) sums() []value {
	var values []value
	p.list(func() { values = append(values, p.sum()) })
	return values
}

// sum = product {("+" | "-") product}.
func (p *parser) sum() value {
	result := p.product()
	for p.peek().is("-") || p.accept("+") {
		result = p.add(result, p.product())
	}
	return result
}

// product = "-" product | number ["*"] product | primary {"*" primary | ("/" | "mod") divisor}.
// As in isl, a leading sign or number applies last: 2i mod 3 is 2*(i mod 3).
func (p *parser) product() value {
	defer p.nest()()
	start := p.peek()
	if p.accept("-") {
		return p.product().scale(-1)
	}
	if after := p.second(); start.kind == numberToken && (after.kind == nameToken || after.is("*") || after.is("(")) {
		factor := p.number()
		p.accept("*")
		return p.product().scale(factor)
	}
	result := p.primary()
	for {
		switch operator := p.peek(); {
		case p.accept("*"):
			result = p.multiply(operator, result, p.primary())
		case p.accept("/"):
			result = result.over(p.divisor())
		case p.accept("mod"):
			d := p.divisor()
			result = p.integer(start, result).apply(func(e Expr) Expr {
				p.checkSize(e)
				return e.Mod(d)
			})
		default:
			return result
		}
	}
}

func (p *parser) multiply(operator token, a, b value) value {
	if _, isConstant := b.constant(); !isConstant {
		a, b = b, a
	}
	factor, isConstant := b.constant()
	if !isConstant {
		p.fail(operator, "a product of two variables is not affine")
	}
	return a.scale(factor).over(b.denominator)
}

func (p *parser) divisor() int64 {
	start := p.peek()
	d, isConstant := p.integer(start, p.primary()).constant()
	if !isConstant || d <= 0 {
		p.fail(start, "a divisor must be a positive number")
	}
	return d
}

func (p *parser) number() int64 {
	t := p.next()
	n, err := strconv.ParseInt(t.text, 10, 64)
	if err != nil {
		p.fail(t, "the number does not fit in 64 bits")
	}
	return n
}

// primary = number | name | call | "(" sum ")" | "-" primary.
func (p *parser) primary() value {
	defer p.nest()()
	switch t := p.peek(); {
	case t.kind == numberToken:
		return whole(Const(p.number()))
	case t.kind == nameToken && p.second().is("("):
		return p.call()
	case t.kind == nameToken:
		variable, declared := p.lookup(p.name())
		if !declared && p.closed {
			p.fail(t, fmt.Sprintf("unknown name %v; declare a parameter as in [%s] -> { ... }", t, spell(t.text)))
		}
		return whole(Var(variable))
	case p.accept("-"):
		return p.primary().scale(-1)
	case !p.accept("("):
		p.expected("an expression")
	}
	result := p.sum()
	p.expect(")")
	return result
}

func (p *parser) call() value {
	function := p.next()
	p.expect("(")
	result := p.sum()
	if function.text == "floord" || function.text == "ceild" {
		p.expect(",")
		result = result.over(p.divisor())
	}
	switch function.text {
	case "floor", "floord":
		result = result.floor()
	case "ceil", "ceild":
		result = result.ceil()
	case "min":
		for p.accept(",") {
			result = p.least(result, p.sum())
		}
	case "max":
		for p.accept(",") {
			result = p.least(result.scale(-1), p.sum().scale(-1)).scale(-1)
		}
	default:
		p.fail(function, fmt.Sprintf("unknown function %v; there are floor, ceil, floord, ceild, min and max", function))
	}
	p.expect(")")
	return result
}
