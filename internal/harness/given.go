package harness

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

// checkSizes fails if the user has fixed a size that none of the subjects has, or that is out of range.
func (s *Session) checkSizes(subjects ...*Subject) error {
	var known []string
	for _, subject := range subjects {
		known = append(known, subject.shape.settable(s.Sizes)...)
	}
	slices.Sort(known)
	s.Sizes = maps.Clone(s.Sizes)
	for _, name := range slices.Sorted(maps.Keys(s.Sizes)) {
		if length := "len(" + name + ")"; slices.Contains(known, length) { // a slice stands for its length
			s.Sizes[length] = s.Sizes[name]
			delete(s.Sizes, name)
			continue
		}
		if slices.Contains(known, name) || slices.Contains(s.macros, name) {
			continue
		}
		problem := diag.At(subjects[0].Pos, "there is no size %s", name)
		if len(known) > 0 {
			return problem.WithHint("-p takes %s", strings.Join(slices.Compact(known), ", "))
		}
		return problem
	}
	for _, subject := range subjects {
		if err := subject.checkRanges(); err != nil {
			return err
		}
	}
	return nil
}

// checkRanges fails if a value of the user's does not fit its variable.
func (s *Subject) checkRanges() error {
	for _, port := range s.shape.ports {
		value, given := s.session.Sizes[port.Label]
		if !given || port.Rank > 0 || !port.Type.IsInteger() || slices.Contains(s.session.macros, port.Label) {
			continue
		}
		if r := spanOf(port.Type, 64); value < r.low || value > r.high {
			return diag.At(s.Pos, "-p: %s cannot be %d, since it is of type %v", port.Label, value, port.Type)
		}
	}
	return nil
}

// blameSizes words a solver's limit as a fault of the user's sizes, if there are any.
func (s *shape) blameSizes(err error, given Sizes) error {
	if _, limited := errors.AsType[*presburger.LimitError](err); limited && len(given) > 0 {
		return diag.At(s.models[0].Source.Pos, "the arrays cannot be laid out%s: %v", with(given), err).WithHint("choose smaller sizes with -p")
	}
	return err
}
