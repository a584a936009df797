package c

import "slices"

// A declaration is what stands at file scope, as the indexes of its items. It is found from
// the brackets alone, so one that macros begin or end may be merged with its neighbours.
type declaration struct {
	first, last int
	body        int // the { of a function, or 0
}

// declarations returns the outline of a file.
func (s *source) declarations() []declaration {
	var all []declaration
	var depths []int // at each open #if, where each of its arms starts again
	d, depth, previous := declaration{first: -1}, 0, ""
	for i, it := range s.items {
		switch last := len(depths) - 1; {
		case it.opensConditional():
			depths = append(depths, depth)
		case it.startsAlternative() && last >= 0:
			depth = depths[last]
		case it.directive() == "endif" && last >= 0:
			depths = depths[:last]
		}
		if it.directive() != "" {
			continue
		}
		if d.first < 0 {
			d.first = i
		}
		ends := false
		switch it.text {
		case "{":
			if ends = previous == `"C"`; ends {
				break
			}
			if depth == 0 && previous == ")" && !slices.ContainsFunc(s.items[d.first:i], func(it item) bool { return it.text == "=" || it.text == "typedef" }) {
				d.body = i
			}
			depth++
		case "}":
			ends, depth = depth == 0 || depth == 1 && d.body > 0, max(0, depth-1)
		case ";":
			ends = depth == 0
		}
		if previous = it.text; ends {
			d.last = i
			all, d = append(all, d), declaration{first: -1}
		}
	}
	return all
}

// blankCode blanks out the tokens of code among some items of s, in a copy of its text.
func (s *source) blankCode(text []byte, items []item) {
	for _, it := range items {
		if it.directive() == "" {
			blank(text[it.offset:s.tokenEnd(it.token)])
		}
	}
}
