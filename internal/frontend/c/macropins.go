package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// An expansion is the text of a region after preprocessing, token by token as in the syntax tree.
type expansion struct {
	tokens []piece
	// constants holds each use of a constant macro under the index of its first token, until
	// the translation has dealt with it.
	constants map[int]piece
}

func newExpansion(expanded []piece) expansion {
	x := expansion{constants: map[int]piece{}}
	for _, p := range expanded {
		if p.constant != nil {
			x.constants[len(x.tokens)] = p
		}
		x.tokens = append(x.tokens, flatten([]piece{p})...)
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
	name, kind := use.text, t.scalarType(e, e.Type())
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
func (t *translator) pinMacros(written []piece) {
	for index, token := range t.expansion.tokens {
		if t.history.mayReplace(token.text) {
			t.pinPlain(&macro{name: token.text})
		}
		if use, ok := t.expansion.constants[index]; ok && !t.captured[index] {
			t.pinText([]piece{{text: use.text}}, use.constant)
		}
	}
	t.pinDefinitions(written)
}

// pinDefinitions pins what the macros in written expand to, up to constant macros.
func (t *translator) pinDefinitions(written []piece) {
	seen := map[*macro]bool{}
	for pending := written; len(pending) > 0; pending = pending[1:] {
		m := t.macros.lookup(pending[0].text)
		if m == nil || seen[m] || pending[0].constant != nil {
			continue
		}
		if m.builtin {
			refuse(t.where, "write the loops without it", "%s is not supported in a region", m.name)
		}
		// One call with placeholders stands for all calls, unless tokens are pasted: then what
		// comes out may depend on the spelling of the arguments.
		use, e := placeholderCall(m), newExpander(t.macros, t.where)
		expanded := e.expand(use)
		if seen[m] = !m.function || !e.pasted; !seen[m] {
			use = pending[:1+groupLength(pending[1:])]
			expanded = e.expand(use)
		}
		switch {
		case m.function && len(use) == 1:
			refuse(t.where, "call it directly", "the macro %s pastes tokens and is called through another macro", m.name)
		case m.function || len(expanded) != 1 || expanded[0].constant == nil:
			t.pinText(use, expanded)
		}
		// What is left may be a macro's name that finds its arguments elsewhere.
		pending = append(pending, slices.DeleteFunc(expanded, func(p piece) bool { return p.text == m.name || t.macros.lookup(p.text) == nil })...)
	}
}

// pinPlain pins that a name which is not a macro does not become one like m.
func (t *translator) pinPlain(m *macro) {
	if t.macros.lookup(m.name) == nil {
		t.pinText(placeholderCall(m), placeholderCall(m))
	}
}

// placeholderCall returns a use of m, such as MIN(1st, 2nd). These are preprocessing numbers:
// no macro has such a name, no valid body contains one, and almost anything can be pasted to one.
func placeholderCall(m *macro) []piece {
	call := []piece{{text: m.name}}
	if !m.function {
		return call
	}
	count := len(m.params)
	if m.variadic {
		count++
	}
	call = append(call, piece{text: "("})
	for i := range count {
		if i > 0 {
			call = append(call, piece{text: ","})
		}
		suffix := [...]string{"st", "nd", "rd", "th"}[min(i, 3)]
		call = append(call, piece{text: fmt.Sprint(i+1, suffix), spaced: i > 0})
	}
	return append(call, piece{text: ")"})
}

// pinText pins that use expands to expanded, whatever the constant macros in that stand for.
func (t *translator) pinText(use, expanded []piece) {
	text := spell(expanded)
	expected := quote(text)
	symbolic := slices.ContainsFunc(expanded, func(p piece) bool { return p.constant != nil })
	if symbolic {
		expected = "POLYLOOP_TEXT(" + text + ")"
	}
	group := slices.Concat([]piece{{text: "("}}, expanded, []piece{{text: ")"}})
	if groupLength(group) != len(group) || symbolic && (strings.Contains(text, "/*") || strings.Contains(text, "//")) {
		refuse(t.where, "make it a whole expression or statement", "the macro %s expands to a fragment of an expression", use[0].text)
	}
	t.pin("__builtin_strcmp(POLYLOOP_TEXT(%s), %s) == 0", spell(use), expected)
}

// checkExpansion refuses the region unless cc/v4 expanded it to the same tokens.
func (t *translator) checkExpansion() {
	for i, parsed := range t.fn.tokensIn(t.span) {
		if i >= len(t.expansion.tokens) || t.expansion.tokens[i].text != parsed.SrcStr() {
			refuse(t.pos(parsed), "use a variable or a plain constant", "the meaning of this token or macro cannot be pinned down")
		}
	}
}
