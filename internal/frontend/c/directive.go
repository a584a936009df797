package c

import (
	"slices"
	"strings"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

const planHint = "put it on the line above a for loop, or next to #pragma scop"

// isOff reports whether an item is #pragma polyloop off.
func isOff(it cpp.Item) bool {
	return it.Pragma() == "polyloop" && len(it.Words) == 3 && it.Words[2].Text == "off"
}

// isPlan reports whether an item is #pragma polyloop with the steps of a plan.
func isPlan(it cpp.Item) bool { return it.Pragma() == "polyloop" && !isOff(it) }

// activePlans returns the plan pragmas among items that this build does not skip.
func (u *unit) activePlans(items []cpp.Item) []cpp.Item {
	return slices.DeleteFunc(slices.Clone(items), func(it cpp.Item) bool { return !u.plans[it.Offset] })
}

// directive joins plan pragmas. All but their steps is blanked out, so that a position
// in the plan's text is one in the file.
func (u *unit) directive(pragmas []cpp.Item) loops.Directive {
	if len(pragmas) == 0 {
		return loops.Directive{}
	}
	start := pragmas[0].Words[2].Offset
	text := []byte(u.Text[start:pragmas[len(pragmas)-1].Next])
	cpp.Blank(text)
	for _, it := range pragmas {
		for _, word := range it.Words[2:] {
			copy(text[word.Offset-start:], word.Text)
		}
	}
	return loops.Directive{Plan: strings.TrimSpace(string(text)), Pos: u.Pos(start)}
}

// regionPlans returns the plan pragmas that no code separates from #pragma scop.
// If the user's omp parallel for is there too, they are for its loop.
func (u *unit) regionPlans(scop cpp.Item) []cpp.Item {
	first := u.Index(scop.Offset)
	last := first
	for first > 0 && u.Items[first-1].Directive() != "" && u.Items[first-1].Pragma() != "endscop" {
		first--
	}
	for last < len(u.Items) && u.Items[last].Directive() != "" && u.Items[last].Pragma() != "endscop" {
		last++
	}
	around := u.Items[first:last]
	if slices.ContainsFunc(around, func(it cpp.Item) bool { return it.Pragma() == "omp" && appliesToStatement(it) }) {
		return nil
	}
	return u.activePlans(around)
}

// takeRegionPlans returns the directive of a marked region, which no nest may then take.
func (u *unit) takeRegionPlans(scop cpp.Item) loops.Directive {
	pragmas := u.regionPlans(scop)
	for _, it := range pragmas {
		delete(u.plans, it.Offset)
	}
	return u.directive(pragmas)
}

// checkPlansTaken refuses a file with a plan pragma that belongs to none of its regions or nests.
func (u *unit) checkPlansTaken(file *loops.File) {
	var take func(nests []*loops.Nest)
	take = func(nests []*loops.Nest) {
		for _, n := range nests {
			for _, it := range u.nestPlans[n] {
				delete(u.plans, it.Offset)
			}
			take(n.Inner)
		}
	}
	take(file.Nests)
	for _, region := range file.Regions {
		take(region.Nests)
	}
	left := u.activePlans(u.Items)
	switch {
	case len(left) > 0 && len(file.Regions) > 0:
		refuse(u.Pos(left[0].Offset), planHint+"; where a file has marked regions, no other loop is optimised",
			"#pragma polyloop is not above a marked region or a loop in one")
	case len(left) > 0:
		refuse(u.Pos(left[0].Offset), planHint, "#pragma polyloop is not above a loop that can be optimised")
	}
}
