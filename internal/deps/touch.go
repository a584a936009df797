package deps

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
)

// A touch is all that a statement does to one cell.
type touch struct {
	*model.Access
	statement     *model.Statement
	reads, writes bool
	fold          Reduction
	shape         shape // of the loops, the domain and the subscripts, whatever the array
}

// A shape is a number that stands for a text.
type shape int

func (a *Analysis) shapeOf(text string) shape {
	if _, known := a.shapes[text]; !known {
		a.shapes[text] = shape(len(a.shapes))
	}
	return a.shapes[text]
}

// touchesOf returns the statement's write, followed by its reads of other cells.
func (a *Analysis) touchesOf(s *model.Statement) []touch {
	if known := a.touches[s]; known != nil {
		return known
	}
	var instances strings.Builder
	for _, loop := range s.Loops {
		instances.WriteString(schedule.Rising(loop).String() + ";")
	}
	instances.WriteString(s.Domain.Condition())
	newTouch := func(access *model.Access) touch {
		return touch{Access: access, statement: s, shape: a.shapeOf(fmt.Sprintf("%s %q", &instances, access.Subscripts))}
	}
	all := []touch{newTouch(&s.Write)}
	all[0].writes, all[0].fold = true, ReductionOf(s)
	for i, read := range s.Reads {
		if read.SameCell(s.Write) {
			all[0].reads = true
		} else {
			all = append(all, newTouch(&s.Reads[i]))
			all[len(all)-1].reads = true
		}
	}
	a.touches[s] = all
	return all
}

func (a *Analysis) writeOf(s *model.Statement) touch { return a.touchesOf(s)[0] }

// touchOf returns the touch that one of the statement's accesses is part of.
func (a *Analysis) touchOf(s *model.Statement, access model.Access) touch {
	all := a.touchesOf(s)
	return all[slices.IndexFunc(all, func(x touch) bool { return x.SameCell(access) })]
}

// then returns the kinds of dependence from x to a later y.
func (x touch) then(y touch) Kind {
	var kind Kind
	if x.writes && y.reads {
		kind |= Flow
	}
	if x.reads && y.writes {
		kind |= Anti
	}
	if x.writes && y.writes {
		kind |= Output
	}
	return kind
}
