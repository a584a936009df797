package deps

import (
	"slices"
	"sync"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// A Read is one read of a source statement.
type Read struct {
	Statement *model.Statement
	Number    int
}

// Access returns the cell that is read.
func (r Read) Access() model.Access { return r.Statement.Reads[r.Number] }

// A ValueFlow pairs instances of a read with the write whose value each one sees.
type ValueFlow struct {
	Writer *model.Statement
	Reader Read
	Pairs  presburger.Set
}

// A Dataflow says where each value of one array comes from in the source.
type Dataflow struct {
	Flows  []ValueFlow // in the order of their writers
	LiveIn []Read      // the reads that may see a value from before the region
	// Final holds, for each writer, the instances whose value no later one overwrites.
	// It is empty unless the array is live after the region.
	Final map[*model.Statement]presburger.Set
}

// Dataflow returns the exact flow of values through an array of the source.
//
// A write reaches a later read of its cell unless another write comes between them, so
// the flow is the set of conflicts less those that can be extended by a third instance.
// In `for i { s = 0; for k { s += a[k]; } }` every `s = 0` conflicts with all later
// updates, but only the pairs i' = i, k' = 0 survive. (Pugh and Wonnacott, "An exact
// method for analysis of value-based array data dependences", 1993.)
//
// It panics with a [presburger.LimitError] if too many writers overlap.
func (a *Analysis) Dataflow(array *model.Array) *Dataflow {
	if a.dataflow[array] == nil {
		a.dataflow[array] = sync.OnceValue(func() *Dataflow { return a.findDataflow(array) })
	}
	return a.dataflow[array]()
}

// A tracer finds the dataflow of one array.
type tracer struct {
	*Analysis
	found    Dataflow
	writers  []*model.Statement
	contests allowance
}

// A candidate is a set of writes whose values may survive, over the writer's counters and perhaps other names.
type candidate struct {
	writer *model.Statement
	writes presburger.Set
}

func (a *Analysis) findDataflow(array *model.Array) *Dataflow {
	t := &tracer{Analysis: a, found: Dataflow{Final: map[*model.Statement]presburger.Set{}}, writers: a.writersOf(array), contests: fullAllowance}
	for _, s := range a.region.Statements {
		for number, read := range s.Reads {
			if read.Array == array {
				t.traceRead(Read{s, number})
			}
		}
	}
	if array.LiveOut {
		t.traceFinal()
	}
	slices.SortStableFunc(t.found.Flows, func(f, g ValueFlow) int { return a.positions[f.Writer] - a.positions[g.Writer] })
	return &t.found
}

func (a *Analysis) writersOf(array *model.Array) []*model.Statement {
	return slices.DeleteFunc(slices.Clone(a.region.Statements), func(s *model.Statement) bool { return s.Write.Array != array })
}

// traceRead looks for the sources of a read from the nearest outwards: first in the same
// iteration of all loops, then in earlier iterations of ever more outer ones. Instances
// that are settled at one rank need no look at the next, which keeps the sets small.
func (t *tracer) traceRead(read Read) {
	reader := read.Statement
	open := reader.Domain.Substitute(Primes(reader))
	for r := rank(2 * len(reader.Loops)); r >= 0 && !open.IsEmpty(); r-- {
		for rest := t.earlier(read, r); len(rest) > 0 && !open.IsEmpty(); {
			split := startOfNearest(rest, r)
			open, rest = t.settle(read, open, rest[split:]), rest[:split]
		}
	}
	if !open.IsEmpty() {
		t.found.LiveIn = append(t.found.LiveIn, read)
	}
}

// startOfNearest returns the index of the first candidate whose writes may interleave with those of the last.
// At a rank that the text decides, the candidates before it have all run by then.
func startOfNearest(candidates []candidate, r rank) int {
	last := candidates[len(candidates)-1].writer
	return slices.IndexFunc(candidates, func(c candidate) bool { return r%2 == 1 || c.writer == last || rank(2*sharedLoops(c.writer, last)) > r })
}

// settle records the flows from the candidates to the open instances of a read, and returns those that none reaches.
func (t *tracer) settle(read Read, open presburger.Set, candidates []candidate) presburger.Set {
	var settled presburger.Set
	for i, c := range candidates {
		reaching := c.writes.Intersect(open)
		if reaching.IsEmpty() {
			continue
		}
		settled = settled.Union(reaching.Eliminate(c.writer.Counters()...))
		if reaching = t.surviving(reaching, i, candidates); !reaching.IsEmpty() {
			t.found.Flows = append(t.found.Flows, ValueFlow{c.writer, read, reaching.Coalesce()})
		}
	}
	return open.Subtract(settled).Coalesce()
}

// earlier returns the pairs of a write and a later read of one cell whose order is decided at the given rank.
func (t *tracer) earlier(read Read, r rank) []candidate {
	reading := t.touchOf(read.Statement, read.Access())
	var candidates []candidate
	for _, writer := range t.writers {
		if t.isScreened(neighbour{writer, forwards}, read.Statement, r) {
			continue
		}
		for _, c := range t.conflictsWith(t.writeOf(writer), reading) {
			if c.rank == r {
				candidates = append(candidates, candidate{writer, c.pairs})
			}
		}
	}
	return candidates
}

func (t *tracer) traceFinal() {
	t.contests = unlimited // they are only quadratic in number
	var candidates []candidate
	for _, writer := range t.writers {
		if t.coverOf(neighbour{writer, forwards}) == nil {
			candidates = append(candidates, candidate{writer, writer.Domain})
		}
	}
	for i, c := range candidates {
		if final := t.surviving(c.writes, i, candidates).Simplify().Coalesce(); !final.IsEmpty() {
			t.found.Final[c.writer] = final
		}
	}
}

// surviving removes from writes, which are some of those of candidates[own], the ones that any
// candidate overwrites. Names other than the counters of the writers mean the same in all sets.
// The next writer most often overwrites all, so it comes first.
func (t *tracer) surviving(writes presburger.Set, own int, candidates []candidate) presburger.Set {
	writer := candidates[own].writer
	for _, rival := range slices.Concat(candidates[own+1:], candidates[:own+1]) {
		for _, overwriting := range t.conflictsWith(t.writeOf(writer), t.writeOf(rival.writer)) {
			t.contests.spend(rival.writer)
			aside, fromPrimed := setAside(rival.writer)
			hidden := overwriting.pairs.Substitute(fromPrimed).Intersect(rival.writes.Substitute(aside))
			if rest, changed := without(writes, hidden, rival.writer); changed {
				if writes = rest; writes.IsEmpty() {
					return writes
				}
			}
		}
	}
	return writes
}
