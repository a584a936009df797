package explanation

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// maxDependences bounds a list that nobody reads to its end, and that may be quadratic in the statements.
const maxDependences = 10_000

// dependences lists the direct dependences of the source, one for each pair of accesses
// and each loop that carries some.
func (x *explainer) dependences() []Dependence {
	all := []Dependence{}
	for _, d := range x.analysis.Within(x.source, x.source.Root()) {
		tooHard := presburger.Try(func() error {
			d.Pairs = x.analysis.Direct(d).Simplify()
			return nil
		})
		if d.Pairs.IsEmpty() {
			continue
		}
		if len(all) == maxDependences {
			x.note("Only the first %d dependences are listed.", maxDependences)
			break
		}
		described := dependence(d)
		described.Indirect = tooHard != nil
		all = append(all, described)
	}
	return all
}

func dependence(d deps.Dependence) Dependence {
	described := Dependence{Array: d.First.Array.Name, Loops: d.From.Counters()[:schedule.Shared(d.From, d.To)], Ranges: []Range{},
		From: End{d.From.Name, spelled(*d.First), Pos(d.First.Pos)}, To: End{d.To.Name, spelled(*d.Second), Pos(d.Second.Pos)}}
	for _, kind := range []deps.Kind{deps.Flow, deps.Anti, deps.Output} {
		if d.Kind&kind != 0 {
			described.Kinds = append(described.Kinds, kind.String())
		}
	}
	for depth := range described.Loops {
		described.Ranges = append(described.Ranges, rangeOf(d.Pairs, d.DistanceAt(depth)))
	}
	if depth := slices.IndexFunc(described.Ranges, func(r Range) bool { return r.direction() != "=" }); depth >= 0 {
		described.Carry = described.Loops[depth]
	}
	described.Distance, described.Direction = vector(mapped(described.Ranges, Range.distance)), vector(mapped(described.Ranges, Range.direction))
	to := presburger.Tuple{Name: d.To.Name, Dims: mapped(d.To.Counters(), func(counter string) string { return counter + "'" })}
	described.Map = presburger.NewMap(tuple(d.From.Statement), to, d.Pairs).String()
	return described
}

func rangeOf(set presburger.Set, e presburger.Expr) Range {
	var r Range
	if least, bounded := set.Min(e); bounded {
		r.Min = &least
	}
	if greatest, bounded := set.Max(e); bounded {
		r.Max = &greatest
	}
	return r
}

// direction compares the first instance's iteration with the second's, as textbooks do.
func (r Range) direction() string {
	switch {
	case r.Min != nil && *r.Min > 0:
		return "<"
	case r.Max != nil && *r.Max < 0:
		return ">"
	case r.Min != nil && *r.Min == 0 && r.Max != nil && *r.Max == 0:
		return "="
	case r.Min != nil && *r.Min == 0:
		return "<="
	case r.Max != nil && *r.Max == 0:
		return ">="
	}
	return "*"
}

func (r Range) distance() string {
	if r.Min != nil && r.Max != nil && *r.Min == *r.Max {
		return itoa(*r.Min)
	}
	return map[string]string{"<": "+", ">": "-", "<=": "0+", ">=": "0-", "*": "*"}[r.direction()]
}
