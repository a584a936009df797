package deps

import (
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A neighbour is a writer, with a direction in which to look from it in the text.
type neighbour struct {
	writer    *model.Statement
	direction int
}

// The directions.
const (
	backwards = -1
	forwards  = 1
)

// coverOf returns a nearby statement that, in each iteration of the loops that it shares with the
// writer, writes all the cells that the writer does. It returns nil if it finds none.
func (a *Analysis) coverOf(n neighbour) *model.Statement {
	cover, known := a.covers[n]
	if known {
		return cover
	}
	const maxTries = 8
	statements, tries := a.region.Statements, 0
	for i := a.positions[n.writer] + n.direction; 0 <= i && i < len(statements) && cover == nil && tries < maxTries; i += n.direction {
		if s := statements[i]; s.Write.Array == n.writer.Write.Array && !areApart(&s.Write, &n.writer.Write) {
			if tries++; covers(s, n.writer) {
				cover = s
			}
		}
	}
	a.covers[n] = cover
	return cover
}

func covers(cover, writer *model.Statement) bool {
	aside, fromPrimed := setAside(cover)
	meet := sameCell(writer, &writer.Write, cover, &cover.Write).Substitute(fromPrimed)
	for _, counter := range writer.Counters()[:sharedLoops(cover, writer)] {
		meet = meet.And(presburger.EQ(presburger.Var(counter), aside[counter]))
	}
	covered := false
	tooHard := presburger.Try(func() error {
		covered = writer.Domain.IsSubset(forSome(cover, meet))
		return nil
	})
	return tooHard == nil && covered
}

// isScreened reports whether the writer's cover comes between it and any instance of another
// statement that follows it (or, looking backwards, precedes it) at the given rank. In
//
//	for t { for i a[i] = ...;  for i b[i] = a[i];  for i a[i] = ...;  for i c[i] = a[i]; }
//
// the third statement screens the first from the fourth, and from all of later time steps. With that
// a read has a few possible sources, however many statements write its array. (These are the
// covering and terminating dependences of Pugh and Wonnacott, "Eliminating false data dependences
// using the Omega test", 1992.)
func (a *Analysis) isScreened(n neighbour, other *model.Statement, r rank) bool {
	cover := a.coverOf(n)
	if cover == nil {
		return false
	}
	shared := sharedLoops(n.writer, cover)
	if r < rank(2*shared) {
		return true
	}
	// Both run in one iteration of the shared loops. The other must come after all of the cover's nest.
	return r == rank(2*shared) && sharedLoops(other, cover) <= shared && (a.positions[other]-a.positions[cover])*n.direction > 0
}
