package explanation

import (
	"slices"

	"polyloop/internal/plan"
	"polyloop/presburger"
)

// A miniature gives the sizes with which a plan is drawn. A tile of 256 by 408 would hold the
// whole picture; the same steps with tiles of 4 by 4 show the same shapes and the same waves.
type miniature struct{ tile, innerTile, block int64 }

// largestDrawn is the largest size that a picture can show as it is.
const largestDrawn = 6

// of returns the plan with smaller tiles and blocks.
func (m miniature) of(steps plan.Plan) plan.Plan {
	outermost := map[string]int64{} // the size of each loop's largest tiles
	smaller := map[int64]int64{}    // for the splits at the edges of tiles
	shrink := func(size, to int64) int64 {
		if size <= largestDrawn && len(smaller) == 0 {
			return size
		}
		smaller[size] = min(size, to)
		return smaller[size]
	}
	return mapped(steps, func(step plan.Step) plan.Step {
		switch s := step.(type) {
		case plan.Tile:
			s.Sizes = slices.Clone(s.Sizes)
			for i, name := range s.Loops.Names {
				if outermost[name] = max(outermost[name], s.Sizes[i]); s.Sizes[i] < outermost[name]/2 {
					s.Sizes[i] = shrink(s.Sizes[i], m.innerTile)
				} else {
					s.Sizes[i] = shrink(s.Sizes[i], m.tile)
				}
			}
			return s
		case plan.Split:
			s.Where = rescaled(s.Where, smaller)
			return s
		case plan.Unroll:
			return plan.Unroll{Loop: s.Loop, Count: m.count(s.Count, smaller)}
		case plan.Jam:
			return plan.Jam{Loop: s.Loop, Count: m.count(s.Count, smaller)}
		case plan.Accumulators:
			return plan.Accumulators{Loop: s.Loop, Count: m.count(s.Count, smaller)}
		case plan.Vectorise:
			return plan.Vectorise{Loop: s.Loop, Count: m.count(s.Count, smaller)}
		}
		return step
	})
}

// count returns the size of a block, which should fit a tile twice if tiles have shrunk.
func (m miniature) count(count int64, smaller map[int64]int64) int64 {
	switch {
	case len(smaller) > 0:
		return min(count, m.block)
	case count > largestDrawn:
		return m.tile
	}
	return count
}

// rescaled replaces each size*floor(e/size) in a set by the same for the smaller size.
func rescaled(set presburger.Set, smaller map[int64]int64) presburger.Set {
	var result presburger.Set
	for _, constraints := range set.Disjuncts() {
		result = result.Union(presburger.Where(mapped(constraints, func(c presburger.Constraint) presburger.Constraint {
			for _, t := range c.Expr.Terms() {
				if t.Div == nil || smaller[t.Div.Denominator] == 0 || t.Coefficient%t.Div.Denominator != 0 {
					continue
				}
				size := smaller[t.Div.Denominator]
				c.Expr = c.Expr.Sub(t.Atom().Scale(t.Coefficient)).Add(t.Div.Numerator.FloorDiv(size).Scale(t.Coefficient / t.Div.Denominator * size))
			}
			return c
		})...))
	}
	return result
}
