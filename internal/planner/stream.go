package planner

import (
	"fmt"
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A stride says how an access moves as a counter advances.
type stride uint8

const (
	still stride = iota
	unit         // to the next element, forwards or backwards
	near         // a few elements along the row
	far          // to another row
)

func strideOf(a model.Access, counter string) stride {
	if !a.Uses(counter) {
		return still
	}
	if a.CrossesRows(counter) {
		return far
	}
	switch step := a.Subscripts[len(a.Subscripts)-1].Coefficient(counter); {
	case step*step == 1:
		return unit
	case step*step <= 16:
		return near
	}
	return far
}

// A stream is a set of accesses that differ only by constants, so that they share cache lines.
type stream struct {
	members []model.Access
	written bool
	// standsIn is set for a buffer that takes the place of a matrix of the user's.
	standsIn bool
}

// keeps reports whether a stream is a buffer of just the kernel's rows, which will stay in the
// cache and be laid out along the lanes.
func (k kernel) keeps(s *stream) bool {
	return s.standsIn && k.driver != k.vector && s.members[0].CrossesRows(k.vector.label())
}

// across returns how a stream moves from lane to lane.
func (k kernel) across(s *stream) stride {
	if k.keeps(s) {
		return unit
	}
	return strideOf(s.members[0], k.vector.label())
}

// streamsOf returns the memory traffic of a body. A temporary that lives for one iteration has none.
func (p *planner) streamsOf(leaves []*schedule.Leaf) []*stream {
	var streams []*stream
	for _, leaf := range leaves {
		for number, access := range leaf.Accesses() {
			if p.Tree.Buffer(access.Array) != nil && all(p.Tree.Users(access.Array), func(user *schedule.Leaf) bool { return slices.Contains(leaves, user) }) {
				continue
			}
			i := slices.IndexFunc(streams, func(s *stream) bool {
				return s.members[0].Array == access.Array && slices.EqualFunc(s.members[0].Subscripts, access.Subscripts,
					func(a, b presburger.Expr) bool { return a.Sub(b).IsConstant() })
			})
			if i < 0 {
				i, streams = len(streams), append(streams, &stream{standsIn: p.Tree.Buffer(access.Array) != nil && leaf.Role == schedule.Compute &&
					number <= len(leaf.Source.Reads) && leaf.Source.Accesses()[number].Array.Rank > 1})
			}
			streams[i].members = append(streams[i].members, access)
			streams[i].written = streams[i].written || number == 0
		}
	}
	return streams
}

// size returns the bytes in an element.
func (s *stream) size() int64 { return int64(s.members[0].Array.Var.Type.Size()) }

// step returns how many elements the stream moves along a row as the counter advances.
func (s *stream) step(counter string) int64 {
	subscripts := s.members[0].Subscripts
	step := subscripts[len(subscripts)-1].Coefficient(counter)
	return max(step, -step)
}

// transposes reports whether the kernel's rows and lanes cover squares of the stream, which
// can be moved by rows. Cells in different rows of a written stream would overlap, unless they are diagonals.
func (k kernel) transposes(s *stream) bool {
	first := s.members[0].Subscripts
	return k.jam != nil && k.rows == k.lanes && strideOf(s.members[0], k.jam.name) == unit &&
		(!s.written || k.skew > 0 || all(s.members, func(a model.Access) bool {
			return schedule.Row(a.Subscripts[:len(first)-1]).Equal(first[:len(first)-1])
		}))
}

// strands reports whether a vector would have to move all its lanes one by one through row pointers.
func (k kernel) strands(s *stream) bool {
	access := s.members[0]
	return access.Array.Var.Rows != nil && access.Subscripts[0].Uses(k.vector.label()) && !k.transposes(s)
}

// cells returns how many different cells the stream touches in the given copies of a jammed loop.
func (s *stream) cells(jam string, copies int64) float64 {
	return s.distinct(len(s.members[0].Subscripts), jam, copies)
}

// rows is like cells, but counts the rows that they lie in.
func (s *stream) rows(jam string, copies int64) float64 {
	return s.distinct(len(s.members[0].Subscripts)-1, jam, copies)
}

func (s *stream) distinct(subscripts int, jam string, copies int64) float64 {
	seen := map[string]bool{}
	for _, access := range s.members {
		for offset := range copies {
			moved := map[string]presburger.Expr{jam: presburger.Var(jam).Plus(offset)}
			seen[fmt.Sprint(schedule.Row(access.Subscripts[:subscripts]).Map(func(e presburger.Expr) presburger.Expr { return e.Substitute(moved) }))] = true
		}
	}
	return float64(len(seen))
}
