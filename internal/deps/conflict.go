// Package deps finds what ties statement instances to an order: conflicts on memory,
// the exact flow of values, and reductions, whose order is free.
//
// A set of pairs of instances is written over the counters of both statements, those of
// the later instance with a prime: { 0 <= i < n and i' = i + 1 }.
package deps

import (
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A Kind is a set of kinds of dependence.
type Kind uint8

// The kinds.
const (
	Flow   Kind = 1 << iota // a write, then a read
	Anti                    // a read, then a write
	Output                  // a write, then a write
)

func (k Kind) String() string {
	var names []string
	for bit, name := range []string{"flow", "anti", "output"} {
		if k&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Replace(strings.Join(names, " and "), " and ", ", ", max(len(names)-2, 0))
}

// A Dependence is a set of pairs of instances that touch the same cell, at least one of
// them writing it, with the instance of From first in the source.
type Dependence struct {
	From, To      *schedule.Leaf
	First, Second model.Access
	Kind          Kind
	Pairs         presburger.Set
	// Commutes is set if both sides only fold a value into the cell, by the same exact
	// operation. They may then run in either order, though not at the same time.
	Commutes bool
}

// Distance returns how much later the second instance is than the first, where they
// stand at the given positions.
func (d Dependence) Distance(from, to presburger.Expr) presburger.Expr {
	return to.Substitute(Primes(d.To.Statement)).Sub(from)
}

// DistanceAt returns the distance in the loop at the given depth, which encloses both leaves.
func (d Dependence) DistanceAt(depth int) presburger.Expr {
	return d.Distance(d.From.Path[depth].At, d.To.Path[depth].At)
}

// StaysWithin reports whether both ends of every pair share an iteration of the loop at the given depth.
func (d Dependence) StaysWithin(depth int) bool {
	return d.Pairs.Implies(presburger.Constraint{Expr: d.DistanceAt(depth), Equality: true})
}

// Inside returns the pairs that share an iteration of the given number of outer loops.
func (d Dependence) Inside(depth int) presburger.Set {
	same := make([]presburger.Constraint, depth)
	for outer := range same {
		same[outer] = presburger.Constraint{Expr: d.DistanceAt(outer), Equality: true}
	}
	return d.Pairs.And(same...)
}

// Primes returns the substitution that primes the statement's counters.
func Primes(s *model.Statement) map[string]presburger.Expr {
	primes := make(map[string]presburger.Expr, len(s.Loops))
	for _, loop := range s.Loops {
		primes[loop.Counter] = presburger.Var(loop.Counter + "'")
	}
	return primes
}

// An Analysis answers questions about one region, and remembers the answers.
type Analysis struct {
	region    *model.Region
	conflicts map[[2]*model.Statement][]Dependence
	dataflow  map[*model.Array]*Dataflow
}

// New returns an analysis of the region.
func New(region *model.Region) *Analysis {
	return &Analysis{region, map[[2]*model.Statement][]Dependence{}, map[*model.Array]*Dataflow{}}
}

// Between returns all dependences from one leaf to another, direct or not. Packed
// buffers have none: they hold copies, and the copying leaf carries the dependences.
func (a *Analysis) Between(tree *schedule.Tree, from, to *schedule.Leaf) []Dependence {
	key := [2]*model.Statement{from.Statement, to.Statement}
	found, known := a.conflicts[key]
	if !known {
		found = a.findConflicts(tree, from, to)
		a.conflicts[key] = found
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].From, found[i].To = from, to
	}
	return found
}

// Within returns the dependences that lie inside one execution of the nest.
func (a *Analysis) Within(tree *schedule.Tree, nest schedule.Nest) []Dependence {
	var open []Dependence
	for _, from := range nest.Leaves {
		for _, to := range nest.Leaves {
			for _, d := range a.Between(tree, from, to) {
				if d.Pairs = d.Inside(nest.Depth); nest.Depth == 0 || !d.Pairs.IsEmpty() {
					open = append(open, d)
				}
			}
		}
	}
	return open
}

func (a *Analysis) findConflicts(tree *schedule.Tree, from, to *schedule.Leaf) []Dependence {
	var found []Dependence
	fold := ReductionOf(from.Statement)
	sameFold := fold != NotReduction && fold == ReductionOf(to.Statement)
	for _, x := range touches(from.Statement) {
		for _, y := range touches(to.Statement) {
			kind := x.then(y)
			if x.Array != y.Array || kind == 0 {
				continue
			}
			if buffer := tree.Buffer(x.Array); buffer != nil && buffer.Packed {
				continue
			}
			meet := sameCell(from.Statement, x.Access, to.Statement, y.Access)
			for _, order := range a.before(from.Source, to.Source, from.Role < to.Role) {
				if pairs := meet.And(order...); !pairs.IsEmpty() {
					found = append(found, Dependence{First: x.Access, Second: y.Access, Kind: kind,
						Pairs: pairs, Commutes: sameFold && x.writes && y.writes})
				}
			}
		}
	}
	return found
}

// A touch is all that a statement does to one cell.
type touch struct {
	model.Access
	reads, writes bool
}

func touches(s *model.Statement) []touch {
	all := []touch{{Access: s.Write, writes: true}}
	for _, read := range s.Reads {
		if read.SameCell(s.Write) {
			all[0].reads = true
		} else {
			all = append(all, touch{Access: read, reads: true})
		}
	}
	return all
}

func (x touch) then(y touch) Kind {
	var kind Kind
	if x.writes && y.reads {
		kind |= Flow
	}
	if x.reads && y.writes {
		kind |= Anti
	}
	if x.writes && y.writes {
		kind |= Output
	}
	return kind
}

// sameCell returns the pairs of instances in which the two accesses meet.
func sameCell(s *model.Statement, x model.Access, t *model.Statement, y model.Access) presburger.Set {
	primes := Primes(t)
	pairs := s.Domain.Intersect(t.Domain.Substitute(primes))
	for i, subscript := range x.Subscripts {
		pairs = pairs.And(presburger.EQ(subscript, y.Subscripts[i].Substitute(primes)))
	}
	return pairs
}

// before returns the ways in which an instance of s precedes an instance of t in the
// source, outermost loop first. With orSame set, an instance precedes itself.
func (a *Analysis) before(s, t *model.Statement, orSame bool) [][]presburger.Constraint {
	var ways [][]presburger.Constraint
	var same []presburger.Constraint
	primes := Primes(t)
	for depth := 0; depth < min(len(s.Loops), len(t.Loops)) && s.Loops[depth] == t.Loops[depth]; depth++ {
		first := schedule.Rising(s.Loops[depth])
		second := first.Substitute(primes)
		ways = append(ways, append(slices.Clone(same), presburger.LT(first, second)))
		same = append(same, presburger.EQ(first, second))
	}
	if s == t && orSame || slices.Index(a.region.Statements, s) < slices.Index(a.region.Statements, t) {
		ways = append(ways, same)
	}
	return ways
}
