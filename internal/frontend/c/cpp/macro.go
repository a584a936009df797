package cpp

import (
	"slices"
	"sort"
	"strings"
)

// A Macro is one #define.
type Macro struct {
	Name     string
	Function bool
	Params   []string
	Variadic bool // the last parameter takes all remaining arguments
	Body     []Token
	Builtin  bool // only cc/v4 has it
}

// parseMacro reads the words after #define.
func parseMacro(words []Token, builtin bool) *Macro {
	m := &Macro{Name: words[0].Text, Body: words[1:], Builtin: builtin}
	if len(m.Body) == 0 || m.Body[0].Text != "(" || m.Body[0].Spaced {
		return m
	}
	m.Function = true
	for i := 2; i < len(words); i++ {
		switch word := words[i].Text; {
		case word == ")":
			m.Body = words[i+1:]
			return m
		case word == "...":
			m.Variadic = true
			if !IsIdentifier(words[i-1].Text) {
				m.Params = append(m.Params, "__VA_ARGS__")
			}
		case word != ",":
			m.Params = append(m.Params, word)
		}
	}
	return m
}

// Equal reports whether two definitions, which may be nil, say the same.
func (m *Macro) Equal(n *Macro) bool {
	return m == n || m != nil && n != nil && m.Function == n.Function && slices.Equal(m.Params, n.Params) && Spell(Pieces(m.Body)) == Spell(Pieces(n.Body))
}

// A MacroHistory records what each name was defined as, at each time during preprocessing.
type MacroHistory struct {
	time    int
	changes map[string][]macroChange
	pushed  map[string][]*Macro
	// Definitions holds every #define in every file read, skipped groups included.
	Definitions map[string][]*Macro
}

type macroChange struct {
	time int
	to   *Macro // nil for #undef
}

// NewMacroHistory returns a history in which nothing is defined.
func NewMacroHistory() *MacroHistory {
	return &MacroHistory{changes: map[string][]macroChange{}, pushed: map[string][]*Macro{}, Definitions: map[string][]*Macro{}}
}

// ChangeBy returns the function that carries out a directive, or nil if it changes no macro.
func (h *MacroHistory) ChangeBy(it Item, builtin bool) func() {
	switch directive := it.Directive(); {
	case directive == "define" && len(it.Words) > 1:
		m := parseMacro(it.Words[1:], builtin)
		h.Definitions[m.Name] = append(h.Definitions[m.Name], m)
		return func() { h.set(m.Name, m) }
	case directive == "undef" && len(it.Words) > 1:
		return func() { h.set(it.Words[1].Text, nil) }
	case it.Pragma() == "push_macro" && len(it.Words) > 3:
		name := strings.Trim(it.Words[3].Text, `"`)
		return func() { h.pushed[name] = append(h.pushed[name], h.Now().Lookup(name)) }
	case it.Pragma() == "pop_macro" && len(it.Words) > 3:
		return func() { h.pop(strings.Trim(it.Words[3].Text, `"`)) }
	}
	return nil
}

func (h *MacroHistory) set(name string, m *Macro) {
	h.time++
	h.changes[name] = append(h.changes[name], macroChange{h.time, m})
}

func (h *MacroHistory) pop(name string) {
	if stack := h.pushed[name]; len(stack) > 0 {
		h.set(name, stack[len(stack)-1])
		h.pushed[name] = stack[:len(stack)-1]
	}
}

// MayReplace reports whether name is an object-like macro at some place, in some build.
func (h *MacroHistory) MayReplace(name string) bool {
	return slices.ContainsFunc(h.Definitions[name], func(m *Macro) bool { return !m.Function })
}

// Reach returns the words, and all words that any definition of one of them could bring in.
func (h *MacroHistory) Reach(words []string) map[string]bool {
	reached := map[string]bool{}
	for i := 0; i < len(words); i++ {
		if reached[words[i]] {
			continue
		}
		reached[words[i]] = true
		for _, m := range h.Definitions[words[i]] {
			for _, t := range m.Body {
				if !slices.Contains(m.Params, t.Text) {
					words = append(words, t.Text)
				}
			}
		}
	}
	return reached
}

// A MacroTable holds the macros that are defined at one place.
type MacroTable struct {
	history *MacroHistory
	time    int
}

// Now returns the macros as they are after the changes so far.
func (h *MacroHistory) Now() MacroTable { return MacroTable{h, h.time} }

// Lookup returns the macro with a name, or nil.
func (t MacroTable) Lookup(name string) *Macro {
	changes := t.history.changes[name]
	if n := sort.Search(len(changes), func(i int) bool { return changes[i].time > t.time }); n > 0 {
		return changes[n-1].to
	}
	return nil
}
