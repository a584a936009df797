package explanation

import (
	"slices"

	"polyloop/internal/legal"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A miniature gives the sizes with which a plan is drawn. A tile of 256 by 408 would hold the
// whole picture; the same steps with tiles of 4 by 4 show the same shapes and the same waves.
type miniature struct{ tile, innerTile, block int64 }

// tiledSizes returns the sizes that bound just the first two tiled loops of the deepest statement.
// A nest of seven loops can have room for tiles in these two if the others are short.
func (x *explainer) tiledSizes() []string {
	if x.fast == nil {
		return nil
	}
	deepest := slices.MaxFunc(x.model.Statements, func(a, b *model.Statement) int { return len(a.Loops) - len(b.Loops) })
	var tiled []string
	for _, level := range x.fast.Tree.Parts(deepest, schedule.Compute)[0].Path {
		if !level.At.IsAffine() {
			tiled = including(tiled, deepest.CountersIn(level.At)...)
		}
	}
	others := slices.DeleteFunc(deepest.Counters(), func(name string) bool { return slices.Contains(tiled[:min(len(tiled), 2)], name) })
	return slices.DeleteFunc(slices.Clone(deepest.Domain.Params()), func(size string) bool { return bounds(deepest, size, others) })
}

// drawablePlan returns the plan with tiles that fit the picture several times. That is a
// plan in its own right, and is used only if it is proved legal like any other.
func (x *explainer) drawablePlan() plan.Plan {
	for _, m := range []miniature{{tile: 4, innerTile: 2, block: 2}, {tile: 8, innerTile: 4, block: 2}} {
		steps := m.of(x.fast.Plan)
		editor, err := x.replay(steps, func(plan.Step, *schedule.Tree) {})
		if err == nil && legal.Check(editor.Tree, editor.Analysis) == nil {
			return steps
		}
	}
	return x.fast.Plan
}

// largestDrawn is the largest size that a picture can show as it is.
const largestDrawn = 6

// of returns the plan with smaller tiles and blocks.
func (m miniature) of(steps plan.Plan) plan.Plan {
	outermost := map[string]int64{} // the size of each loop's largest tiles
	smaller := map[int64]int64{}    // for the splits at the edges of tiles
	return mapped(steps, func(step plan.Step) plan.Step {
		switch s := step.(type) {
		case plan.Tile:
			if slices.Max(s.Sizes) <= largestDrawn && len(smaller) == 0 {
				return s
			}
			s.Sizes = slices.Clone(s.Sizes)
			for i, name := range s.Loops.Names {
				size, to := s.Sizes[i], m.tile
				if outermost[name] = max(outermost[name], size); size < outermost[name]/2 {
					to = m.innerTile
				}
				s.Sizes[i], smaller[size] = min(size, to), min(size, to)
			}
			return s
		case plan.Schedule:
			s.Placements = mapped(s.Placements, func(p plan.Placement) plan.Placement {
				p.At = mapped(p.At, func(at presburger.Expr) presburger.Expr { return m.row(at, smaller) })
				return p
			})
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

// row shrinks the tiles of a schedule's row that is one floor, such as the edge of a diamond.
func (m miniature) row(at presburger.Expr, smaller map[int64]int64) presburger.Expr {
	div := tilesOf(at)
	if div == nil || div.Denominator <= largestDrawn {
		return at
	}
	smaller[div.Denominator] = min(div.Denominator, m.tile)
	return div.Numerator.Add(presburger.Const(at.Constant() * div.Denominator)).FloorDiv(smaller[div.Denominator])
}

// tilesOf returns the division in floor(e/size) + constant, and nil for any other expression.
func tilesOf(at presburger.Expr) *presburger.Div {
	if terms := at.Terms(); len(terms) == 1 && terms[0].Coefficient == 1 {
		return terms[0].Div
	}
	return nil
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
