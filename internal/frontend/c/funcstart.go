package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// funcStart returns the last line start before the region's function where a kernel may stand.
// Such a place lies in a gap between two declarations at file scope.
func (s *site) funcStart() int {
	type gap struct{ first, last int } // indexes of items
	var gaps []gap
	next := 0
	for list := s.ast.TranslationUnit; ; list = list.TranslationUnit {
		d := list.ExternalDeclaration
		start := s.offset(d)
		if start >= 0 {
			gaps = append(gaps, gap{next, s.index(start)})
		}
		if d.FunctionDefinition == s.fn.FunctionDefinition {
			break
		}
		if start < 0 {
			continue
		}
		if end := s.offset(lastToken(d)); end >= 0 {
			next = s.afterCall(s.index(end))
		}
	}
	for _, g := range slices.Backward(gaps) {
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
func (s *site) afterCall(i int) int {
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
