package c

import (
	"slices"
	"strings"
)

const conditionalHint = "put the #if around whole statements, inside braces"

// isActive reports whether this build reads what comes at or next after an offset.
func (u *unit) isActive(offset int) bool {
	i := u.index(offset)
	return i == len(u.items) || u.arms[i].open < 0 || u.isTaken(u.items[u.arms[i].open])
}

// pinConditionals pins which arm of each #if in the region is active. Such a pin is an #if line.
func (t *translator) pinConditionals() {
	depth := 0 // of the brackets in active code
	for i := t.index(t.start); i < t.index(t.end); i++ {
		switch it := t.items[i]; {
		case !t.isActive(it.offset):
		case it.opensConditional():
			t.pinSection(t.armsFrom(t.arms, i), depth)
		case it.directive() == "":
			depth += bracket(it.text)
		}
	}
}

func (t *translator) pinSection(arms []*branch, depth int) {
	t.checkArms(arms, depth)
	for _, arm := range arms {
		it := t.items[arm.open]
		if it.directive() == "else" {
			return
		}
		operand := pieces(it.words[1:])
		if i := slices.IndexFunc(operand, t.isUnsettled); i >= 0 {
			refuse(t.source.pos(it.offset), "move the #if out of the loops", "the region tests %s, which the compiler decides", operand[i].text)
		}
		condition, negated := "("+spell(operand)+")", !t.isTaken(it)
		if strings.HasSuffix(it.directive(), "def") && len(operand) > 0 {
			condition, negated = "defined "+operand[0].text, negated != strings.HasSuffix(it.directive(), "ndef")
		}
		if negated {
			condition = "!" + condition
		}
		if t.pin("#if %s", condition); t.isTaken(it) {
			return
		}
	}
}

// isUnsettled reports whether a word of a condition may mean something else where it is pinned.
// Those who run opt name their -D flags, but not -march or -fopenmp.
func (t *translator) isUnsettled(p piece) bool {
	if t.options.System == nil {
		return p.text == "_OPENMP" || strings.HasPrefix(p.text, "__")
	}
	return p.text == "__LINE__" || p.text == "__COUNTER__" || p.text == "__has_include"
}

// checkArms refuses an #if unless the region, which goes into braces, ends at the same place
// in every build and declares nothing for later code.
func (t *translator) checkArms(arms []*branch, depth int) {
	pos := t.source.pos(t.items[arms[0].open].offset)
	if depth == 0 && (t.scope == span{} || t.scope == t.span) {
		refuse(pos, conditionalHint, "in another build, this #if may change where the statement ends")
	}
	var opened []int // by each arm
	if t.items[arms[len(arms)-1].open].directive() != "else" {
		opened = append(opened, 0)
	}
	for _, arm := range arms {
		written, inner := words(t.items[arm.open:arm.close]), depth
		for i, word := range written {
			declares := (i == 0 || written[i-1] == ";" || written[i-1] == "}") && i+1 < len(written) && isIdentifier(word) &&
				word != "else" && (isIdentifier(written[i+1]) || written[i+1] == "*")
			if inner += bracket(word); inner < 0 || inner == 0 && declares && !t.isTaken(t.items[arm.open]) {
				refuse(pos, conditionalHint, "in another build, this #if may end the region's block or declare a variable in it")
			}
		}
		opened = append(opened, inner-depth)
	}
	if slices.Min(opened) != slices.Max(opened) {
		refuse(pos, conditionalHint, "the arms of this #if leave different brackets open")
	}
}

// bracket returns 1 for any opening bracket, -1 for a closing one, and else 0.
func bracket(word string) int {
	switch word {
	case "{", "[":
		return 1
	case "}", "]":
		return -1
	}
	return nesting(word)
}
