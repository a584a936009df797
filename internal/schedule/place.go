package schedule

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// Dim returns the name that stands for the iteration of the loop at the given depth.
func Dim(depth int) string { return "#" + strconv.Itoa(depth) }

// Dims returns the names of the loops at depths from <= d < to.
func Dims(from, to int) []string {
	var names []string
	for depth := from; depth < to; depth++ {
		names = append(names, Dim(depth))
	}
	return names
}

// A Placed leaf is written in terms of the loops around it instead of its counters.
type Placed struct {
	Leaf     *Leaf
	Domain   presburger.Set
	Write    model.Access
	Reads    []model.Access
	Counters []presburger.Expr
}

// Accesses returns the write followed by the reads.
func (p *Placed) Accesses() []model.Access { return append([]model.Access{p.Write}, p.Reads...) }

// Place inverts the leaf's schedule.
//
// Each floor division on the path becomes an unknown beside the counters, bounded as
// its definition demands, and each level is a linear equation in the unknowns. For the
// path floor(j/8), j - 8*floor(j/8):
//
//	8f <= j <= 8f + 7,  #0 = f,  #1 = j - 8f     give     j = 8*#0 + #1,  0 <= #1 <= 7
//
// so tiled code has affine bounds and subscripts (Ancourt and Irigoin, "Scanning
// polyhedra with DO loops", 1991). Unknowns that no equation fixes are projected out.
func (l *Leaf) Place() *Placed {
	inv := &inverse{values: map[string]presburger.Expr{}, unknowns: l.Counters()}
	equations := make([]presburger.Expr, len(l.Path))
	for depth, level := range l.Path {
		equations[depth] = inv.linearise(level.At, true).Sub(presburger.Var(Dim(depth)))
	}
	for _, equation := range equations {
		inv.solve(equation)
	}

	placed := &Placed{Leaf: l, Write: inv.access(l.Write)}
	for _, read := range l.Reads {
		placed.Reads = append(placed.Reads, inv.access(read))
	}
	for _, counter := range l.Counters() {
		placed.Counters = append(placed.Counters, inv.rewrite(presburger.Var(counter)))
	}
	for _, constraints := range l.Domain.Disjuncts() {
		part := presburger.Where(inv.constraints...).Substitute(inv.values)
		for _, c := range constraints {
			part = part.And(presburger.Constraint{Expr: inv.rewrite(c.Expr), Equality: c.Equality})
		}
		placed.Domain = placed.Domain.Union(part)
	}
	if len(inv.unknowns) > 0 {
		placed.Domain = placed.Domain.Eliminate(inv.unknowns...).Coalesce()
	}
	return placed
}

// An inverse is the state of solving a path's equations.
type inverse struct {
	unknowns    []string                   // not yet solved
	values      map[string]presburger.Expr // of the solved ones
	floors      []presburger.Expr          // floors[k] is the unknown floorName(k)
	constraints []presburger.Constraint
}

func floorName(k int) string { return "#floor" + strconv.Itoa(k) }

// linearise replaces known divisions by their unknowns; with define set, new ones too.
func (inv *inverse) linearise(e presburger.Expr, define bool) presburger.Expr {
	linear := presburger.Const(e.Constant())
	for _, t := range e.Terms() {
		atom := t.Atom()
		if t.Div != nil {
			numerator, size := inv.linearise(t.Div.Numerator, define), t.Div.Denominator
			switch k := slices.IndexFunc(inv.floors, atom.Equal); {
			case k >= 0:
				atom = presburger.Var(floorName(k))
			case define:
				name := floorName(len(inv.floors))
				inv.floors, inv.unknowns = append(inv.floors, atom), append(inv.unknowns, name)
				atom = presburger.Var(name)
				inv.constraints = append(inv.constraints,
					presburger.GE(numerator, atom.Scale(size)), presburger.LT(numerator, atom.Plus(1).Scale(size)))
			default:
				atom = numerator.FloorDiv(size)
			}
		}
		linear = linear.Add(atom.Scale(t.Coefficient))
	}
	return linear
}

// solve removes one unknown by means of equation = 0, or records the equation if it has none.
func (inv *inverse) solve(equation presburger.Expr) {
	equation = equation.Substitute(inv.values)
	for {
		present := slices.DeleteFunc(slices.Clone(inv.unknowns), func(u string) bool { return equation.Coefficient(u) == 0 })
		if len(present) == 0 {
			inv.constraints = append(inv.constraints, presburger.EQ(equation, presburger.Expr{}))
			return
		}
		size := func(u string) int64 { return max(equation.Coefficient(u), -equation.Coefficient(u)) }
		slices.SortStableFunc(present, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
		x := present[0]
		if equation.Coefficient(x) < 0 {
			equation = equation.Neg()
		}
		a := equation.Coefficient(x)
		if a == 1 || len(present) == 1 {
			// a*x = rest. If a > 1, the equation stays behind as a stride.
			rest := presburger.Var(x).Scale(a).Sub(equation)
			inv.bind(x, rest.FloorDiv(a))
			inv.constraints = append(inv.constraints, presburger.EQ(rest.Mod(a), presburger.Expr{}))
			return
		}
		// A step of Euclid's algorithm: x = x' - q*y shrinks the coefficient of y.
		y, fresh := present[1], x+"'"
		value := presburger.Var(fresh).Sub(presburger.Var(y).Scale(equation.Coefficient(y) / a))
		inv.unknowns = append(inv.unknowns, fresh)
		inv.bind(x, value)
		equation = equation.Substitute(map[string]presburger.Expr{x: value})
	}
}

func (inv *inverse) bind(unknown string, value presburger.Expr) {
	inv.unknowns = slices.DeleteFunc(inv.unknowns, func(u string) bool { return u == unknown })
	binding := map[string]presburger.Expr{unknown: value}
	for name, known := range inv.values {
		inv.values[name] = known.Substitute(binding)
	}
	maps.Copy(inv.values, binding)
}

func (inv *inverse) rewrite(e presburger.Expr) presburger.Expr {
	return inv.linearise(e, false).Substitute(inv.values)
}

func (inv *inverse) access(a model.Access) model.Access {
	a.Subscripts = Row(a.Subscripts).Map(inv.rewrite)
	return a
}
