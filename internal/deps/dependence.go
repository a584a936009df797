// Package deps finds what ties statement instances to an order: conflicts on memory,
// the exact flow of values, and reductions, whose order is free.
//
// A set of pairs of instances is written over the counters of both statements, those of
// the later instance with a prime: { 0 <= i < n and i' = i + 1 }.
package deps

import (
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
	First, Second *model.Access
	Kind          Kind
	Pairs         presburger.Set
	// Commutes is set if both sides only fold a value into the cell, by the same exact
	// operation. They may then run in either order, though not at the same time.
	Commutes bool

	conflict *conflict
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

// IsCarriedBy reports whether, in the source, the loop at the given depth is the outermost that tells the two ends apart.
func (d Dependence) IsCarriedBy(depth int) bool { return d.conflict.rank == rank(2*depth+1) }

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
