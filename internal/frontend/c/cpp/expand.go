package cpp

import (
	"slices"
	"strings"

	"polyloop/internal/diag"
)

// An Expander expands macros, except that a constant macro stays one piece. With
//
//	#define N (4 * 25)
//	#define A(i, j) a[i * N + j]
//
// A(x, y) becomes a[x * N + y], where the piece N holds the tokens (4 * 25).
// It follows Prosser's algorithm: each piece carries the set of macros that it came out of
// and that may not be expanded in it again.
type Expander struct {
	macros MacroTable
	pos    diag.Pos
	Steps  int
	depth  int
	// Pasted is set once # or ## has made a token.
	Pasted bool
}

// A Piece is a token in the course of expansion.
type Piece struct {
	Text     string
	Spaced   bool
	hidden   []*Macro
	Constant []Piece // what the constant macro named text stands for
}

// NewExpander returns an expander that blames pos if it passes a limit.
func NewExpander(macros MacroTable, pos diag.Pos) *Expander {
	return &Expander{macros: macros, pos: pos}
}

// Pieces returns tokens that have not been expanded yet.
func Pieces(tokens []Token) []Piece {
	result := make([]Piece, len(tokens))
	for i, t := range tokens {
		result[i] = Piece{Text: t.Text, Spaced: t.Spaced}
	}
	return result
}

// Code returns the items that are not directives.
func Code(items []Item) []Piece {
	var result []Piece
	for _, it := range items {
		if it.Directive() == "" {
			result = append(result, Piece{Text: it.Text, Spaced: it.Spaced})
		}
	}
	return result
}

// Flatten replaces constant macros by their tokens.
func Flatten(list []Piece) []Piece {
	var flat []Piece
	for _, p := range list {
		if p.Constant == nil {
			flat = append(flat, p)
		} else {
			flat = append(flat, withSpacing(p.Constant, p.Spaced)...)
		}
	}
	return flat
}

// withSpacing returns a copy of list whose first piece is spaced as given.
func withSpacing(list []Piece, spaced bool) []Piece {
	list = slices.Clone(list)
	if len(list) > 0 {
		list[0].Spaced = spaced
	}
	return list
}

// Spell returns the text of list, spaced as the # operator spaces it.
func Spell(list []Piece) string {
	var text strings.Builder
	for i, p := range list {
		if i > 0 && p.Spaced {
			text.WriteByte(' ')
		}
		text.WriteString(p.Text)
	}
	return text.String()
}

func (e *Expander) spend(steps int) {
	if e.Steps += steps; e.Steps > maxOwnExpansion || e.depth > MaxNesting {
		refuse(e.pos, MacroHint, "macro expansion is too large")
	}
}

// Expand returns the input with all macros replaced.
func (e *Expander) Expand(input []Piece) []Piece {
	e.depth++
	defer func() { e.depth-- }()
	var output []Piece
	pending := slices.Clone(input) // a stack: the next piece is the last
	slices.Reverse(pending)
	for len(pending) > 0 {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		e.spend(1 + len(p.Constant))
		m := e.macros.Lookup(p.Text)
		if m == nil || p.Constant != nil || slices.Contains(p.hidden, m) {
			output = append(output, p)
			continue
		}
		var replacement []Piece
		if !m.Function {
			replacement = e.replaceObject(m, p)
		} else if args, closer := arguments(m, pending); closer >= 0 {
			e.spend(len(pending) - closer)
			hidden := slices.DeleteFunc(slices.Clone(p.hidden), func(m *Macro) bool { return !slices.Contains(pending[closer].hidden, m) })
			replacement, pending = e.hide(e.substitute(m, args), append(hidden, m)), pending[:closer]
		} else {
			output = append(output, p)
			continue
		}
		if len(replacement) == 0 && len(pending) > 0 && p.Spaced {
			pending[len(pending)-1].Spaced = true
		}
		replacement = withSpacing(replacement, p.Spaced)
		slices.Reverse(replacement)
		pending = append(pending, replacement...)
	}
	return output
}

// replaceObject returns the replacement of name, which is the object-like macro m.
func (e *Expander) replaceObject(m *Macro, name Piece) []Piece {
	body := e.hide(e.substitute(m, nil), append(slices.Clone(name.hidden), m))
	pasted := e.Pasted
	expanded := e.Expand(body)
	if flat := Flatten(expanded); isConstant(flat) && !m.Builtin {
		e.Pasted = pasted
		return []Piece{{Text: m.Name, Constant: flat}}
	}
	// A function-like macro at the end may find its arguments in what follows.
	if slices.ContainsFunc(expanded, func(p Piece) bool { return p.Constant == nil && e.macros.Lookup(p.Text) != nil }) {
		return body
	}
	return expanded
}

// arguments returns the arguments of a call of m at the top of the stack pending, and the index
// of the closing parenthesis, or -1 if there is no call.
func arguments(m *Macro, pending []Piece) (args [][]Piece, closer int) {
	if len(pending) == 0 || pending[len(pending)-1].Text != "(" {
		return nil, -1
	}
	args = [][]Piece{nil}
	depth := 0
	for i := len(pending) - 2; i >= 0; i-- {
		switch p := pending[i]; {
		case p.Text == ")" && depth == 0:
			return args, i
		case p.Text == "," && depth == 0 && (!m.Variadic || len(args) < len(m.Params)):
			args = append(args, nil)
		default:
			depth += Nesting(p.Text)
			args[len(args)-1] = append(args[len(args)-1], p)
		}
	}
	return nil, -1
}

// Nesting returns by how much a token changes the depth of parentheses.
func Nesting(text string) int {
	switch text {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// GroupLength returns the length of the parenthesised group that list starts with, or else 0.
func GroupLength(list []Piece) int {
	if len(list) == 0 || list[0].Text != "(" {
		return 0
	}
	depth := 0
	for i, p := range list {
		if depth += Nesting(p.Text); depth == 0 {
			return i + 1
		}
	}
	return 0
}

// substitute returns the body of m with its parameters replaced, and # and ## carried out.
func (e *Expander) substitute(m *Macro, args [][]Piece) []Piece {
	var result []Piece
	joinable := false // the operand before a ## was not empty
	for i := 0; i < len(m.Body); i++ {
		t := m.Body[i]
		if t.Text == "##" {
			continue
		}
		joined := i > 0 && m.Body[i-1].Text == "##"
		stringized := m.Function && t.Text == "#" && i+1 < len(m.Body)
		if stringized {
			i++
		}
		operand := Pieces(m.Body[i : i+1])
		if n := slices.Index(m.Params, m.Body[i].Text); n >= len(args) {
			operand = nil
		} else if n >= 0 {
			operand = args[n]
		}
		switch {
		case stringized:
			operand, e.Pasted = []Piece{{Text: Quote(Spell(Flatten(operand)))}}, true
			e.spend(len(operand[0].Text))
		case joined || i+1 < len(m.Body) && m.Body[i+1].Text == "##":
			operand, e.Pasted = Flatten(operand), true
		case slices.Contains(m.Params, t.Text):
			operand = e.Expand(operand)
		}
		operand = withSpacing(operand, t.Spaced)
		e.spend(len(operand))
		empty := len(operand) == 0
		if last := len(result) - 1; joined && joinable && !empty && result[last].Text != "," {
			result[last] = Piece{Text: result[last].Text + operand[0].Text, Spaced: result[last].Spaced}
			e.spend(len(result[last].Text))
			operand = operand[1:]
		}
		result, joinable = append(result, operand...), !empty || joined && joinable
	}
	return result
}

func (e *Expander) hide(list []Piece, macros []*Macro) []Piece {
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

// Quote returns text as a C string literal.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "??", `?\?`).Replace(text) + `"`
}

// isConstant reports whether list is a constant that parses as one operand wherever it stands:
// a number or a parenthesised expression without variables, with or without a sign.
func isConstant(list []Piece) bool {
	if len(list) > 0 && (list[0].Text == "-" || list[0].Text == "+") {
		list = list[1:]
	}
	if len(list) == 1 {
		return IsNumber(list[0].Text)
	}
	if len(list) == 0 || GroupLength(list) != len(list) {
		return false
	}
	hasValue := false
	for _, p := range list {
		switch {
		case IsNumber(p.Text), p.Text == "sizeof", isSpecialValue(p.Text):
			hasValue = true
		case IsIdentifier(p.Text) && !isStandardType(p.Text), p.Text == ",", p.Text == "{":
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
