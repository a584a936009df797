package cpp

// A Branch is one arm of an #if, as the indexes of the directives around it.
type Branch struct{ Open, Close int }

// Branches returns, for each item, the innermost arm that it stands in. The directives of an #if
// stand outside it only if text may be inserted before them, that is, #if does and #else does not.
func (s *Source) Branches() []*Branch {
	stack := []*Branch{{Open: -1, Close: len(s.Items)}}
	of := make([]*Branch, len(s.Items))
	for i, it := range s.Items {
		of[i] = stack[len(stack)-1]
		if (it.StartsAlternative() || it.Directive() == "endif") && len(stack) > 1 {
			of[i].Close, stack = i, stack[:len(stack)-1]
		}
		if it.OpensConditional() || it.StartsAlternative() {
			stack = append(stack, &Branch{Open: i, Close: len(s.Items)})
		}
	}
	return of
}

// Holds reports whether the item with an index is in the arm, at any depth.
func (b *Branch) Holds(index int) bool { return b.Open < index && index <= b.Close }

// IsTaken reports whether the arm that a directive opens is active.
func (s *Source) IsTaken(directive Item) bool { return s.Entries[directive.Offset] > 0 }

// ArmsFrom returns the arms of the #if that is item i, given the result of branches.
func (s *Source) ArmsFrom(branches []*Branch, i int) []*Branch {
	var arms []*Branch
	for ; i+1 < len(s.Items) && s.Items[i].Directive() != "endif"; i = branches[i+1].Close {
		arms = append(arms, branches[i+1])
	}
	return arms
}

// IsOptional reports whether item i is under an #if other than an include guard.
func (s *Source) IsOptional(i int) bool {
	arm := s.Branches()[i]
	return arm.Open > 0 || arm.Open == 0 && arm.Close != len(s.Items)-1
}

// OpenConditionals returns how many #ifs are around an offset.
func (s *Source) OpenConditionals(offset int) int {
	depth := 0
	for _, it := range s.Between(0, offset) {
		if it.OpensConditional() {
			depth++
		} else if it.Directive() == "endif" {
			depth--
		}
	}
	return depth
}
