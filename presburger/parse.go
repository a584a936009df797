package presburger

import (
	"fmt"
	"slices"
)

// maxNesting bounds the depth of the text that the parser accepts.
const maxNesting = 200

// ParseExpr parses a quasi-affine expression such as "2i - floor((j + 1)/4)".
//
// Like the other parsers it returns a [*SyntaxError], or a [*LimitError] if the text
// is well formed but too much to compute.
func ParseExpr(text string) (Expr, error) {
	return parse(text, func(p *parser) Expr {
		start := p.peek()
		v := p.integer(start, p.sum())
		if len(v.cases) != 1 {
			p.fail(start, "min and max are not quasi-affine; use them in a condition")
		}
		return v.cases[0].numerator
	})
}

// ParseCondition parses a formula such as "0 <= i < n and (j = 0 or j > i)" into
// a parameter set.
func ParseCondition(text string) (Set, error) {
	return parse(text, func(p *parser) Set { return Set{}.with(p.formula()) })
}

// A parser descends recursively, and leaves by a panic with a *SyntaxError.
type parser struct {
	text   string
	tokens []token // those not yet consumed
	depth  int
	scope  []binding
	closed bool // names must be declared
	sv     *solver
}

// A binding gives the variable that a name in the text stands for.
type binding struct{ name, variable string }

func parse[T any](text string, rule func(*parser) T) (result T, err error) {
	tokens, err := scan(text)
	if err != nil {
		return result, err
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SyntaxError:
			err = cause
		case *LimitError:
			err = cause
		default:
			panic(cause)
		}
	}()
	p := &parser{text: text, tokens: tokens, sv: takeSolver()}
	defer p.sv.release()
	parsed := rule(p)
	if p.peek().kind != endToken {
		p.expected("the end")
	}
	return parsed, nil
}

func (p *parser) fail(at token, reason string) { panic(syntaxError(p.text, at.offset, reason)) }

func (p *parser) expected(what string) {
	p.fail(p.peek(), fmt.Sprintf("expected %s, found %v", what, p.peek()))
}

func (p *parser) peek() token { return p.tokens[0] }

// second returns the token after the next one.
func (p *parser) second() token { return p.tokens[min(1, len(p.tokens)-1)] }

// next consumes a token, which must not be the end.
func (p *parser) next() token {
	t := p.peek()
	p.tokens = p.tokens[1:]
	return t
}

func (p *parser) accept(symbol string) bool {
	found := p.peek().is(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(fmt.Sprintf("%q", symbol))
	}
}

func (p *parser) name() string {
	if p.peek().kind != nameToken {
		p.expected("a name")
	}
	return p.next().text
}

// list parses one or more items with commas between them.
func (p *parser) list(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

// nest enters a level of nesting and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.peek(), fmt.Sprintf("nested more than %d levels deep", maxNesting))
	}
	return func() { p.depth-- }
}

func (p *parser) lookup(name string) (string, bool) {
	p.sv.work.Spend(2 * len(p.scope))
	for _, b := range slices.Backward(p.scope) {
		if b.name == name {
			return b.variable, true
		}
	}
	return name, false
}

// formula = disjunction ["implies" formula].
func (p *parser) formula() []conjunction {
	defer p.nest()()
	result := p.conjunction()
	for p.accept("or") {
		result = append(result, p.conjunction()...)
	}
	if p.accept("implies") {
		return append(p.complement(result), p.formula()...)
	}
	return result
}

func (p *parser) conjunction() []conjunction {
	result := p.literal()
	for p.accept("and") {
		result = p.sv.intersect(result, p.literal())
	}
	return result
}

func (p *parser) complement(cs []conjunction) []conjunction {
	return p.sv.subtract([]conjunction{nil}, cs)
}

func (p *parser) literal() []conjunction {
	defer p.nest()()
	switch {
	case p.accept("true"):
		return []conjunction{nil}
	case p.accept("false"):
		return nil
	case p.accept("not"):
		return p.complement(p.literal())
	case p.accept("exists"):
		return p.exists()
	case p.opensFormula():
		p.expect("(")
		result := p.formula()
		p.expect(")")
		return result
	}
	return p.chain()
}

// opensFormula reports whether the next token is a parenthesis around a formula,
// rather than around an expression.
func (p *parser) opensFormula() bool {
	depth := 0
	for _, t := range p.tokens {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth > 0 && (isRelation(t) || t.is("true") || t.is("false")):
			return true
		}
		if depth <= 0 {
			break
		}
	}
	return false
}

// exists = ["("] name ["=" sum] {"," name ["=" sum]} ":" formula [")"].
func (p *parser) exists() []conjunction {
	outer, parenthesised := len(p.scope), p.accept("(")
	var variables []string
	body := []conjunction{nil}
	p.list(func() {
		name, variable := p.name(), p.sv.freshName()
		if p.accept("=") {
			body = p.sv.intersect(body, p.compare(whole(Var(variable)), "=", p.sum()))
		}
		p.scope, variables = append(p.scope, binding{name, variable}), append(variables, variable)
	})
	p.expect(":")
	body = p.sv.intersect(body, p.formula())
	if parenthesised {
		p.expect(")")
	}
	p.scope = p.scope[:outer]
	return p.sv.eliminate(body, variables)
}

func isRelation(t token) bool {
	return slices.ContainsFunc([]string{"<", "<=", "=", "!=", ">=", ">"}, t.is)
}

// chain = sums relation sums {relation sums}, as in 0 <= i, j < n.
func (p *parser) chain() []conjunction {
	result, left := []conjunction{nil}, p.sums()
	if !isRelation(p.peek()) {
		p.expected("a comparison")
	}
	for isRelation(p.peek()) {
		relation := p.next().text
		right := p.sums()
		for _, a := range left {
			for _, b := range right {
				result = p.sv.intersect(result, p.compare(a, relation, b))
			}
		}
		left = right
	}
	return result
}

func (p *parser) compare(a value, relation string, b value) []conjunction {
	var result []conjunction
	difference := p.add(a, b.scale(-1))
	for _, c := range difference.cases {
		for _, k := range alternatives(c.numerator, relation) {
			result = append(result, c.where.and(k))
		}
	}
	if len(difference.cases) > 1 {
		return p.sv.tidyUnion(result)
	}
	return result
}

// alternatives returns constraints whose union says that e stands in a relation to 0.
func alternatives(e Expr, relation string) []Constraint {
	switch relation {
	case "<":
		return []Constraint{LT(e, Expr{})}
	case "<=":
		return []Constraint{LE(e, Expr{})}
	case ">=":
		return []Constraint{GE(e, Expr{})}
	case ">":
		return []Constraint{GT(e, Expr{})}
	case "=":
		return []Constraint{EQ(e, Expr{})}
	}
	return EQ(e, Expr{}).negations()
}
