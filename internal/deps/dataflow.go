package deps

import (
	"slices"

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
	Flows  []ValueFlow
	LiveIn []Read // the reads that may see a value from before the region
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
func (a *Analysis) Dataflow(array *model.Array) *Dataflow {
	if known := a.dataflow[array]; known != nil {
		return known
	}
	writers := slices.DeleteFunc(slices.Clone(a.region.Statements), func(s *model.Statement) bool { return s.Write.Array != array })
	flow := &Dataflow{Final: map[*model.Statement]presburger.Set{}}
	for _, s := range a.region.Statements {
		for number, read := range s.Reads {
			if read.Array == array {
				a.traceRead(flow, Read{s, number}, writers)
			}
		}
	}
	if array.LiveOut {
		domains := make([]presburger.Set, len(writers))
		for i, writer := range writers {
			domains[i] = writer.Domain
		}
		for i, writer := range writers {
			if final := a.surviving(writer.Domain, i, writers, domains).Simplify().Coalesce(); !final.IsEmpty() {
				flow.Final[writer] = final
			}
		}
	}
	a.dataflow[array] = flow
	return flow
}

// traceRead looks for the sources of a read from the nearest outwards: first in the same
// iteration of all loops, then in earlier iterations of ever more outer ones. Instances
// that are settled at one depth need no look at the next, which keeps the sets small.
func (a *Analysis) traceRead(flow *Dataflow, read Read, writers []*model.Statement) {
	reader := read.Statement
	open := reader.Domain.Substitute(Primes(reader))
	for rank := 2 * len(reader.Loops); rank >= 0 && !open.IsEmpty(); rank-- {
		// An even rank is textual order inside rank/2 loops; an odd one is an earlier
		// iteration of the loop at depth rank/2.
		var settled presburger.Set
		earlier := make([]presburger.Set, len(writers))
		for i, writer := range writers {
			earlier[i] = a.earlier(writer, read, rank)
		}
		for i, writer := range writers {
			reaching := earlier[i].Intersect(open)
			if reaching.IsEmpty() {
				continue
			}
			settled = settled.Union(reaching.Eliminate(writer.Counters()...))
			if reaching = a.surviving(reaching, i, writers, earlier); !reaching.IsEmpty() {
				flow.Flows = append(flow.Flows, ValueFlow{writer, read, reaching.Coalesce()})
			}
		}
		open = open.Subtract(settled).Coalesce()
	}
	if !open.IsEmpty() {
		flow.LiveIn = append(flow.LiveIn, read)
	}
}

// earlier returns the pairs of a write and a later read of one cell whose order is decided at the given rank.
func (a *Analysis) earlier(writer *model.Statement, read Read, rank int) presburger.Set {
	for _, order := range a.before(writer, read.Statement, false) {
		decided := 2 * len(order)
		if len(order) > 0 && !order[len(order)-1].Equality {
			decided--
		}
		if decided == rank {
			return sameCell(writer, writer.Write, read.Statement, read.Access()).And(order...)
		}
	}
	return presburger.Set{}
}

// surviving removes from writes, which are instances of writers[own], those that one of the rivals
// overwrites; there is a set of them for each writer. The next writer most often overwrites all, so it comes first.
func (a *Analysis) surviving(writes presburger.Set, own int, writers []*model.Statement, rivals []presburger.Set) presburger.Set {
	for n := 1; n <= len(writers) && !writes.IsEmpty(); n++ {
		i := (own + n) % len(writers)
		writes = a.withoutOverwritten(writes, writers[own], writers[i], rivals[i])
	}
	return writes
}

// withoutOverwritten removes from writes, a set over the writer's counters, the instances
// that are followed by a write to the same cell among rivals, a set over the rival's
// counters. Any other names in the two sets mean the same in both.
func (a *Analysis) withoutOverwritten(writes presburger.Set, writer, rival *model.Statement, rivals presburger.Set) presburger.Set {
	aside, fromPrimed, names := setAside(rival)
	meet := sameCell(writer, writer.Write, rival, rival.Write)
	for _, order := range a.before(writer, rival, false) {
		hidden := meet.And(order...).Substitute(fromPrimed).Intersect(rivals.Substitute(aside))
		if !hidden.Intersect(writes).IsEmpty() {
			writes = writes.Subtract(hidden.Eliminate(names...))
		}
	}
	return writes
}
