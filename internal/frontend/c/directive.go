package c

import (
	"slices"
	"strings"

	"polyloop/internal/loops"
)

const planHint = "put it on the line above a for loop, or next to #pragma scop"

// isOff reports whether an item is #pragma polyloop off.
func (it item) isOff() bool {
	return it.pragma() == "polyloop" && len(it.words) == 3 && it.words[2].text == "off"
}

// isPlan reports whether an item is #pragma polyloop with the steps of a plan.
func (it item) isPlan() bool { return it.pragma() == "polyloop" && !it.isOff() }

// activePlans returns the plan pragmas among items that this build does not skip.
func (u *unit) activePlans(items []item) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return !u.plans[it.offset] })
}

// directive joins plan pragmas. All but their steps is blanked out, so that a position
// in the plan's text is one in the file.
func (u *unit) directive(pragmas []item) loops.Directive {
	if len(pragmas) == 0 {
		return loops.Directive{}
	}
	start := pragmas[0].words[2].offset
	text := []byte(u.text[start:pragmas[len(pragmas)-1].next])
	blank(text)
	for _, it := range pragmas {
		for _, word := range it.words[2:] {
			copy(text[word.offset-start:], word.text)
		}
	}
	return loops.Directive{Plan: strings.TrimSpace(string(text)), Pos: u.pos(start)}
}

// regionPlans returns the plan pragmas that no code separates from #pragma scop.
// If the user's omp parallel for is there too, they are for its loop.
func (u *unit) regionPlans(scop item) []item {
	first := u.index(scop.offset)
	last := first
	for first > 0 && u.items[first-1].directive() != "" && u.items[first-1].pragma() != "endscop" {
		first--
	}
	for last < len(u.items) && u.items[last].directive() != "" && u.items[last].pragma() != "endscop" {
		last++
	}
	around := u.items[first:last]
	if slices.ContainsFunc(around, func(it item) bool { return it.pragma() == "omp" && appliesToStatement(it) }) {
		return nil
	}
	return u.activePlans(around)
}

// takeRegionPlans returns the directive of a marked region, which no nest may then take.
func (u *unit) takeRegionPlans(scop item) loops.Directive {
	pragmas := u.regionPlans(scop)
	for _, it := range pragmas {
		delete(u.plans, it.offset)
	}
	return u.directive(pragmas)
}

// checkPlansTaken refuses a file with a plan pragma that belongs to none of its regions or nests.
func (u *unit) checkPlansTaken(file *loops.File) {
	var take func(nests []*loops.Nest)
	take = func(nests []*loops.Nest) {
		for _, n := range nests {
			for _, it := range u.nestPlans[n] {
				delete(u.plans, it.offset)
			}
			take(n.Inner)
		}
	}
	take(file.Nests)
	for _, region := range file.Regions {
		take(region.Nests)
	}
	left := u.activePlans(u.items)
	switch {
	case len(left) > 0 && len(file.Regions) > 0:
		refuse(u.pos(left[0].offset), planHint+"; where a file has marked regions, no other loop is optimised",
			"#pragma polyloop is not above a marked region or a loop in one")
	case len(left) > 0:
		refuse(u.pos(left[0].offset), planHint, "#pragma polyloop is not above a loop that can be optimised")
	}
}
