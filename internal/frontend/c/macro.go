package c

import (
	"slices"
	"sort"
	"strings"
)

// A macro is one #define.
type macro struct {
	name     string
	function bool
	params   []string
	variadic bool // the last parameter takes all remaining arguments
	body     []token
	builtin  bool // only cc/v4 has it
}

// parseMacro reads the words after #define.
func parseMacro(words []token, builtin bool) *macro {
	m := &macro{name: words[0].text, body: words[1:], builtin: builtin}
	if len(m.body) == 0 || m.body[0].text != "(" || m.body[0].spaced {
		return m
	}
	m.function = true
	for i := 2; i < len(words); i++ {
		switch word := words[i].text; {
		case word == ")":
			m.body = words[i+1:]
			return m
		case word == "...":
			m.variadic = true
			if !isIdentifier(words[i-1].text) {
				m.params = append(m.params, "__VA_ARGS__")
			}
		case word != ",":
			m.params = append(m.params, word)
		}
	}
	return m
}

// equal reports whether two definitions, which may be nil, say the same.
func (m *macro) equal(n *macro) bool {
	return m == n || m != nil && n != nil && m.function == n.function && slices.Equal(m.params, n.params) && spell(pieces(m.body)) == spell(pieces(n.body))
}

// A macroHistory records what each name was defined as, at each time during preprocessing.
type macroHistory struct {
	time    int
	changes map[string][]macroChange
	pushed  map[string][]*macro
	// definitions holds every #define in every file read, skipped groups included.
	definitions map[string][]*macro
}

type macroChange struct {
	time int
	to   *macro // nil for #undef
}

func newMacroHistory() *macroHistory {
	return &macroHistory{changes: map[string][]macroChange{}, pushed: map[string][]*macro{}, definitions: map[string][]*macro{}}
}

// changeBy returns the function that carries out a directive, or nil if it changes no macro.
func (h *macroHistory) changeBy(it item, builtin bool) func() {
	switch directive := it.directive(); {
	case directive == "define" && len(it.words) > 1:
		m := parseMacro(it.words[1:], builtin)
		h.definitions[m.name] = append(h.definitions[m.name], m)
		return func() { h.set(m.name, m) }
	case directive == "undef" && len(it.words) > 1:
		return func() { h.set(it.words[1].text, nil) }
	case it.pragma() == "push_macro" && len(it.words) > 3:
		name := strings.Trim(it.words[3].text, `"`)
		return func() { h.pushed[name] = append(h.pushed[name], h.now().lookup(name)) }
	case it.pragma() == "pop_macro" && len(it.words) > 3:
		return func() { h.pop(strings.Trim(it.words[3].text, `"`)) }
	}
	return nil
}

func (h *macroHistory) set(name string, m *macro) {
	h.time++
	h.changes[name] = append(h.changes[name], macroChange{h.time, m})
}

func (h *macroHistory) pop(name string) {
	if stack := h.pushed[name]; len(stack) > 0 {
		h.set(name, stack[len(stack)-1])
		h.pushed[name] = stack[:len(stack)-1]
	}
}

// mayReplace reports whether name is an object-like macro at some place, in some build.
func (h *macroHistory) mayReplace(name string) bool {
	return slices.ContainsFunc(h.definitions[name], func(m *macro) bool { return !m.function })
}

// reach returns the words, and all words that any definition of one of them could bring in.
func (h *macroHistory) reach(words []string) map[string]bool {
	reached := map[string]bool{}
	for i := 0; i < len(words); i++ {
		if reached[words[i]] {
			continue
		}
		reached[words[i]] = true
		for _, m := range h.definitions[words[i]] {
			for _, t := range m.body {
				if !slices.Contains(m.params, t.text) {
					words = append(words, t.text)
				}
			}
		}
	}
	return reached
}

// A macroTable holds the macros that are defined at one place.
type macroTable struct {
	history *macroHistory
	time    int
}

func (h *macroHistory) now() macroTable { return macroTable{h, h.time} }

func (t macroTable) lookup(name string) *macro {
	changes := t.history.changes[name]
	if n := sort.Search(len(changes), func(i int) bool { return changes[i].time > t.time }); n > 0 {
		return changes[n-1].to
	}
	return nil
}
