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
//
// It panics with a [presburger.LimitError] once the region has had its share of work.
func (a *Analysis) Direct(d Dependence) presburger.Set {
	from, to, pairs := d.From.Source, d.To.Source, d.Pairs
	if d.Kind&(Flow|Output) != 0 && a.isScreened(neighbour{from, forwards}, to, d.conflict.rank) ||
		d.Kind&(Anti|Output) != 0 && a.isScreened(neighbour{to, backwards}, from, d.conflict.rank) {
		return presburger.Set{}
	}
	// The writers that follow the source most closely hide most, and often all.
	writers := a.writersOf(d.First.Array)
	next := max(0, slices.IndexFunc(writers, func(s *model.Statement) bool { return a.positions[s] > a.positions[from] }))
	for _, writer := range slices.Concat(writers[next:], writers[:next]) {
		for _, between := range a.crossings(d, writer) {
			if rest, changed := without(pairs, between, writer); changed {
				if pairs = rest.Coalesce(); pairs.IsEmpty() {
					return pairs
				}
			}
		}
	}
	return pairs
}

// crossings returns pairs of d with an instance of the writer, set aside, between them. It may leave out
// the instances that are not the last write before the pair's end.
func (a *Analysis) crossings(d Dependence, writer *model.Statement) []presburger.Set {
	var found []presburger.Set
	to := d.To.Source
	for _, first := range a.conflictsWith(a.touchOf(d.From.Source, *d.First), a.writeOf(writer)) {
		for _, second := range a.conflictsWith(a.writeOf(writer), a.touchOf(to, *d.Second)) {
			// The ends of a chain are as far apart as its longer step.
			if min(first.rank, second.rank) == d.conflict.rank && !a.isScreened(neighbour{writer, forwards}, to, second.rank) {
				a.crossingsLeft.spend(writer)
				aside, fromPrimed := setAside(writer)
				found = append(found, first.pairs.Substitute(fromPrimed).Intersect(second.pairs.Substitute(aside)))
			}
		}
	}
	return found
}
