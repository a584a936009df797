package deps

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// Direct returns the pairs of a dependence between source statements that have no write to
// their cell between them. All other pairs follow from these by transitivity. In
// `for i { s += a[i]; }` every iteration conflicts with all later ones, but directly only
// with the next.
func (a *Analysis) Direct(d Dependence) presburger.Set {
	from, to, pairs := d.From.Source, d.To.Source, d.Pairs
	// The writers that follow the source most closely hide most, and often all.
	next := slices.Index(a.region.Statements, from) + 1
	for _, writer := range slices.Concat(a.region.Statements[next:], a.region.Statements[:next]) {
		if writer.Write.Array != d.First.Array {
			continue
		}
		if pairs.IsEmpty() {
			break
		}
		aside, fromPrimed, names := setAside(writer)
		meet := sameCell(from, d.First, writer, writer.Write)
		for _, first := range a.before(from, writer, false) {
			later := meet.And(first...).Substitute(fromPrimed).Intersect(d.Pairs)
			if later.IsEmpty() {
				continue
			}
			for _, second := range a.before(writer, to, false) {
				if between := later.Intersect(presburger.Where(second...).Substitute(aside)); !between.Intersect(pairs).IsEmpty() {
					pairs = pairs.Subtract(between.Eliminate(names...)).Coalesce()
				}
			}
		}
	}
	return pairs
}

// setAside names the counters of a third instance, beside the two of a pair. It returns the
// substitutions that lead there from the plain and from the primed counters, and the names.
func setAside(s *model.Statement) (fromPlain, fromPrimed map[string]presburger.Expr, names []string) {
	fromPlain, fromPrimed = map[string]presburger.Expr{}, map[string]presburger.Expr{}
	for _, counter := range s.Counters() {
		names = append(names, counter+"''")
		fromPlain[counter] = presburger.Var(counter + "''")
		fromPrimed[counter+"'"] = fromPlain[counter]
	}
	return fromPlain, fromPrimed, names
}
