package presburger

import (
	"math/big"
	"slices"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

// A Generator is the vertex Coordinates/Denominator of a polyhedron, or a ray
// if Denominator is 0. Coordinates that are 0 are present.
type Generator struct {
	Coordinates map[string]int64
	Denominator int64
}

// Generators returns vertices and rays that generate the rational polyhedron of
// the constraints, each first divided by the gcd of its coefficients and rounded, or nil
// if it is empty. A line comes as two rays. Divisions are relaxed to further variables,
// which are left out of the result.
func Generators(cs []Constraint) []Generator {
	sv := takeSolver()
	defer sv.release()
	if sv.load(cs); sv.system.Contradictory() {
		return nil
	}
	// The polyhedron is the slice at height 1 of a cone, whose first coordinate is the height.
	problem := sv.system.Problem(&sv.work)
	cone := newCone(1+problem.Dim, &sv.work)
	for _, form := range problem.Equalities {
		cone.cut(form, true)
	}
	for _, form := range append([]exact.Vector{exact.Unit(1+problem.Dim, 0)}, problem.Inequalities...) {
		cone.cut(form, false)
	}
	var result []Generator
	var seen []exact.Vector
	for _, ray := range cone.generators() {
		projected := exact.Vector{ray[0]}
		for _, name := range sv.names {
			projected = append(projected, ray[1+name.variable])
		}
		projected.Normalize()
		sv.work.Spend(4*len(seen) + 30*len(projected))
		if projected.IsZero() || slices.ContainsFunc(seen, func(v exact.Vector) bool { return slices.CompareFunc(v, projected, exact.Int.Cmp) == 0 }) {
			continue
		}
		seen = append(seen, projected)
		g := Generator{make(map[string]int64, len(sv.names)), toInt64(projected[0])}
		for i, name := range sv.names {
			g.Coordinates[name.atom] = toInt64(projected[1+i])
		}
		result = append(result, g)
	}
	if !slices.ContainsFunc(result, func(g Generator) bool { return g.Denominator != 0 }) {
		return nil
	}
	return result
}

// A cone is held as its lines and extreme rays, and is cut by one constraint at a time.
// A cut keeps the rays on its good side, and adds one on the boundary between each
// adjacent pair that it separates.
//
// See Fukuda and Prodon, "Double description method revisited" (1996).
type cone struct {
	lines []exact.Vector
	rays  []ray
	cuts  int
	work  *budget.Budget
}

type ray struct {
	direction exact.Vector
	slack     *big.Int // bit i is set if the ray is off the boundary of cut i
}

// newCone returns the whole space.
func newCone(dim int, work *budget.Budget) *cone {
	c := &cone{work: work}
	for i := range dim {
		c.lines = append(c.lines, exact.Unit(dim, i))
	}
	return c
}

func (c *cone) generators() []exact.Vector {
	var result []exact.Vector
	for _, r := range c.rays {
		result = append(result, r.direction)
	}
	for _, line := range c.lines {
		result = append(result, line, line.Neg())
	}
	return result
}

// cut intersects the cone with form >= 0, or with form = 0.
func (c *cone) cut(form exact.Vector, equality bool) {
	c.work.Spend(4 * len(form) * (len(c.lines) + len(c.rays)))
	var inside []ray
	if i := slices.IndexFunc(c.lines, func(line exact.Vector) bool { return !form.Dot(line).IsZero() }); i >= 0 {
		inside = []ray{c.breakLine(i, form)}
	} else {
		inside = c.separateRays(form)
	}
	if !equality {
		for _, r := range inside {
			c.rays = append(c.rays, ray{r.direction, new(big.Int).SetBit(r.slack, c.cuts, 1)})
		}
	}
	c.cuts++
}

// breakLine removes line i, slides all else along it onto form = 0, and returns
// the half of it on which form is positive.
func (c *cone) breakLine(i int, form exact.Vector) ray {
	half := c.lines[i]
	if form.Dot(half).Sign() < 0 {
		half = half.Neg()
	}
	c.lines = slices.Delete(c.lines, i, i+1)
	for j, line := range c.lines {
		c.lines[j] = c.crossing(form, half, line)
	}
	for j, r := range c.rays {
		c.rays[j].direction = c.crossing(form, half, r.direction)
	}
	return ray{half, new(big.Int)}
}

// separateRays leaves the rays of the slice form = 0, and returns those where form is positive.
func (c *cone) separateRays(form exact.Vector) []ray {
	var bySign [3][]ray
	for _, r := range c.rays {
		side := 1 + form.Dot(r.direction).Sign()
		bySign[side] = append(bySign[side], r)
	}
	outside, boundary, inside := bySign[0], bySign[1], bySign[2]
	for _, in := range inside {
		for _, out := range outside {
			if slack := new(big.Int).Or(in.slack, out.slack); c.isEdge(slack) {
				boundary = append(boundary, ray{c.crossing(form, in.direction, out.direction), slack})
			}
		}
	}
	c.rays = boundary
	return inside
}

// isEdge reports whether just two rays lie on the face where only the given cuts have slack.
func (c *cone) isEdge(slack *big.Int) bool {
	var beyond big.Int
	count, i := 0, 0
	for ; i < len(c.rays) && count <= 2; i++ {
		if beyond.AndNot(c.rays[i].slack, slack).Sign() == 0 {
			count++
		}
	}
	c.work.Spend(50 + 6*i)
	return count == 2
}

// crossing returns the combination of inside and a positive multiple of other on which form is 0.
func (c *cone) crossing(form, inside, other exact.Vector) exact.Vector {
	result := slices.Clone(other)
	c.work.Spend(10*len(form) + result.Combine(form.Dot(inside), form.Dot(other).Neg(), inside))
	result.Normalize()
	return result
}
