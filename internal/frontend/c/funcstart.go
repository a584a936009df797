package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// A gap lies between two declarations at file scope. Its ends are indexes of items.
type gap struct{ first, last int }

func (u *unit) findGaps() {
	u.gapCount = map[*cc.FunctionDefinition]int{}
	next := 0
	for list := u.ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		d := list.ExternalDeclaration
		if start := u.offset(d); start >= 0 {
			u.gaps = append(u.gaps, gap{next, u.index(start)})
			if end := u.offset(lastToken(d)); end >= 0 && u.index(end) < len(u.items) {
				next = u.afterCall(u.index(end))
			}
		}
		u.gapCount[d.FunctionDefinition] = len(u.gaps)
	}
}

// funcStart returns the last line start in a gap before the region's function where a kernel may stand.
func (s *site) funcStart() int {
	for _, g := range slices.Backward(s.gaps[:s.gapCount[s.fn.FunctionDefinition]]) {
		for i := s.declarationStart(g.first, g.last); i >= g.first; i-- {
			if s.items[i].lead >= 0 && s.arms[i].holds(s.index(s.start)) {
				return s.items[i].lead
			}
		}
	}
	refuse(s.where, "start the function on a line of its own", "there is no place before the function for a kernel")
	return 0
}

func lastToken(d *cc.ExternalDeclaration) cc.Token {
	if d.FunctionDefinition != nil {
		return d.FunctionDefinition.CompoundStatement.Token2
	}
	var last cc.Token
	walk(d, func(n cc.Node) bool {
		if t, ok := n.(cc.Token); ok && t.Seq() > last.Seq() {
			last = t
		}
		_, isInitializer := n.(*cc.Initializer)
		return !isInitializer
	})
	return last
}

// afterCall returns the index after item i and, if that is a macro's name, after its arguments.
func (s *source) afterCall(i int) int {
	end := i + 1
	for depth := 0; isIdentifier(s.items[i].text) && end < len(s.items) && (depth > 0 || s.items[end].text == "("); end++ {
		depth += nesting(s.items[end].text)
	}
	return end
}

// declarationStart returns the first item from first on that may belong, in some build, to the
// declaration whose first parsed token is item last: a macro that is empty today, an attribute
// under #if, or a pragma such as omp declare simd.
func (s *site) declarationStart(first, last int) int {
	for i := first; i < last; i++ {
		it := s.items[i]
		if arm := s.arms[i]; arm.close < last && s.endsDeclaration(arm) {
			continue
		}
		if it.directive() == "" || appliesToDeclaration(it) {
			return i
		}
	}
	return last
}

// endsDeclaration reports whether the code in a skipped arm ends with a whole declaration.
func (s *site) endsDeclaration(arm *branch) bool {
	for _, it := range slices.Backward(s.items[arm.open:arm.close]) {
		if it.directive() == "" || appliesToDeclaration(it) {
			return it.text == ";" || it.text == "}"
		}
	}
	return true
}

func appliesToDeclaration(it item) bool {
	return (it.pragma() == "omp" || it.pragma() == "acc") && len(it.words) > 2 &&
		(it.words[2].text == "declare" || it.words[2].text == "routine")
}
