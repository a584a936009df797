package c

import (
	"slices"

	"polyloop/internal/frontend/c/cpp"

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
			u.gaps = append(u.gaps, gap{next, u.Index(start)})
			if end := u.offset(lastToken(d)); end >= 0 && u.Index(end) < len(u.Items) {
				next = u.AfterCall(u.Index(end))
			}
		}
		u.gapCount[d.FunctionDefinition] = len(u.gaps)
	}
}

// funcStart returns the last line start in a gap before the region's function where a kernel may stand.
func (s *site) funcStart() int {
	for _, g := range slices.Backward(s.gaps[:s.gapCount[s.fn.FunctionDefinition]]) {
		for i := s.declarationStart(g.first, g.last); i >= g.first; i-- {
			if s.Items[i].Lead >= 0 && s.arms[i].Holds(s.Index(s.start)) {
				return s.Items[i].Lead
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

// declarationStart returns the first item from first on that may belong, in some build, to the
// declaration whose first parsed token is item last: a macro that is empty today, an attribute
// under #if, or a pragma such as omp declare simd.
func (s *site) declarationStart(first, last int) int {
	for i := first; i < last; i++ {
		it := s.Items[i]
		if arm := s.arms[i]; arm.Close < last && s.endsDeclaration(arm) {
			continue
		}
		if it.Directive() == "" || appliesToDeclaration(it) {
			return i
		}
	}
	return last
}

// endsDeclaration reports whether the code in a skipped arm ends with a whole declaration.
func (s *site) endsDeclaration(arm *cpp.Branch) bool {
	for _, it := range slices.Backward(s.Items[arm.Open:arm.Close]) {
		if it.Directive() == "" || appliesToDeclaration(it) {
			return it.Text == ";" || it.Text == "}"
		}
	}
	return true
}

func appliesToDeclaration(it cpp.Item) bool {
	return (it.Pragma() == "omp" || it.Pragma() == "acc") && len(it.Words) > 2 &&
		(it.Words[2].Text == "declare" || it.Words[2].Text == "routine")
}
