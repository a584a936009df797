package support

import (
	"cmp"
	"slices"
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

// Interval is a range of addresses.
type Interval struct {
	begin, end uint64
	written    bool
}

// Intervals keeps lists of intervals from one call to the next.
var Intervals = sync.Pool{New: func() interface{} { return &[]Interval{} }}

// Apart reports whether no memory that is written lies in two of the spans, or in two rows.
func Apart(spans ...Span) bool {
	list := Intervals.Get().(*[]Interval)
	defer Intervals.Put(list)
	*list = (*list)[:0]
	for _, s := range spans {
		for row := s.First; row <= s.Last; row++ {
			var start uint64
			if s.Rows != nil {
				start = uint64(uintptr(Row(s.Rows, row)))
			}
			next := Interval{start + s.Begin, start + s.End, s.Written}
			if s.Element > 0 {
				next.end = start + min(s.End, s.Element*uint64(RowLength(s.Rows, row)))
			}
			if s.Element == 0 || next.begin < next.end {
				*list = append(*list, next)
			}
		}
	}
	slices.SortFunc(*list, func(a, b Interval) int { return cmp.Compare(a.begin, b.begin) })
	var touched, written uint64 // the addresses up to which earlier intervals reach
	for _, next := range *list {
		if next.end < next.begin || next.begin < written || next.written && next.begin < touched {
			return false
		}
		if touched = max(touched, next.end); next.written {
			written = next.end
		}
	}
	return true
}
