package harness

import (
	"fmt"
	"os"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// A placement says where in its pages an array lies.
type placement int

const (
	staggered placement = iota // on a cache line, and not at the same offset in a page as the others
	atEnd                      // against the guard page after it
	atStart
)

// A block is memory between guard pages. There is one for each port, and then one for the rows of each table.
type block struct {
	header
	port   *loops.Port
	origin int64    // the offset of element 0
	cells  interval // the elements of the array, counted from the origin
	width  int64    // of a cell, in bytes

	// extents name a cell: they are the lengths of the inner dimensions, as declared.
	extents []int64
	// pitch is the distance between the rows that the loops see, or 0 if they see none.
	pitch int64
	// rows and columns are those in use, of an array with a table. Row r lies at places[r - rows.low].
	rows, columns interval
	places        []int64
}

// arrange lays the arrays out. Roomy ones reach far beyond what the models touch, for a program that does more.
// The overlap may be nil.
func (l *layout) arrange(where placement, roomy bool, o *overlap) []*block {
	var blocks, rows []*block
	for _, port := range l.shape.ports {
		f := l.footprints[port]
		if roomy && port.Rank > 0 {
			f = l.roomy(port, f)
		}
		b := &block{port: port, cells: f.cells, width: int64(port.Type.Size()), pitch: f.pitch}
		b.Rows, b.Writable = -1, bit(port.LiveOut || port.Rank == 0 || port.Bounded || roomy && port.Rows == nil)
		switch {
		case port.Rank == 0:
			b.cells.high = 1
		case port.Rows != nil:
			rows = append(rows, newRows(port, f, where))
			b.Rows, b.width, b.Writable = int64(len(l.shape.ports)+len(rows)-1), 8, 0
		default:
			l.completeRows(b)
		}
		blocks = append(blocks, b)
	}
	blocks = append(blocks, rows...)
	for i, b := range blocks {
		b.place(where, i)
	}
	if o != nil {
		o.impose(blocks, where)
	}
	return blocks
}

func (l *layout) roomy(port *loops.Port, f footprint) footprint {
	const margin = 256
	largest := int64(0)
	for _, other := range l.footprints {
		largest = max(largest, other.cells.length(), other.columns.length())
	}
	if !port.Bounded && !port.Sliced {
		f.cells = interval{f.cells.low - margin, max(2*largest+margin, l.capacity(port)-1)}
		f.columns = interval{f.columns.low - margin, 2*largest + margin}
	}
	return f
}

// completeRows extends an array to whole declared rows and structs. One that the program owns has
// no guard page, so it gets a margin in which stray writes show.
func (l *layout) completeRows(b *block) {
	const margin = 64
	unit := l.rowLength(b.port)
	if b.port.Rank == 1 && b.port.Record > 0 {
		unit = fieldsOf(b.port)
	}
	if b.port.Bounded {
		b.cells.high = min(b.cells.high+margin, l.capacity(b.port)-1)
	}
	b.cells.high += unit - 1 - b.cells.high%unit
	for d := 1; d < b.port.Rank; d++ {
		b.extents = append(b.extents, max(1, l.length(b.port, d)))
	}
}

// newRows returns the block for the rows of a table. For a test they lie in no order and at
// uneven distances; for timing they lie as one allocation after another would.
func newRows(port *loops.Port, f footprint, where placement) *block {
	b := &block{port: port, width: int64(port.Type.Size()), rows: f.cells, columns: f.columns}
	b.Rows, b.Writable = -1, bit(port.LiveOut)
	b.places = make([]int64, f.cells.length())
	next := int64(0)
	for i := range b.places {
		row, gap := i, 16/b.width
		if where != staggered {
			gap = int64(i % 3)
		}
		if where == atStart {
			row = len(b.places) - 1 - i
		}
		b.places[row], b.cells.high = next-f.columns.low, next+f.columns.length()-1
		next = b.cells.high + 1 + gap
	}
	return b
}

func (b *block) place(where placement, ordinal int) {
	page, length, lead := int64(os.Getpagesize()), b.cells.length()*b.width, int64(0)
	if where == staggered {
		lead = int64(ordinal) * 5 * target.CacheLine % page
	}
	b.Size = (lead + length + page - 1) / page * page
	if where == atEnd {
		lead = b.Size - length
	}
	b.origin, b.Used = lead-b.cells.low*b.width, (b.cells.high+1)*b.width
	b.Host, b.Address = int64(ordinal), b.origin
}

// offset returns that of a cell in the block.
func (b *block) offset(cell int64) int64 { return b.origin + cell*b.width }

// holds reports whether an offset in the block is within the array.
func (b *block) holds(offset int64) bool {
	return b.offset(b.cells.low) <= offset && offset < b.offset(b.cells.high+1)
}

// element returns the user's name for what lies at an offset.
func (b *block) element(offset int64) string {
	cell := presburger.Const(offset - b.origin).FloorDiv(b.width).Constant()
	switch {
	case b.port.Source == loops.ResultName:
		return "the result"
	case b.port.Rank == 0:
		return b.port.Label
	case b.places != nil:
		row := slices.Index(b.places, slices.Min(b.places))
		for r, place := range b.places {
			if b.places[row] < place && place+b.columns.low <= cell {
				row = r
			}
		}
		return fmt.Sprintf("%s[%d][%d]", b.port.Label, b.rows.low+int64(row), cell-b.places[row])
	}
	suffix, extents := "", slices.Clone(b.extents)
	if b.port.Record > 0 {
		fields := fieldsOf(b.port)
		suffix, cell = fmt.Sprintf(" at byte %d", cell%fields*b.width), cell/fields
		if last := len(extents) - 1; last >= 0 {
			extents[last] /= fields
		}
	}
	for _, extent := range slices.Backward(extents) {
		suffix, cell = fmt.Sprintf("[%d]%s", cell%extent, suffix), cell/extent
	}
	return fmt.Sprintf("%s[%d]%s", b.port.Label, cell, suffix)
}
