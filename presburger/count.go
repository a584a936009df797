package presburger

import (
	"math/big"
	"slices"

	"polyloop/presburger/internal/barvinok"
	"polyloop/presburger/internal/exact"
)

// Count returns the number of points of s, or false if it is infinite. A parameter that s
// uses counts as one more coordinate. The time does not grow with the number of points.
func (s Set) Count() (*big.Int, bool) {
	sv := takeSolver()
	defer sv.release()
	sv.work.Steps *= 4 // its steps are cheap ones
	names := append(s.Params(), s.tuple.dims()...)
	var total exact.Int
	for i := range s.disjuncts {
		for _, c := range sv.subtract(s.disjuncts[i:i+1], s.disjuncts[:i]) {
			count, finite := sv.count(c, names)
			if !finite {
				return nil, false
			}
			total = total.Add(count)
		}
	}
	return new(big.Int).Set(total.Big()), true
}

// count returns the number of values of the names that satisfy the non-empty c. A division has
// one value at each point, so it may become a name, and a name that an equality gives may go.
func (sv *solver) count(c conjunction, names []string) (exact.Int, bool) {
	c, names = sv.liftDivs(c, names)
	c, _ = sv.simplify(c)
	for i := 0; i < len(names); i++ {
		if fewer, solved := substituteEquality(c, names[i:i+1]); solved {
			c, _ = sv.normalize(fewer)
			names, i = slices.Delete(names, i, i+1), -1
		}
	}
	product := exact.New(1)
	for len(names) > 0 {
		group, part := c.connected(names[0])
		count, finite := sv.countAffine(part, group)
		if !finite {
			return exact.Int{}, false
		}
		product = product.Mul(count)
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(group, name) })
	}
	return product, true
}

// connected returns the names that constraints tie to the given one, and those constraints.
func (c conjunction) connected(name string) ([]string, conjunction) {
	for names := []string{name}; ; {
		part, _ := c.partition(names...)
		if len(part.vars()) <= len(names) {
			return names, part
		}
		names = part.vars()
	}
}

func (sv *solver) countAffine(c conjunction, names []string) (exact.Int, bool) {
	sample, _ := Where(c...).Sample()
	point := exact.Vector{exact.New(1)}
	for _, name := range names {
		point = append(point, exact.New(sample[name]))
	}
	forms := mapSlice(c.inequalities(), func(k Constraint) exact.Vector {
		return append(exact.Vector{exact.New(k.Expr.constant)}, mapSlice(names, func(name string) exact.Int { return exact.New(k.Expr.Coefficient(name)) })...)
	})
	return barvinok.Count(forms, point, &sv.work)
}
