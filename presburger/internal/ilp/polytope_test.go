package ilp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
)

func satisfies(inequalities []exact.Vector, point exact.Vector) bool {
	return !slices.ContainsFunc(inequalities, func(form exact.Vector) bool { return form.Dot(point).Sign() < 0 })
}

// Branch and bound settles small problems before they get this far, so they are
// given to the complete method directly.
func TestPolytopesAgainstEnumeration(t *testing.T) {
	const dim, radius = 3, 6
	random := rand.New(rand.NewPCG(1, 1))
	outcomes := map[bool]int{}
	for range 300 {
		var inequalities []exact.Vector
		for v := 1; v <= dim; v++ {
			axis := exact.Unit(1+dim, v)
			inequalities = append(inequalities, atLeast(axis, exact.New(-radius)), atMost(axis, exact.New(radius)))
		}
		for range 3 {
			form := make(exact.Vector, 1+dim)
			for i := range form {
				form[i] = exact.New(random.Int64N(61) - 30)
			}
			inequalities = append(inequalities, form, atMost(form, exact.New(random.Int64N(40))))
		}
		want := false
		for i, side := int64(0), int64(2*radius+1); i < side*side*side && !want; i++ {
			want = satisfies(inequalities, exact.Vector{exact.New(1), exact.New(i%side - radius), exact.New(i/side%side - radius), exact.New(i/side/side - radius)})
		}
		outcomes[want]++
		point := pointOfPolytope(dim, exact.CloneAll(inequalities), &budget.Budget{Steps: math.MaxInt})
		if (point != nil) != want || want && !satisfies(inequalities, point) {
			t.Errorf("%v: got %v", inequalities, point)
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("lopsided cases: %v", outcomes)
	}
}
