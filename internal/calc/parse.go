package calc

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

// maxNesting bounds the depth of an expression.
const maxNesting = 200

// A parser evaluates one statement as it reads it:
//
//	statement  = [name ":="] ["print"] comparison
//	comparison = chain [("=" | "<=" | ...) chain]
//	chain      = operand {infix operand}            from left to right, as in iscc
//	operand    = prefix operand | primary {"^" integer | "(" comparison ")"}
//	primary    = literal | name | "(" comparison ")"
type parser struct {
	*Calculator
	tokens []token // those not yet read; the last stands for the end
	depth  int
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek().text == text
	if found {
		p.next()
	}
	return found
}

func (p *parser) expected(what string) *diag.Diagnostic {
	if p.peek().text == "" {
		return diag.At(p.peek().pos, "expected %s, found the end", what)
	}
	return diag.At(p.peek().pos, "expected %s, found %q", what, p.peek().text)
}

// statement returns what is to be printed, or nil after an assignment.
func (p *parser) statement() (value, error) {
	name := ""
	if len(p.tokens) > 2 && p.tokens[1].text == ":=" {
		if name = p.peek().text; !p.peek().isName() || p.awaitsOperand(name) {
			return nil, p.expected("a name that is no operator")
		}
		p.tokens = p.tokens[2:]
	}
	p.accept("print")
	result, err := p.comparison()
	switch {
	case err != nil:
		return nil, err
	case len(p.tokens) > 1:
		return nil, p.expected(`an operator or ";"`)
	case name != "":
		p.variables[name] = result
		return nil, nil
	}
	return result, nil
}

func (p *parser) comparison() (value, error) {
	left, err := p.chain()
	if o, found := p.comparisons[p.peek().text]; found && err == nil {
		return p.complete(o, p.chain, left)
	}
	return left, err
}

func (p *parser) chain() (value, error) {
	left, err := p.operand()
	for err == nil && p.infix[p.peek().text] != nil {
		left, err = p.complete(p.infix[p.peek().text], p.operand, left)
	}
	return left, err
}

// complete reads an operator and its last operand, and applies it.
func (p *parser) complete(o operator, last func() (value, error), earlier ...value) (value, error) {
	at := p.next()
	operand, err := last()
	if err != nil {
		return nil, err
	}
	return evaluate(at, o, append(earlier, operand)...)
}

func (p *parser) operand() (value, error) {
	if p.depth++; p.depth > maxNesting {
		return nil, diag.At(p.peek().pos, "nested more than %d levels deep", maxNesting)
	}
	defer func() { p.depth-- }()
	if o, found := p.prefix[p.peek().text]; found {
		// Nothing operates on what these give, so all that follows is theirs.
		if word := p.peek().text; word == "card" || word == "codegen" {
			return p.complete(o, p.chain)
		}
		return p.complete(o, p.operand)
	}
	result, err := p.primary()
	for err == nil {
		switch p.peek().text {
		case "^":
			result, err = p.power(result)
		case "(":
			result, err = p.complete(p.infix["("], p.closed, result)
		default:
			return result, nil
		}
	}
	return nil, err
}

func (p *parser) power(base value) (value, error) {
	at, sign := p.next(), 1
	if p.peek().text == "+" || p.peek().text == "*" {
		return nil, diag.At(at.pos, "transitive closures are not supported")
	}
	parenthesised := p.accept("(")
	if p.accept("-") {
		sign = -1
	}
	exponent, err := strconv.Atoi(p.peek().text)
	if err != nil {
		return nil, p.expected("an exponent, as in M^-1")
	}
	if p.next(); parenthesised && !p.accept(")") {
		return nil, p.expected(`")"`)
	}
	return evaluate(at, operator{partial(func(r relation) (relation, error) { return power(r, sign*exponent) })}, base)
}

// closed reads what follows an opening parenthesis.
func (p *parser) closed() (value, error) {
	result, err := p.comparison()
	if err == nil && !p.accept(")") {
		return nil, p.expected(`")"`)
	}
	return result, err
}

func (p *parser) primary() (value, error) {
	switch t := p.peek(); {
	case p.accept("("):
		return p.closed()
	case t.text == "{" || t.text == "[":
		return p.literal()
	case !t.isName():
		return nil, p.expected("a set or a map")
	case p.variables[t.text] == nil:
		return nil, diag.At(t.pos, "%s is not defined", t.text).
			WithHint("define it with :=, or use one of %s", strings.Join(slices.Sorted(maps.Keys(p.prefix)), ", "))
	}
	return p.variables[p.next().text], nil
}

// literal hands the text up to the closing brace to presburger.
func (p *parser) literal() (result value, err error) {
	first := p.peek()
	end := slices.IndexFunc(p.tokens, func(t token) bool { return t.text == "}" })
	if end < 0 {
		return nil, diag.At(first.pos, `this set or map has no closing "}"`)
	}
	text := p.pending.String()[first.offset : p.tokens[end].offset+1]
	p.tokens = p.tokens[end+1:]
	if _, body, _ := strings.Cut(text, "{"); strings.Contains(body, "->") {
		result, err = presburger.ParseUnionMap(text)
	} else {
		result, err = presburger.ParseUnionSet(text)
	}
	if syntax, found := errors.AsType[*presburger.SyntaxError](err); found {
		return nil, diag.At(first.pos.Advance(syntax.Line, syntax.Column), "%s", syntax.Reason)
	} else if err != nil {
		return nil, diag.At(first.pos, "%v", err)
	}
	return result, nil
}

// evaluate applies the first meaning of an operator that fits.
func evaluate(at token, o operator, operands ...value) (result value, err error) {
	for _, meaning := range o {
		err = presburger.Try(func() (err error) {
			result, err = meaning(operands)
			return err
		})
		if err == nil {
			return tidy(result), nil
		} else if !errors.Is(err, errMismatch) {
			return nil, diag.At(at.pos, "%s: %v", at.text, err)
		}
	}
	var kinds []string
	for _, operand := range operands {
		kinds = append(kinds, kindOf(operand))
	}
	if at.text == "(" {
		return nil, diag.At(at.pos, "cannot apply %s to %s", kinds[0], kinds[1])
	}
	return nil, diag.At(at.pos, "%s does not take %s", at.text, strings.Join(kinds, " and "))
}

// tidy gives a result as few pieces and constraints as can be found within the budget.
func tidy(v value) value {
	_ = presburger.Try(func() error { // out of budget, it stays as it is
		switch whole := v.(type) {
		case set:
			v = whole.Coalesce()
		case relation:
			v = whole.Coalesce()
		}
		return nil
	})
	return v
}
