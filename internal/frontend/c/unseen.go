package c

import (
	"slices"

	"polyloop/internal/frontend/c/cpp"

	"modernc.org/cc/v4"
)

// The syntax tree shows one build of a function. In another, code under #if or inside a macro,
// such as assert(i == n), may use a variable that looks dead or private. This file finds the
// words that such code could hold.

// unseenItems returns the code of the function, from offset start on and outside the region,
// that is under an #if of its own or is part of a macro's call.
func (s *site) unseenItems(start int) []cpp.Item {
	var unseen []cpp.Item
	region, end := s.Index(s.start), s.Index(s.offset(s.fn.CompoundStatement.Token2))
	for i, callEnd := s.Index(start), 0; i < end; i++ {
		it := s.Items[i]
		if s.start <= it.Offset && it.Offset < s.end {
			continue
		}
		if len(s.history.Definitions[it.Text]) > 0 {
			callEnd = max(callEnd, s.AfterCall(i))
		}
		if i < callEnd || !s.arms[i].Holds(region) {
			unseen = append(unseen, it)
		}
	}
	return unseen
}

// unseenLaterWords returns the words of unseen code that may run after the region.
func (s *site) unseenLaterWords() map[string]bool {
	start := s.end
	if len(s.loops) > 0 {
		start = s.offset(s.loops[0])
	}
	if slices.ContainsFunc(s.Between(s.end, s.offset(s.fn.CompoundStatement.Token2)), func(it cpp.Item) bool { return it.Text == "goto" }) {
		start = s.offset(s.fn.CompoundStatement.Token)
	}
	clauses := clauseOperands(s.Between(start, s.offset(s.fn.CompoundStatement.Token2)))
	return s.history.Reach(append(clauses, cpp.Words(s.unseenItems(start))...))
}

// mayTakeAddress reports whether unseen code applies & to the variable d, or names the array d.
func (s *site) mayTakeAddress(d *cc.Declarator) bool {
	s.chargeAnalysis(1)
	unseen := s.unseenItems(s.offset(s.fn.CompoundStatement.Token))
	for i, it := range unseen {
		if it.Text == d.Name() && it.Offset > s.offset(d) && (i > 0 && unseen[i-1].Text == "&" || d.Type().Kind() == cc.Array) {
			return true
		}
	}
	return false
}

// isConditional reports whether the declaration of d is under an #if that the region is not.
func (s *site) isConditional(d *cc.Declarator) bool {
	at := s.offset(d)
	return at >= 0 && !s.arms[s.Index(at)].Holds(s.Index(s.start))
}

// unseenSpecifiers returns the words that may come before d in its declaration in another build.
// A macro that is empty today may stand for static.
func (s *site) unseenSpecifiers(d *cc.Declarator) map[string]bool {
	name := d.NameTok()
	var unseen []string
	for i := s.Index(s.offset(name)) - 1; i >= 0; i-- {
		it := s.Items[i]
		if it.Text == ";" || it.Text == "{" || it.Text == "}" || it.Text == "," && d.IsParam() {
			break
		}
		if m := s.macros.Lookup(it.Text); m != nil && len(m.Body) == 0 {
			unseen = append(unseen, "static")
		}
		if len(s.history.Definitions[it.Text]) > 0 || !s.arms[i].Holds(s.Index(s.start)) {
			unseen = append(unseen, it.Text)
		}
	}
	return s.history.Reach(unseen)
}

// isAlwaysAutomatic reports whether d is an automatic variable in every build.
func (s *site) isAlwaysAutomatic(d *cc.Declarator) bool {
	if !isAutomatic(d) || s.isConditional(d) {
		return false
	}
	unseen := s.unseenSpecifiers(d)
	return d.IsParam() || !unseen["static"] && !unseen["extern"]
}
