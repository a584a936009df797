package cpp

import "slices"

// A Declaration is what stands at file scope, as the indexes of its items. It is found from
// the brackets alone, so one that macros begin or end may be merged with its neighbours.
type Declaration struct {
	First, Last int
	Body        int // the { of a function, or 0
}

// Declarations returns the outline of a file.
func (s *Source) Declarations() []Declaration {
	var all []Declaration
	var depths []int // at each open #if, where each of its arms starts again
	d, depth, previous := Declaration{First: -1}, 0, ""
	for i, it := range s.Items {
		switch last := len(depths) - 1; {
		case it.OpensConditional():
			depths = append(depths, depth)
		case it.StartsAlternative() && last >= 0:
			depth = depths[last]
		case it.Directive() == "endif" && last >= 0:
			depths = depths[:last]
		}
		if it.Directive() != "" {
			continue
		}
		if d.First < 0 {
			d.First = i
		}
		ends := false
		switch it.Text {
		case "{":
			if ends = previous == `"C"`; ends {
				break
			}
			if depth == 0 && previous == ")" && !slices.ContainsFunc(s.Items[d.First:i], func(it Item) bool { return it.Text == "=" || it.Text == "typedef" }) {
				d.Body = i
			}
			depth++
		case "}":
			ends, depth = depth == 0 || depth == 1 && d.Body > 0, max(0, depth-1)
		case ";":
			ends = depth == 0
		}
		if previous = it.Text; ends {
			d.Last = i
			all, d = append(all, d), Declaration{First: -1}
		}
	}
	return all
}

// BlankCode blanks out the tokens of code among some items of s, in a copy of its text.
func (s *Source) BlankCode(text []byte, items []Item) {
	for _, it := range items {
		if it.Directive() == "" {
			Blank(text[it.Offset:s.TokenEnd(it.Token)])
		}
	}
}
