package extract

import (
	"maps"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A scope is what is known at one place in the region.
type scope struct {
	nest   []enclosing    // outermost first
	domain presburger.Set // the values of counters and parameters with which control may get here

	guard       *loops.Expr // the condition on data under which it does; nil if there is none
	speculative bool        // whether data decides that the expression in hand is evaluated

	known   map[*loops.Var][]affinePiece // the values of counters outside their loops
	touched []*loops.Expr                // loads that the source has certainly made
}

// An enclosing is a loop around a scope.
type enclosing struct {
	*model.Loop
	source *loops.Var
	weight float64

	sweep    *sweep     // nil unless the loop could be cut into rows
	position polynomial // the value of source if the loop was cut, and else nil
}

func (sc scope) within(domain presburger.Set) scope {
	sc.domain = domain
	return sc
}

// depthOf returns the position in the nest of the loop that counts with v, or -1.
func (sc scope) depthOf(v *loops.Var) int {
	return slices.IndexFunc(sc.nest, func(l enclosing) bool { return l.source == v })
}

// depthOfName is depthOf for a counter's name in the model.
func (sc scope) depthOfName(name string) int { return slices.Index(sc.counters(), name) }

func (sc scope) counters() []string {
	names := make([]string, len(sc.nest))
	for i, l := range sc.nest {
		names[i] = l.Counter
	}
	return names
}

// forgetting returns the scope without what it knows of the written counters.
func (sc scope) forgetting(written varSet) scope {
	sc.known = maps.Clone(sc.known)
	maps.DeleteFunc(sc.known, func(v *loops.Var, _ []affinePiece) bool { return written[v] })
	sc.touched = slices.DeleteFunc(slices.Clone(sc.touched), func(load *loops.Expr) bool {
		return slices.ContainsFunc(load.Args, written.mentionedBy)
	})
	return sc
}

func (sc scope) knowing(counter *loops.Var, value []affinePiece) scope {
	known := map[*loops.Var][]affinePiece{}
	maps.Copy(known, sc.known)
	known[counter] = value
	sc.known = known
	return sc
}

// touching returns the scope after the source has evaluated e.
func (sc scope) touching(e *loops.Expr) scope {
	if sc.speculative {
		return sc
	}
	if e.Op == loops.Load && e.Var.Rank > 0 && !slices.ContainsFunc(sc.touched, e.Same) {
		sc.touched = append(slices.Clip(sc.touched), e)
	}
	evaluated := e.Args
	if isLazy(e.Op) {
		evaluated = e.Args[:1]
	}
	for _, arg := range evaluated {
		sc = sc.touching(arg)
	}
	return sc
}

// isLazy reports whether the first operand of op decides which others are evaluated.
func isLazy(op loops.Op) bool { return op == loops.Select || op == loops.And || op == loops.Or }
