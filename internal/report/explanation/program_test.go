package explanation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A program is a random nest that can be printed as C and run, with no help from polyloop.
type program struct {
	body       []node
	statements []*assignment
	loops      []*loop // in textual order
	symbolic   bool    // its bounds are n and not the constant size
}

const (
	size   = 4
	margin = 16 // keeps subscripts positive
	extent = 48
)

type node struct {
	loop       *loop
	assignment *assignment
}

// A loop runs over start <= counter < size, where start is 0 or the counter of the loop around it.
type loop struct {
	depth      int
	triangular bool
	step       int64
	body       []node
}

type assignment struct {
	name     string
	loops    []*loop
	accesses []access // the write first
}

// An access has, for each subscript, a coefficient for each counter and then a constant.
type access struct {
	array      string
	subscripts [][]int64
}

func counter(depth int) string { return string("ijk"[depth]) }

func newProgram(seed uint64) *program {
	p := &program{symbolic: seed%3 == 0}
	p.body = []node{p.newLoop(rand.New(rand.NewPCG(seed, 1)), nil)}
	return p
}

func (p *program) newLoop(random *rand.Rand, around []*loop) node {
	l := &loop{depth: len(around), triangular: len(around) > 0 && random.IntN(4) == 0, step: []int64{1, 1, 1, 2, -1}[random.IntN(5)]}
	p.loops, around = append(p.loops, l), append(slices.Clone(around), l)
	for range 1 + random.IntN(3)/2 {
		if len(around) < 3 && random.IntN(3) >= len(around)-1 && len(p.statements) < 2 {
			l.body = append(l.body, p.newLoop(random, around))
			continue
		}
		s := &assignment{name: fmt.Sprint("S", len(p.statements)), loops: around}
		for range 2 + random.IntN(2) {
			s.accesses = append(s.accesses, newAccess(random, len(around)))
		}
		p.statements, l.body = append(p.statements, s), append(l.body, node{assignment: s})
	}
	return node{loop: l}
}

func newAccess(random *rand.Rand, depth int) access {
	a := access{array: []string{"A", "A", "A", "B", "x"}[random.IntN(5)]}
	for range map[string]int{"A": 2, "B": 2, "x": 1}[a.array] {
		subscript := make([]int64, depth+1)
		subscript[random.IntN(depth)] += []int64{1, 1, 1, 1, 0, 2, -1}[random.IntN(7)]
		subscript[depth] = margin + []int64{0, 0, 1, -1}[random.IntN(4)]
		a.subscripts = append(a.subscripts, subscript)
	}
	return a
}

func (p *program) String() string {
	return fmt.Sprintf("double A[%d][%[1]d], B[%[1]d][%[1]d], x[%[1]d];\nvoid f(int n) {\n#pragma scop\n%s#pragma endscop\n}\n", extent, p.text(p.body))
}

func (p *program) text(body []node) string {
	var out strings.Builder
	for _, n := range body {
		if l := n.loop; l != nil {
			c, start, end := counter(l.depth), "0", map[bool]string{true: "n", false: fmt.Sprint(size)}[p.symbolic]
			if l.triangular {
				start = counter(l.depth - 1)
			}
			if l.step < 0 {
				fmt.Fprintf(&out, "for (int %s = %s - 1; %[1]s >= %[3]s; %[1]s--) {\n", c, end, start)
			} else {
				fmt.Fprintf(&out, "for (int %s = %s; %[1]s < %[3]s; %[1]s += %[4]d) {\n", c, start, end, l.step)
			}
			out.WriteString(p.text(l.body) + "}\n")
			continue
		}
		for i, a := range n.assignment.accesses {
			out.WriteString([]string{"", " = 3 - ", " / "}[i] + a.String())
		}
		out.WriteString(";\n")
	}
	return out.String()
}

func (a access) String() string {
	text := a.array
	for _, subscript := range a.subscripts {
		text += fmt.Sprint("[", subscript[len(subscript)-1])
		for depth, c := range subscript[:len(subscript)-1] {
			text += fmt.Sprintf(" + %d*%s", c, counter(depth))
		}
		text += "]"
	}
	return text
}

// offset returns the element that an access touches.
func (a access) offset(counters []int64) (offset int64) {
	for _, subscript := range a.subscripts {
		offset = offset*extent + subscript[len(counters)]
		for depth, value := range counters {
			offset += subscript[depth] * value
		}
	}
	return offset
}

// An event is one execution of an assignment.
type event struct {
	*assignment
	counters []int64
	cells    []string // the write first
}

func (e event) String() string { return fmt.Sprint(e.name, e.counters) }

func execute(body []node, counters []int64) (events []event) {
	for _, n := range body {
		if n.loop == nil {
			e := event{assignment: n.assignment, counters: slices.Clone(counters)}
			for _, a := range e.accesses {
				e.cells = append(e.cells, fmt.Sprint(a.array, "@", a.offset(counters)))
			}
			events = append(events, e)
			continue
		}
		var start int64
		if n.loop.triangular {
			start = counters[len(counters)-1]
		}
		first := map[bool]int64{true: size - 1, false: start}[n.loop.step < 0]
		for value := first; start <= value && value < size; value += n.loop.step {
			events = append(events, execute(n.loop.body, append(counters, value))...)
		}
	}
	return events
}

// A conflict is a pair of events on one cell, at least one of which writes it.
type conflict struct {
	from, to    event
	kind, array string
	distance    []int64 // in the loops around both
	direct      bool
}

func conflicts(events []event) (all []conflict) {
	for i, from := range events {
		for f, cell := range from.cells {
			direct := true
			for _, to := range events[i+1:] {
				for t, other := range to.cells {
					if kind := map[[2]bool]string{{true, false}: "flow", {false, true}: "anti", {true, true}: "output"}[[2]bool{f == 0, t == 0}]; kind != "" && other == cell {
						all = append(all, conflict{from, to, kind, from.accesses[f].array, distance(from, to), direct})
					}
				}
				direct = direct && to.cells[0] != cell
			}
		}
	}
	return all
}

func distance(from, to event) (distance []int64) {
	for depth, l := range from.loops {
		if depth < len(to.loops) && to.loops[depth] == l {
			distance = append(distance, (to.counters[depth]-from.counters[depth])*min(l.step, 1))
		}
	}
	return distance
}

// carrier returns the depth of the loop that carries a conflict, or the number of shared loops.
func (c conflict) carrier() int {
	return slices.IndexFunc(append(slices.Clone(c.distance), 1), func(d int64) bool { return d != 0 })
}
