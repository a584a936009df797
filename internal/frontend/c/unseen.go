package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// The syntax tree shows one build of a function. In another, code under #if or inside a macro,
// such as assert(i == n), may use a variable that looks dead or private. This file finds the
// words that such code could hold.

// unseenItems returns the code of the function, from offset start on and outside the region,
// that is under an #if of its own or is part of a macro's call.
func (s *site) unseenItems(start int) []item {
	var unseen []item
	region, end := s.index(s.start), s.index(s.offset(s.fn.CompoundStatement.Token2))
	for i, callEnd := s.index(start), 0; i < end; i++ {
		it := s.items[i]
		if s.start <= it.offset && it.offset < s.end {
			continue
		}
		if len(s.history.definitions[it.text]) > 0 {
			callEnd = max(callEnd, s.afterCall(i))
		}
		if i < callEnd || !s.arms[i].holds(region) {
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
	if slices.ContainsFunc(s.between(s.end, s.offset(s.fn.CompoundStatement.Token2)), func(it item) bool { return it.text == "goto" }) {
		start = s.offset(s.fn.CompoundStatement.Token)
	}
	clauses := clauseOperands(s.between(start, s.offset(s.fn.CompoundStatement.Token2)))
	return s.history.reach(append(clauses, words(s.unseenItems(start))...))
}

// mayTakeAddress reports whether unseen code applies & to the variable d, or names the array d.
func (s *site) mayTakeAddress(d *cc.Declarator) bool {
	s.chargeAnalysis(1)
	unseen := s.unseenItems(s.offset(s.fn.CompoundStatement.Token))
	for i, it := range unseen {
		if it.text == d.Name() && it.offset > s.offset(d) && (i > 0 && unseen[i-1].text == "&" || d.Type().Kind() == cc.Array) {
			return true
		}
	}
	return false
}

// isConditional reports whether the declaration of d is under an #if that the region is not.
func (s *site) isConditional(d *cc.Declarator) bool {
	at := s.offset(d)
	return at >= 0 && !s.arms[s.index(at)].holds(s.index(s.start))
}

// unseenSpecifiers returns the words that may come before d in its declaration in another build.
// A macro that is empty today may stand for static.
func (s *site) unseenSpecifiers(d *cc.Declarator) map[string]bool {
	name := d.NameTok()
	var unseen []string
	for i := s.index(s.offset(name)) - 1; i >= 0; i-- {
		it := s.items[i]
		if it.text == ";" || it.text == "{" || it.text == "}" || it.text == "," && d.IsParam() {
			break
		}
		if m := s.macros.lookup(it.text); m != nil && len(m.body) == 0 {
			unseen = append(unseen, "static")
		}
		if len(s.history.definitions[it.text]) > 0 || !s.arms[i].holds(s.index(s.start)) {
			unseen = append(unseen, it.text)
		}
	}
	return s.history.reach(unseen)
}

// isAlwaysAutomatic reports whether d is an automatic variable in every build.
func (s *site) isAlwaysAutomatic(d *cc.Declarator) bool {
	if !isAutomatic(d) || s.isConditional(d) {
		return false
	}
	unseen := s.unseenSpecifiers(d)
	return d.IsParam() || !unseen["static"] && !unseen["extern"]
}
