package c

import (
	"slices"
	"strings"

	"polyloop/internal/frontend/c/cpp"
)

const conditionalHint = "put the #if around whole statements, inside braces"

// isActive reports whether this build reads what comes at or next after an offset.
func (u *unit) isActive(offset int) bool {
	i := u.Index(offset)
	return i == len(u.Items) || u.arms[i].Open < 0 || u.IsTaken(u.Items[u.arms[i].Open])
}

// pinConditionals pins which arm of each #if in the region is active. Such a pin is an #if line.
func (t *translator) pinConditionals() {
	depth := 0 // of the brackets in active code
	for i := t.Index(t.start); i < t.Index(t.end); i++ {
		switch it := t.Items[i]; {
		case !t.isActive(it.Offset):
		case it.OpensConditional():
			t.pinSection(t.ArmsFrom(t.arms, i), depth)
		case it.Directive() == "":
			depth += cpp.Bracket(it.Text)
		}
	}
}

func (t *translator) pinSection(arms []*cpp.Branch, depth int) {
	t.checkArms(arms, depth)
	for _, arm := range arms {
		it := t.Items[arm.Open]
		if it.Directive() == "else" {
			return
		}
		operand := cpp.Pieces(it.Words[1:])
		if i := slices.IndexFunc(operand, t.isUnsettled); i >= 0 {
			refuse(t.Pos(it.Offset), "move the #if out of the loops", "the region tests %s, which the compiler decides", operand[i].Text)
		}
		condition, negated := "("+cpp.Spell(operand)+")", !t.IsTaken(it)
		if strings.HasSuffix(it.Directive(), "def") && len(operand) > 0 {
			condition, negated = "defined "+operand[0].Text, negated != strings.HasSuffix(it.Directive(), "ndef")
		}
		if negated {
			condition = "!" + condition
		}
		if t.pin("#if %s", condition); t.IsTaken(it) {
			return
		}
	}
}

// isUnsettled reports whether a word of a condition may mean something else where it is pinned.
// Those who run opt name their -D flags, but not -march or -fopenmp.
func (t *translator) isUnsettled(p cpp.Piece) bool {
	if t.options.System == nil {
		return p.Text == "_OPENMP" || strings.HasPrefix(p.Text, "__")
	}
	return p.Text == "__LINE__" || p.Text == "__COUNTER__" || p.Text == "__has_include"
}

// checkArms refuses an #if unless the region, which goes into braces, ends at the same place
// in every build and declares nothing for later code.
func (t *translator) checkArms(arms []*cpp.Branch, depth int) {
	pos := t.Pos(t.Items[arms[0].Open].Offset)
	if depth == 0 && (t.scope == span{} || t.scope == t.span) {
		refuse(pos, conditionalHint, "in another build, this #if may change where the statement ends")
	}
	var opened []int // by each arm
	if t.Items[arms[len(arms)-1].Open].Directive() != "else" {
		opened = append(opened, 0)
	}
	for _, arm := range arms {
		written, inner := cpp.Words(t.Items[arm.Open:arm.Close]), depth
		for i, word := range written {
			declares := (i == 0 || written[i-1] == ";" || written[i-1] == "}") && i+1 < len(written) && cpp.IsIdentifier(word) &&
				word != "else" && (cpp.IsIdentifier(written[i+1]) || written[i+1] == "*")
			if inner += cpp.Bracket(word); inner < 0 || inner == 0 && declares && !t.IsTaken(t.Items[arm.Open]) {
				refuse(pos, conditionalHint, "in another build, this #if may end the region's block or declare a variable in it")
			}
		}
		opened = append(opened, inner-depth)
	}
	if slices.Min(opened) != slices.Max(opened) {
		refuse(pos, conditionalHint, "the arms of this #if leave different brackets open")
	}
}
