package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// An expansion is the text of a region after preprocessing, token by token as in the syntax tree.
type expansion struct {
	tokens []cpp.Piece
	// constants holds each use of a constant macro under the index of its first token, until
	// the translation has dealt with it.
	constants map[int]cpp.Piece
}

func newExpansion(expanded []cpp.Piece) expansion {
	x := expansion{constants: map[int]cpp.Piece{}}
	for _, p := range expanded {
		if p.Constant != nil {
			x.constants[len(x.tokens)] = p
		}
		x.tokens = append(x.tokens, cpp.Flatten([]cpp.Piece{p})...)
	}
	return x
}

// constantMacro translates e if it is all that a constant macro expanded to, and else returns nil.
// The macro becomes a variable, so that the kernel holds for any value, unless t.byValue is set.
func (t *translator) constantMacro(e cc.ExpressionNode, first cc.Token) *loops.Expr {
	if t.callee != nil {
		return nil
	}
	index := len(t.fn.tokensIn(span{t.span.first, first.Seq()})) - 1
	use, ok := t.expansion.constants[index]
	if !ok {
		return nil
	}
	t.captured[index] = true
	name, kind := use.Text, t.scalarType(e, e.Type())
	t.pinType(name, e.Type())
	// A cast takes one operand. Were the macro redefined as 10 + 2, the sum would be an int.
	// The choice is made before an optimiser can find that a variable happens to be constant here.
	t.pin("__builtin_choose_expr(__builtin_constant_p(%s), sizeof((char)%s) == 1, 0)", name, name)
	value, known := constantOf(e, kind)
	if known && t.byValue {
		t.pin("(%s) == %s", name, literalText(value))
		return value
	}
	v := t.input(name, func() *loops.Var { return &loops.Var{Name: asciiName(name), Type: kind, Pos: t.pos(e)} })
	if t.origins[name] = (origin{macro: true}); known && kind.IsInteger() {
		v.Hint = value.Int
	}
	return loops.Ref(v)
}

// pinMacros pins the meaning of each macro in written, the text of the region.
func (t *translator) pinMacros(written []cpp.Piece) {
	for index, token := range t.expansion.tokens {
		if t.history.MayReplace(token.Text) {
			t.pinPlain(&cpp.Macro{Name: token.Text})
		}
		if use, ok := t.expansion.constants[index]; ok && !t.captured[index] {
			t.pinText([]cpp.Piece{{Text: use.Text}}, use.Constant)
		}
	}
	t.pinDefinitions(written)
}

// pinDefinitions pins what the macros in written expand to, up to constant macros.
func (t *translator) pinDefinitions(written []cpp.Piece) {
	seen := map[*cpp.Macro]bool{}
	for pending := written; len(pending) > 0; pending = pending[1:] {
		m := t.macros.Lookup(pending[0].Text)
		if m == nil || seen[m] || pending[0].Constant != nil {
			continue
		}
		if m.Builtin {
			refuse(t.where, "write the loops without it", "%s is not supported in a region", m.Name)
		}
		// One call with placeholders stands for all calls, unless tokens are pasted: then what
		// comes out may depend on the spelling of the arguments.
		use, e := placeholderCall(m), cpp.NewExpander(t.macros, t.where)
		expanded := e.Expand(use)
		if seen[m] = !m.Function || !e.Pasted; !seen[m] {
			use = pending[:1+cpp.GroupLength(pending[1:])]
			expanded = e.Expand(use)
		}
		switch {
		case m.Function && len(use) == 1:
			refuse(t.where, "call it directly", "the macro %s pastes tokens and is called through another macro", m.Name)
		case m.Function || len(expanded) != 1 || expanded[0].Constant == nil:
			t.pinText(use, expanded)
		}
		// What is left may be a macro's name that finds its arguments elsewhere.
		pending = append(pending, slices.DeleteFunc(expanded, func(p cpp.Piece) bool { return p.Text == m.Name || t.macros.Lookup(p.Text) == nil })...)
	}
}

// pinPlain pins that a name which is not a macro does not become one like m.
func (t *translator) pinPlain(m *cpp.Macro) {
	if t.macros.Lookup(m.Name) == nil {
		t.pinText(placeholderCall(m), placeholderCall(m))
	}
}

// placeholderCall returns a use of m, such as MIN(1st, 2nd). These are preprocessing numbers:
// no macro has such a name, no valid body contains one, and almost anything can be pasted to one.
func placeholderCall(m *cpp.Macro) []cpp.Piece {
	call := []cpp.Piece{{Text: m.Name}}
	if !m.Function {
		return call
	}
	count := len(m.Params)
	if m.Variadic {
		count++
	}
	call = append(call, cpp.Piece{Text: "("})
	for i := range count {
		if i > 0 {
			call = append(call, cpp.Piece{Text: ","})
		}
		suffix := [...]string{"st", "nd", "rd", "th"}[min(i, 3)]
		call = append(call, cpp.Piece{Text: fmt.Sprint(i+1, suffix), Spaced: i > 0})
	}
	return append(call, cpp.Piece{Text: ")"})
}

// pinText pins that use expands to expanded, whatever the constant macros in that stand for.
func (t *translator) pinText(use, expanded []cpp.Piece) {
	text := cpp.Spell(expanded)
	expected := cpp.Quote(text)
	symbolic := slices.ContainsFunc(expanded, func(p cpp.Piece) bool { return p.Constant != nil })
	if symbolic {
		expected = "POLYLOOP_TEXT(" + text + ")"
	}
	group := slices.Concat([]cpp.Piece{{Text: "("}}, expanded, []cpp.Piece{{Text: ")"}})
	if cpp.GroupLength(group) != len(group) || symbolic && (strings.Contains(text, "/*") || strings.Contains(text, "//")) {
		refuse(t.where, "make it a whole expression or statement", "the macro %s expands to a fragment of an expression", use[0].Text)
	}
	t.pin("__builtin_strcmp(POLYLOOP_TEXT(%s), %s) == 0", cpp.Spell(use), expected)
}

// checkExpansion refuses the region unless cc/v4 expanded it to the same tokens.
func (t *translator) checkExpansion() {
	for i, parsed := range t.fn.tokensIn(t.span) {
		if i >= len(t.expansion.tokens) || t.expansion.tokens[i].Text != parsed.SrcStr() {
			refuse(t.pos(parsed), "use a variable or a plain constant", "the meaning of this token or macro cannot be pinned down")
		}
	}
}
