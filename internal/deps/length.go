package deps

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// LongCounters returns the counters of which a statement may have more than a few values.
func LongCounters(s *model.Statement) []string {
	const few = 16
	primes := Primes(s)
	pairs := s.Domain.Intersect(s.Domain.Substitute(primes))
	return slices.DeleteFunc(s.Counters(), func(name string) bool {
		return !pairs.Meets(presburger.GT(primes[name], presburger.Var(name).Plus(few)))
	})
}
