package deps

import (
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// An Analysis answers questions about one region, and remembers the answers.
type Analysis struct {
	region    *model.Region
	positions map[*model.Statement]int // of the source statements
	touches   map[*model.Statement][]touch
	shapes    map[string]shape
	conflicts map[meeting][]conflict
	covers    map[neighbour]*model.Statement
	dataflow  map[*model.Array]func() *Dataflow
	webs      map[*model.Statement]Web

	crossingsLeft allowance // for Direct
}

// New returns an analysis of the region.
func New(region *model.Region) *Analysis {
	a := &Analysis{region: region, positions: map[*model.Statement]int{}, touches: map[*model.Statement][]touch{},
		shapes: map[string]shape{}, conflicts: map[meeting][]conflict{}, covers: map[neighbour]*model.Statement{},
		dataflow: map[*model.Array]func() *Dataflow{}, webs: map[*model.Statement]Web{}, crossingsLeft: fullAllowance}
	for i, s := range region.Statements {
		a.positions[s] = i
	}
	return a
}

// Between returns all dependences from one leaf to another, direct or not. Packed
// buffers have none: they hold copies, and the copying leaf carries the dependences.
func (a *Analysis) Between(tree *schedule.Tree, from, to *schedule.Leaf) []Dependence {
	return a.appendBetween(nil, tree, from, to)
}

func (a *Analysis) appendBetween(found []Dependence, tree *schedule.Tree, from, to *schedule.Leaf) []Dependence {
	later := a.touchesOf(to.Statement)
	for _, x := range a.touchesOf(from.Statement) {
		for _, y := range later {
			if x.Array != y.Array {
				continue
			}
			if buffer := tree.Buffer(x.Array); buffer != nil && buffer.Packed {
				continue
			}
			conflicts := a.conflictsOf(x, y, a.orderOf(from.Source, to.Source, from.Role < to.Role))
			for i := range conflicts {
				found = append(found, Dependence{From: from, To: to, First: x.Access, Second: y.Access, Kind: x.then(y),
					Pairs: conflicts[i].pairs, Commutes: x.fold != NotReduction && x.fold == y.fold, conflict: &conflicts[i]})
			}
		}
		later = later[:1] // all other touches of from only read
	}
	return found
}

// Within returns the dependences that lie inside one execution of the nest.
func (a *Analysis) Within(tree *schedule.Tree, nest schedule.Nest) []Dependence {
	// What is left of a conflict follows from where the outer loops put its two ends.
	type question struct {
		conflict *conflict
		from, to shape
	}
	type answer struct {
		pairs presburger.Set
		open  bool
	}
	answers, places := map[question]answer{}, make([]shape, len(nest.Leaves))
	for i, leaf := range nest.Leaves {
		var outer strings.Builder
		for _, level := range leaf.Path[:nest.Depth] {
			outer.WriteString(level.At.String() + ";")
		}
		places[i] = a.shapeOf(outer.String())
	}
	var open, between []Dependence
	for i, from := range nest.Leaves {
		for j, to := range nest.Leaves {
			between = a.appendBetween(between[:0], tree, from, to)
			for _, d := range between {
				q := question{d.conflict, places[i], places[j]}
				inside, known := answers[q]
				if !known {
					inside.pairs = d.Inside(nest.Depth)
					inside.open = nest.Depth == 0 || !inside.pairs.IsEmpty()
					answers[q] = inside
				}
				if d.Pairs = inside.pairs; inside.open {
					open = append(open, d)
				}
			}
		}
	}
	return open
}

// A conflict holds the pairs of instances in which two touches meet, and whose order is decided at one rank.
type conflict struct {
	rank  rank
	pairs presburger.Set
}

// A meeting is all that the conflicts of two touches depend on. The pairs of statements are
// quadratic in number, but a large region repeats a few domains and subscripts.
type meeting struct {
	first, second shape
	order         order
}

// conflictsOf returns the conflicts in which x comes before y, outermost loop first.
func (a *Analysis) conflictsOf(x, y touch, o order) []conflict {
	key := meeting{x.shape, y.shape, o}
	found, known := a.conflicts[key]
	if known || areApart(x.Access, y.Access) {
		return found
	}
	meet := sameCell(x.statement, x.Access, y.statement, y.Access)
	for _, w := range o.ways(y.statement) {
		if meet.Meets(w.holds...) {
			found = append(found, conflict{w.rank, meet.And(w.holds...)})
		}
	}
	a.conflicts[key] = found
	return found
}

// conflictsWith is conflictsOf for two touches of the source.
func (a *Analysis) conflictsWith(x, y touch) []conflict {
	return a.conflictsOf(x, y, a.orderOf(x.statement, y.statement, false))
}

// areApart reports whether a constant subscript tells two accesses apart.
func areApart(x, y *model.Access) bool {
	return !slices.EqualFunc(x.Subscripts, y.Subscripts, func(e, f presburger.Expr) bool {
		return !e.IsConstant() || !f.IsConstant() || e.Constant() == f.Constant()
	})
}

// sameCell returns the pairs of instances in which the two accesses meet.
func sameCell(s *model.Statement, x *model.Access, t *model.Statement, y *model.Access) presburger.Set {
	primes := Primes(t)
	same := make([]presburger.Constraint, len(x.Subscripts))
	for i, subscript := range x.Subscripts {
		same[i] = presburger.EQ(subscript, y.Subscripts[i].Substitute(primes))
	}
	return s.Domain.Intersect(t.Domain.Substitute(primes)).And(same...)
}
