package support

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// Span is the addresses from Begin to End or, if Rows is a slice of slices, those bytes of
// each of its rows from First to Last.
type Span struct {
	Rows        unsafe.Pointer
	First, Last int64
	Begin, End  uint64
	Written     bool
	Element     uint64 // if not 0, the size of one, and the span ends early in a row that is short
}

// interval returns the addresses in one of the rows. If they end before they begin, they wrap around or the row is too short.
func (s *Span) interval(row int64) Interval {
	if s.Rows == nil {
		return Interval{s.Begin, s.End}
	}
	start, end := uint64(uintptr(Row(s.Rows, row))), s.End
	if s.Element > 0 {
		end = min(end, s.Element*uint64(RowLength(s.Rows, row)))
	}
	return Interval{start + s.Begin, start + end}
}

// Interval is a range of addresses.
type Interval struct{ begin, end uint64 }

// Intervals keeps lists of intervals from one call to the next.
var Intervals = sync.Pool{New: func() interface{} { return &[]Interval{} }}

// Apart reports whether no memory that is written lies in two of the spans, or in two rows.
// It sorts what is written, and looks each of the rest up in that.
func Apart(spans ...Span) bool {
	list := Intervals.Get().(*[]Interval)
	defer Intervals.Put(list)
	written := (*list)[:0]
	for i := range spans {
		s := &spans[i]
		for row := s.First; s.Written && row <= s.Last; row++ {
			if next := s.interval(row); next.begin < next.end {
				written = append(written, next)
			} else if s.Element == 0 && next.end < next.begin {
				return false
			}
		}
	}
	*list = written
	slices.SortFunc(written, func(a, b Interval) int { return cmp.Compare(a.begin, b.begin) })
	for i := 1; i < len(written); i++ {
		if written[i].begin < written[i-1].end {
			return false
		}
	}
	for i := range spans {
		s := &spans[i]
		for row := s.First; !s.Written && row <= s.Last; row++ {
			next := s.interval(row)
			if next.begin < next.end && Meets(written, next) || s.Element == 0 && next.end < next.begin {
				return false
			}
		}
	}
	return true
}

// Meets reports whether an interval overlaps one of a sorted list.
func Meets(list []Interval, x Interval) bool {
	if len(list) == 0 || x.end <= list[0].begin || list[len(list)-1].end <= x.begin {
		return false
	}
	first := sort.Search(len(list), func(i int) bool { return list[i].end > x.begin })
	return list[first].begin < x.end
}
