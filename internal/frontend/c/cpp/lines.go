package cpp

import (
	"slices"
	"strconv"

	"polyloop/internal/diag"
)

// A renumbering is a #line directive.
type renumbering struct {
	next int // the offset of the line that it numbers
	line int
	name string // empty if it stays
}

// readRenumbering reads #line 7 "name" or # 7 "name", unless it uses macros.
func readRenumbering(it Item) (renumbering, bool) {
	operands := slices.DeleteFunc(slices.Clone(it.Words), func(t Token) bool { return t.Text == "line" })
	if len(operands) == 0 {
		return renumbering{}, false
	}
	r := renumbering{next: it.Next}
	var err error
	if r.line, err = strconv.Atoi(operands[0].Text); err == nil && len(operands) > 1 {
		r.name, err = strconv.Unquote(operands[1].Text)
	}
	return r, err == nil
}

// Presumed returns the position that a compiler gives to an offset, after those #line directives that are active.
func (s *Source) Presumed(offset int, isActive func(offset int) bool) diag.Pos {
	physical := s.Pos(offset)
	presumed := physical
	for _, r := range s.renumberings {
		if r.next <= offset && isActive(r.next) {
			presumed.Line = r.line + physical.Line - s.Pos(r.next).Line
			if r.name != "" {
				presumed.File = r.name
			}
		}
	}
	return presumed
}
