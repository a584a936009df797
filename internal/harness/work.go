package harness

import (
	"math/rand/v2"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// Work is what one call does, by the model. It is all 0 if the model does not say.
type Work struct {
	Iterations float64 `json:"iterations"` // of the innermost loops
	Flops      float64 `json:"flops"`      // floating-point operations of the source; a call counts as one
	Bytes      float64 `json:"bytes"`      // of the arrays: once if read or written, twice if both
}

func (l *layout) work() (Work, error) {
	var work Work
	if l.shape.hasHidden() {
		return work, nil
	}
	err := presburger.Try(func() error {
		trips := map[*model.Loop]float64{}
		type use struct {
			port    *loops.Port
			written bool
		}
		cells := map[use]float64{}
		for _, st := range l.shape.statements {
			domain := st.domain.Substitute(l.at)
			count := countPoints(domain, st.Counters())
			work.Flops += count * float64(flopsOf(st.Statement))
			if loop := l.shape.innermostLoop(st); loop != nil {
				work.Iterations += max(0, count-trips[loop])
				trips[loop] = max(trips[loop], count)
			}
			for _, t := range st.touches {
				key := use{t.port, t.written}
				touched := min(count, l.cellsOf(domain, t))
				work.Bytes += max(0, touched-cells[key]) * float64(t.port.Type.Size())
				cells[key] = max(cells[key], touched)
			}
		}
		return nil
	})
	return work, err
}

// cellsOf bounds the number of cells that an access touches.
func (l *layout) cellsOf(domain presburger.Set, t touch) float64 {
	cells := 1.0
	for _, subscript := range t.subscripts {
		used, _ := rangeOf(domain, subscript.Substitute(l.at))
		cells *= float64(used.length())
	}
	f := l.footprints[t.port]
	return min(cells, float64(f.cells.length())*float64(f.columns.length()))
}

// innermostLoop returns the statement's own loop, unless that has other loops in it.
func (s *shape) innermostLoop(st *statement) *model.Loop {
	depth := len(st.Loops)
	if depth == 0 || slices.ContainsFunc(s.statements, func(other *statement) bool {
		return len(other.Loops) > depth && other.Loops[depth-1] == st.Loops[depth-1]
	}) {
		return nil
	}
	return st.Loops[depth-1]
}

func flopsOf(s *model.Statement) int {
	flops := 0
	s.Walk(func(e *loops.Expr) bool {
		if e.Type.IsFloat() && slices.Contains([]loops.Op{loops.Add, loops.Sub, loops.Mul, loops.Div, loops.Minimum, loops.Maximum, loops.Call}, e.Op) {
			flops++
		}
		return true
	})
	return flops
}

// countPoints returns the size of a domain without parameters. That is exact for a box and for a small
// domain. Of any other it is an estimate, within about 1%, from the share of points in its box that it holds.
func countPoints(domain presburger.Set, counters []string) float64 {
	const maxProbes = 1 << 16
	if domain.IsEmpty() {
		return 0
	}
	b, full := boxOf(domain, counters), presburger.Where()
	for i, name := range counters {
		full = full.And(presburger.GE(presburger.Var(name), presburger.Const(b[i].low)), presburger.LE(presburger.Var(name), presburger.Const(b[i].high)))
	}
	if full.IsSubset(domain) {
		return b.volume()
	}
	probes, inside := int64(min(b.volume(), maxProbes)), 0.0
	random, cases, at := rand.New(rand.NewPCG(0, 0)), domain.Gist(full).Disjuncts(), map[string]int64{}
	broken := func(c presburger.Constraint) bool {
		slack := c.Expr.Eval(at)
		return slack < 0 || c.Equality && slack != 0
	}
	for probe := range probes {
		for i, name := range counters {
			if length := b[i].length(); b.volume() > maxProbes {
				at[name] = b[i].low + random.Int64N(length)
			} else {
				at[name], probe = b[i].low+probe%length, probe/length
			}
		}
		if slices.ContainsFunc(cases, func(cs []presburger.Constraint) bool { return !slices.ContainsFunc(cs, broken) }) {
			inside++
		}
	}
	return b.volume() * inside / float64(probes)
}
