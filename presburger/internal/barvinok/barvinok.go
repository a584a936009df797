// Package barvinok counts the integer points of a polytope, in a time that depends on the
// number of digits of its constraints and not on the number of its points.
//
// Write a set of points as the sum of the monomials x^p. For a cone that a basis of the lattice
// spans, the sum is a product of geometric series. For a polytope, it is the sum over the cones at its
// vertices (Brion), and each of those is a short signed sum of such simple cones (Barvinok):
//
//	0 <= i <= 99   is   x^0/(1 - x) + x^99/(1 - 1/x),   which tends to 100 as x tends to 1.
//
// Each constraint is first loosened by a random fraction of 1. That adds no integer point, but
// leaves a polytope of full dimension in which just d facets meet at each vertex.
//
// See Barvinok, "A polynomial time algorithm for counting integral points in polyhedra when
// the dimension is fixed" (1994).
package barvinok

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// unit stands for 1 in fixed-point numbers.
const unit = 1 << 60

// A facet says that normal·x >= level/unit.
type facet struct {
	normal exact.Vector
	level  exact.Int
}

type counter struct {
	facets []facet
	work   *budget.Budget
	series
	sum exact.Int // in fixed point; each term is off by less than 1/unit
}

// Count returns the number of integer points at which all the affine forms are non-negative,
// or false if it is infinite. One such point must be given.
func Count(forms []exact.Vector, point exact.Vector, work *budget.Budget) (exact.Int, bool) {
	random := rand.New(rand.NewPCG(1, 1))
	c := &counter{work: work, series: newSeries(len(point)-1, random)}
	for _, form := range forms {
		c.facets = append(c.facets, facet{form[1:], form[0].Mul(exact.New(unit)).Plus(1 + random.Int64N(unit-1)).Neg()})
	}
	first, bounded := c.firstVertex(point[1:])
	if !bounded {
		return exact.Int{}, false
	}
	pending, seen := [][]int{first}, map[string]bool{fmt.Sprint(first): true}
	for ; len(pending) > 0; pending = pending[1:] {
		v := c.vertexOf(c.pick(pending[0]))
		c.decompose(v, v.cone, 1)
		for edge := range pending[0] {
			next := slices.Clone(pending[0])
			if next[edge] = c.blocker(v, edge); next[edge] < 0 {
				return exact.Int{}, false
			}
			slices.Sort(next)
			if key := fmt.Sprint(next); !seen[key] {
				pending, seen[key] = append(pending, next), true
			}
		}
	}
	return c.sum.RoundDiv(exact.New(unit)), true
}

// A vertex is the point scaled/(unit*index), with the cone of the facets that meet there.
type vertex struct {
	cone
	scaled exact.Vector
}

func (c *counter) pick(numbers []int) []facet {
	facets := make([]facet, len(numbers))
	for i, number := range numbers {
		facets[i] = c.facets[number]
	}
	return facets
}

func (c *counter) vertexOf(facets []facet) vertex {
	normals := make([]exact.Vector, len(facets))
	for i, f := range facets {
		normals[i] = f.normal
	}
	v := vertex{newCone(normals, c.work), make(exact.Vector, len(facets))}
	for i, f := range facets {
		c.work.Spend(v.scaled.Combine(exact.New(1), f.level, v.rays[i]))
	}
	return v
}

// firstVertex pins each coordinate at the given point, and then frees them one by one, each
// until a facet is met. It returns the numbers of those facets.
func (c *counter) firstVertex(point exact.Vector) ([]int, bool) {
	tight, numbers := make([]facet, len(point)), make([]int, len(point))
	for i, x := range point {
		tight[i] = facet{exact.Unit(len(point), i), x.Mul(exact.New(unit))}
	}
	for i := range tight {
		if numbers[i] = c.blocker(c.vertexOf(tight), i); numbers[i] < 0 {
			return nil, false
		}
		tight[i] = c.facets[numbers[i]]
	}
	slices.Sort(numbers)
	return numbers, true
}

// blocker returns the number of the facet at which an edge from a vertex ends, or -1.
func (c *counter) blocker(v vertex, edge int) int {
	best, nearest := -1, exact.Fraction{}
	for i, f := range c.facets {
		c.work.Spend(20 * len(f.normal))
		speed := f.normal.Dot(v.rays[edge]).Neg()
		if speed.Sign() <= 0 {
			continue
		}
		distance := exact.Fraction{Num: f.normal.Dot(v.scaled).Sub(f.level.Mul(v.index)), Den: speed}
		c.requireGeneric(distance.Num.Sign() > 0)
		if c.work.Spend(4 * distance.Num.Cost()); best < 0 || distance.Cmp(nearest) < 0 {
			best, nearest = i, distance
		}
	}
	return best
}

// requireGeneric gives up if the random numbers have hit a special case, as about one in 2^60 does.
func (c *counter) requireGeneric(holds bool) {
	if !holds {
		panic(c.work.Exhausted)
	}
}
