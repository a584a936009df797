package codegen

import (
	"math"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// maxIndex leaves room in 64 bits for a loop's last step and for sums of a few indices.
const maxIndex = 1 << 60

// magnitudes holds a bound on the absolute value of each parameter and loop.
type magnitudes map[string]float64

// of bounds the absolute value of e, and of all that is computed on the way to it.
func (m magnitudes) of(e presburger.Expr) (value, peak float64) {
	value = math.Abs(float64(e.Constant()))
	for _, t := range e.Terms() {
		atom := m[t.Name]
		if t.Div != nil {
			numerator, inner := m.of(t.Div.Numerator)
			atom, peak = numerator/float64(t.Div.Denominator)+1, max(peak, inner)
		}
		value += math.Abs(float64(t.Coefficient)) * atom
	}
	return value, max(peak, value)
}

// ofLoop bounds a loop's counter within one convex piece, by its tightest bound on each side.
func (m magnitudes) ofLoop(dim string, constraints []presburger.Constraint) float64 {
	h, widest := header{dim: dim, stride: stride{step: 1}}, 0.0
	explicit := h.explicit(presburger.Where(constraints...))
	for _, side := range []int64{+1, -1} {
		tightest := math.Inf(1)
		for _, b := range h.solveAll(explicit, side) {
			value, _ := m.of(b.affine)
			tightest = min(tightest, value)
		}
		widest = max(widest, tightest)
	}
	return widest
}

func parameterMagnitude(p *model.Param) float64 {
	allowed, value := presburger.Where(p.Range...), presburger.Var(p.Name)
	least, hasLeast := allowed.Min(value)
	most, hasMost := allowed.Max(value)
	if !hasLeast || !hasMost {
		return model.MaxParameter
	}
	return max(-float64(least), float64(most))
}

// checkMagnitudes refuses a schedule whose bounds or subscripts could overflow. The model's
// own cannot, but a plan may multiply them by any factor.
func (g *generator) checkMagnitudes() error {
	m := magnitudes{}
	for _, p := range g.tree.Region.Params {
		m[p.Name] = parameterMagnitude(p)
	}
	return g.checkNest(g.tree.Root(), m)
}

func (g *generator) checkNest(nest schedule.Nest, m magnitudes) error {
	overflows := func(e presburger.Expr) bool {
		_, peak := m.of(e)
		return peak > maxIndex
	}
	for _, child := range nest.Children() {
		if leaf := child.Leaves[0]; child.Loop() == nil {
			if slices.ContainsFunc(g.indices(leaf), overflows) {
				return diag.At(leaf.Pos, "the loops around %s could overflow 64 bits", leaf.Name).WithHint("use smaller factors in the plan")
			}
			continue
		}
		// A loop that leaves share runs over the iterations of them all.
		dim, widest := schedule.Dim(nest.Depth), 0.0
		for _, leaf := range child.Leaves {
			for _, constraints := range g.shadows[leaf][nest.Depth+1].Disjuncts() {
				widest = max(widest, m.ofLoop(dim, constraints))
			}
		}
		m[dim] = widest
		if err := g.checkNest(child.Body(), m); err != nil {
			return err
		}
	}
	return nil
}

// indices lists the expressions that the code for a leaf is made from.
func (g *generator) indices(leaf *schedule.Leaf) []presburger.Expr {
	all := slices.Clone(g.placed[leaf].Counters)
	for _, access := range g.placed[leaf].Accesses() {
		all = append(all, access.Subscripts...)
	}
	for _, shadow := range g.shadows[leaf] {
		for _, c := range slices.Concat(shadow.Disjuncts()...) {
			all = append(all, c.Expr)
		}
	}
	return all
}
