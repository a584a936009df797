package c

import (
	"strings"

	"polyloop/internal/loops"
)

// A precedence is how tightly an expression of C binds.
type precedence int

const (
	conditional precedence = iota
	logicalOr
	logicalAnd
	bitwiseOr
	bitwiseXor
	bitwiseAnd
	equality
	relational
	shift
	additive
	multiplicative
	unary
	postfix
)

// A code is a spelled expression.
type code struct {
	text  string
	binds precedence
}

// within returns c for a place that needs at least the given precedence.
func (c code) within(least precedence) string {
	if c.binds < least {
		return "(" + c.text + ")"
	}
	return c.text
}

func operatorOf(op loops.Op) (string, precedence) {
	o := [...]code{
		loops.Add: {"+", additive}, loops.Sub: {"-", additive},
		loops.Mul: {"*", multiplicative}, loops.Div: {"/", multiplicative}, loops.Rem: {"%", multiplicative},
		loops.BitAnd: {"&", bitwiseAnd}, loops.BitOr: {"|", bitwiseOr}, loops.BitXor: {"^", bitwiseXor},
		loops.Shl: {"<<", shift}, loops.Shr: {">>", shift},
		loops.Less: {"<", relational}, loops.LessEqual: {"<=", relational},
		loops.Greater: {">", relational}, loops.GreaterEqual: {">=", relational},
		loops.Equal: {"==", equality}, loops.NotEqual: {"!=", equality},
		loops.And: {"&&", logicalAnd}, loops.Or: {"||", logicalOr},
	}[op]
	return o.text, o.binds
}

func isShift(op loops.Op) bool { return op == loops.Shl || op == loops.Shr }

// infix applies a binary operator, with the parentheses that C or -Wparentheses wants.
func infix(op loops.Op, left, right code) code {
	operator, binds := operatorOf(op)
	least := binds + 1
	switch binds {
	case logicalOr, logicalAnd:
		least = equality
	case bitwiseOr, bitwiseXor, bitwiseAnd, shift:
		least = unary
	case equality, relational:
		least = shift
	}
	leftText := left.within(least)
	switch {
	case left.binds == binds && !op.IsComparison():
		leftText = left.text
	case left.text[0] == '!' && binds > logicalAnd:
		leftText = left.within(postfix)
	}
	return code{leftText + " " + operator + " " + right.within(least), binds}
}

func prefix(operator string, operand code) code {
	if strings.HasPrefix(operand.text, operator) { // two minus signs would be a decrement
		return code{operator + operand.within(postfix), unary}
	}
	return code{operator + operand.within(unary), unary}
}

func cast(typeName string, operand code) code {
	return code{"(" + typeName + ")" + operand.within(unary), unary}
}

func callOf(function string, args ...string) code {
	return code{function + "(" + strings.Join(args, ", ") + ")", postfix}
}
