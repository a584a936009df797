package profile

import (
	"path/filepath"
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// A remedy is a step that should help against a cause.
type remedy struct {
	why  string
	step plan.Step
	// from is the outermost loop around the hot statement that must hold nothing else for the step.
	from        int
	reassociate bool
}

// hotStatement returns the statement on the hot loop's hottest line, or else the deepest.
// Lines of other files, generated code among them, count for nothing.
func hotStatement(region *model.Region, loop *HotLoop) *model.Statement {
	rank := func(s *model.Statement) []float64 {
		share := 0.0
		for _, in := range loop.Instructions {
			inner := s.Pos
			if len(s.Loops) > 0 {
				inner = s.Loops[len(s.Loops)-1].Pos
			}
			// A folded temporary stands between the loop's head and the statement.
			if in.Share != nil && in.File == filepath.Base(s.Pos.File) && inner.Line <= in.Line && in.Line <= s.Pos.Line {
				share += *in.Share
			}
		}
		return []float64{min(float64(len(s.Loops)), 1), share, float64(len(s.Loops)), float64(len(s.Reads))}
	}
	return slices.MaxFunc(region.Statements, func(a, b *model.Statement) int { return slices.Compare(rank(a), rank(b)) })
}

// strided returns the arrays in which a step of one of the statement's loops leads to another row.
func strided(s *model.Statement, counter string) []string {
	var names []string
	for _, access := range s.Accesses() {
		rows := access.Subscripts[:max(len(access.Subscripts)-1, 0)]
		if slices.ContainsFunc(rows, func(e presburger.Expr) bool { return e.Uses(counter) }) && !slices.Contains(names, access.Array.Name) {
			names = append(names, access.Array.Name)
		}
	}
	return names
}

// remedies returns the steps to try for a cause, the most promising first.
func remedies(cause Cause, s *model.Statement, alone bool, t target.Target) []remedy {
	counters := s.Counters()
	inner := len(counters) - 1
	loops := func(depths ...int) plan.Loops {
		l := plan.Loops{}
		if !alone {
			l.Statement = s.Name
		}
		for _, depth := range depths {
			l.Names = append(l.Names, counters[depth])
		}
		return l
	}
	lanes := int64(t.Lanes(max(s.LaneSize(), 1)))
	vectors := func(why string) (all []remedy) {
		for depth := inner; depth >= max(inner-1, 0) && lanes > 1; depth-- {
			all = append(all, remedy{why: why, step: plan.Vectorise{Loop: loops(depth), Count: lanes}, from: depth})
		}
		return all
	}
	threads := remedy{why: "more cores bring more of everything", step: plan.Parallel{Loops: loops(0)}, from: inner}
	var all []remedy
	switch cause {
	case Chain:
		if inner > 0 {
			all = append(all, remedy{why: "it runs four independent chains side by side", step: plan.Jam{Loop: loops(inner - 1), Count: 4}, from: inner - 1})
		}
		all = append(all, remedy{why: "it cuts the chain into four", step: plan.Accumulators{Loop: loops(inner), Count: 4}, from: inner})
	case Misses:
		for depth := inner - 1; depth >= 0; depth-- {
			if len(strided(s, counters[depth])) < len(strided(s, counters[inner])) {
				all = append(all, remedy{why: "it walks along the rows", step: plan.Interchange{Loops: loops(depth, inner)}, from: depth})
			}
		}
		if inner > 0 {
			all = append(all, remedy{why: "it uses data again while it is in the cache",
				step: plan.Tile{Loops: loops(inner-1, inner), Sizes: []int64{32, 32}}, from: inner - 1})
		}
		all = append(all, threads)
	case Bandwidth:
		threads.why = "one core cannot use all of the memory's bandwidth"
		all = append(all, threads)
	case Branches:
		all = vectors("vectors take both ways under a mask, and need no branch")
	case Divider:
		all = append(vectors("a vector division costs less than its lanes one by one"), threads)
	case Ports, FrontEnd:
		all = append(vectors("each instruction then does several iterations"),
			remedy{why: "it saves the loop's own instructions", step: plan.Unroll{Loop: loops(inner), Count: 4}, from: inner})
	case Calls:
		all = append(all, threads)
	}
	// Only if no step keeps the results is one offered that regroups a reduction.
	for _, r := range slices.Clone(all) {
		r.reassociate = true
		all = append(all, r)
	}
	return all
}

// plans returns the remedy's step alone, then after the steps that may make room for it: those
// that give the statement loops of its own, and its temporaries storage of their own.
func (r remedy) plans(region *model.Region, s *model.Statement) []string {
	var apart, expanded []string
	for depth := len(s.Loops) - 2; depth >= r.from; depth-- {
		apart = append(apart, plan.Distribute{Loop: plan.Loops{Statement: s.Name, Names: []string{s.Loops[depth].Counter}}}.String())
	}
	for _, other := range region.Statements {
		a := other.Write.Array
		if step := "expand(" + a.Name + ")"; a.Rank == 0 && !a.LiveOut && len(other.Loops) > 0 && other.Loops[0] == s.Loops[0] && !slices.Contains(expanded, step) {
			expanded = append(expanded, step)
		}
	}
	var texts []string
	for _, before := range [][]string{nil, apart, slices.Concat(expanded, apart)} {
		texts = append(texts, strings.Join(append(slices.Clone(before), r.step.String()), "; "))
	}
	return slices.Compact(texts)
}
