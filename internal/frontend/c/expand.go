package c

import (
	"slices"
	"strings"

	"polyloop/internal/diag"
)

// An expander expands macros, except that a constant macro stays one piece. With
//
//	#define N (4 * 25)
//	#define A(i, j) a[i * N + j]
//
// A(x, y) becomes a[x * N + y], where the piece N holds the tokens (4 * 25).
// It follows Prosser's algorithm: each piece carries the set of macros that it came out of
// and that may not be expanded in it again.
type expander struct {
	macros macroTable
	pos    diag.Pos
	steps  int
	depth  int
	// pasted is set once # or ## has made a token.
	pasted bool
}

// A piece is a token in the course of expansion.
type piece struct {
	text     string
	spaced   bool
	hidden   []*macro
	constant []piece // what the constant macro named text stands for
}

func newExpander(macros macroTable, pos diag.Pos) *expander {
	return &expander{macros: macros, pos: pos}
}

func pieces(tokens []token) []piece {
	result := make([]piece, len(tokens))
	for i, t := range tokens {
		result[i] = piece{text: t.text, spaced: t.spaced}
	}
	return result
}

// code returns the items that are not directives.
func code(items []item) []piece {
	var result []piece
	for _, it := range items {
		if it.directive() == "" {
			result = append(result, piece{text: it.text, spaced: it.spaced})
		}
	}
	return result
}

// flatten replaces constant macros by their tokens.
func flatten(list []piece) []piece {
	var flat []piece
	for _, p := range list {
		if p.constant == nil {
			flat = append(flat, p)
		} else {
			flat = append(flat, withSpacing(p.constant, p.spaced)...)
		}
	}
	return flat
}

// withSpacing returns a copy of list whose first piece is spaced as given.
func withSpacing(list []piece, spaced bool) []piece {
	list = slices.Clone(list)
	if len(list) > 0 {
		list[0].spaced = spaced
	}
	return list
}

// spell returns the text of list, spaced as the # operator spaces it.
func spell(list []piece) string {
	var text strings.Builder
	for i, p := range list {
		if i > 0 && p.spaced {
			text.WriteByte(' ')
		}
		text.WriteString(p.text)
	}
	return text.String()
}

func (e *expander) spend(steps int) {
	if e.steps += steps; e.steps > maxOwnExpansion || e.depth > maxNesting {
		refuse(e.pos, macroHint, "macro expansion is too large")
	}
}

func (e *expander) expand(input []piece) []piece {
	e.depth++
	defer func() { e.depth-- }()
	var output []piece
	pending := slices.Clone(input) // a stack: the next piece is the last
	slices.Reverse(pending)
	for len(pending) > 0 {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		e.spend(1 + len(p.constant))
		m := e.macros.lookup(p.text)
		if m == nil || p.constant != nil || slices.Contains(p.hidden, m) {
			output = append(output, p)
			continue
		}
		var replacement []piece
		if !m.function {
			replacement = e.replaceObject(m, p)
		} else if args, closer := arguments(m, pending); closer >= 0 {
			e.spend(len(pending) - closer)
			hidden := slices.DeleteFunc(slices.Clone(p.hidden), func(m *macro) bool { return !slices.Contains(pending[closer].hidden, m) })
			replacement, pending = e.hide(e.substitute(m, args), append(hidden, m)), pending[:closer]
		} else {
			output = append(output, p)
			continue
		}
		if len(replacement) == 0 && len(pending) > 0 && p.spaced {
			pending[len(pending)-1].spaced = true
		}
		replacement = withSpacing(replacement, p.spaced)
		slices.Reverse(replacement)
		pending = append(pending, replacement...)
	}
	return output
}

// replaceObject returns the replacement of name, which is the object-like macro m.
func (e *expander) replaceObject(m *macro, name piece) []piece {
	body := e.hide(e.substitute(m, nil), append(slices.Clone(name.hidden), m))
	pasted := e.pasted
	expanded := e.expand(body)
	if flat := flatten(expanded); isConstant(flat) && !m.builtin {
		e.pasted = pasted
		return []piece{{text: m.name, constant: flat}}
	}
	// A function-like macro at the end may find its arguments in what follows.
	if slices.ContainsFunc(expanded, func(p piece) bool { return p.constant == nil && e.macros.lookup(p.text) != nil }) {
		return body
	}
	return expanded
}

// arguments returns the arguments of a call of m at the top of the stack pending, and the index
// of the closing parenthesis, or -1 if there is no call.
func arguments(m *macro, pending []piece) (args [][]piece, closer int) {
	if len(pending) == 0 || pending[len(pending)-1].text != "(" {
		return nil, -1
	}
	args = [][]piece{nil}
	depth := 0
	for i := len(pending) - 2; i >= 0; i-- {
		switch p := pending[i]; {
		case p.text == ")" && depth == 0:
			return args, i
		case p.text == "," && depth == 0 && (!m.variadic || len(args) < len(m.params)):
			args = append(args, nil)
		default:
			depth += nesting(p.text)
			args[len(args)-1] = append(args[len(args)-1], p)
		}
	}
	return nil, -1
}

// nesting returns by how much a token changes the depth of parentheses.
func nesting(text string) int {
	switch text {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// groupLength returns the length of the parenthesised group that list starts with, or else 0.
func groupLength(list []piece) int {
	if len(list) == 0 || list[0].text != "(" {
		return 0
	}
	depth := 0
	for i, p := range list {
		if depth += nesting(p.text); depth == 0 {
			return i + 1
		}
	}
	return 0
}

// substitute returns the body of m with its parameters replaced, and # and ## carried out.
func (e *expander) substitute(m *macro, args [][]piece) []piece {
	var result []piece
	joinable := false // the operand before a ## was not empty
	for i := 0; i < len(m.body); i++ {
		t := m.body[i]
		if t.text == "##" {
			continue
		}
		joined := i > 0 && m.body[i-1].text == "##"
		stringized := m.function && t.text == "#" && i+1 < len(m.body)
		if stringized {
			i++
		}
		operand := pieces(m.body[i : i+1])
		if n := slices.Index(m.params, m.body[i].text); n >= len(args) {
			operand = nil
		} else if n >= 0 {
			operand = args[n]
		}
		switch {
		case stringized:
			operand, e.pasted = []piece{{text: quote(spell(flatten(operand)))}}, true
			e.spend(len(operand[0].text))
		case joined || i+1 < len(m.body) && m.body[i+1].text == "##":
			operand, e.pasted = flatten(operand), true
		case slices.Contains(m.params, t.text):
			operand = e.expand(operand)
		}
		operand = withSpacing(operand, t.spaced)
		e.spend(len(operand))
		empty := len(operand) == 0
		if last := len(result) - 1; joined && joinable && !empty && result[last].text != "," {
			result[last] = piece{text: result[last].text + operand[0].text, spaced: result[last].spaced}
			e.spend(len(result[last].text))
			operand = operand[1:]
		}
		result, joinable = append(result, operand...), !empty || joined && joinable
	}
	return result
}

func (e *expander) hide(list []piece, macros []*macro) []piece {
	const pointersPerPiece = 9
	e.spend(len(macros))
	for i := range list {
		if list[i].hidden == nil {
			list[i].hidden = macros
			continue
		}
		list[i].hidden = slices.Concat(list[i].hidden, macros)
		e.spend(len(list[i].hidden) / pointersPerPiece)
	}
	return list
}

// quote returns text as a C string literal.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "??", `?\?`).Replace(text) + `"`
}

// isConstant reports whether list is a constant that parses as one operand wherever it stands:
// a number or a parenthesised expression without variables, with or without a sign.
func isConstant(list []piece) bool {
	if len(list) > 0 && (list[0].text == "-" || list[0].text == "+") {
		list = list[1:]
	}
	if len(list) == 1 {
		return isNumber(list[0].text)
	}
	if len(list) == 0 || groupLength(list) != len(list) {
		return false
	}
	hasValue := false
	for _, p := range list {
		switch {
		case isNumber(p.text), p.text == "sizeof", isSpecialValue(p.text):
			hasValue = true
		case isIdentifier(p.text) && !isStandardType(p.text), p.text == ",", p.text == "{":
			return false
		}
	}
	return hasValue
}

// isSpecialValue reports whether name is a built-in behind INFINITY, HUGE_VAL or NAN.
func isSpecialValue(name string) bool {
	switch name {
	case "__builtin_inf", "__builtin_inff", "__builtin_huge_val", "__builtin_huge_valf", "__builtin_nan", "__builtin_nanf":
		return true
	}
	return false
}

func isStandardType(name string) bool {
	switch strings.TrimPrefix(name, "u") {
	case "int8_t", "int16_t", "int32_t", "int64_t":
		return true
	}
	switch name {
	case "char", "short", "int", "long", "signed", "unsigned", "float", "double", "size_t", "ptrdiff_t":
		return true
	}
	return false
}
