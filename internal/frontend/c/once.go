package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// A mention is a use of a function's name in the body of another.
type mention struct {
	by     string
	inLoop bool
}

// A callGraph tells which functions the file shows to run only once or twice.
type callGraph struct {
	mentions map[string][]mention
	once     map[string]bool
}

func newCallGraph(definitions []*cc.FunctionDefinition) *callGraph {
	g := &callGraph{mentions: map[string][]mention{}, once: map[string]bool{"main": true}}
	for _, definition := range definitions {
		g.note(definition.CompoundStatement, mention{by: definition.Declarator.Name()})
	}
	return g
}

func (g *callGraph) note(body cc.Node, here mention) {
	walk(body, func(n cc.Node) bool {
		switch n := n.(type) {
		case *cc.IterationStatement:
			if !here.inLoop {
				g.note(n, mention{here.by, true})
				return false
			}
		case *cc.PrimaryExpression:
			if d := declaratorOf(n); d != nil && d.Type().Kind() == cc.Function {
				g.mentions[d.Name()] = append(g.mentions[d.Name()], here)
			}
		}
		return true
	})
}

// runsOnce reports whether main reaches a function, and never through a loop. One that the file
// does not call is part of a library, whose users may call it any number of times.
func (g *callGraph) runsOnce(function string) bool {
	if _, known := g.once[function]; !known {
		g.once[function] = false // recursion is a loop
		mentions := g.mentions[function]
		g.once[function] = len(mentions) > 0 && !slices.ContainsFunc(mentions, func(m mention) bool { return m.inLoop || !g.runsOnce(m.by) })
	}
	return g.once[function]
}

// isRepeated reports whether the region may be entered again and again.
func (s *site) isRepeated() bool {
	if s.calls == nil {
		s.calls = newCallGraph(s.definitions)
	}
	return len(s.loops) > 0 || !s.calls.runsOnce(s.fn.Declarator.Name())
}
