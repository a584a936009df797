package harness

import (
	"fmt"
	"os"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// maxBytes bounds the data of one workload, of which the harness holds up to three copies.
const maxBytes = 8 << 30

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
	port  *loops.Port
	cells interval // the elements of the array, counted from the origin
	width int64    // of a cell, in bytes

	// extents name a cell: they are the lengths of the inner dimensions, as declared.
	extents []int64
	// pitch is the distance between the rows that the loops see, or 0 if they see none.
	pitch int64
	// rows and columns are those in use, of an array with a table. Row r lies at places[r - rows.low].
	rows, columns interval
	places        []int64
}

// A footprint is what the loops touch of one array.
type footprint struct {
	cells   interval // or the rows, of an array with a table
	columns interval
	pitch   int64
}

// A layout is the arrays of a subject at some sizes.
type layout struct {
	shape      *shape
	at         point
	footprints map[*loops.Port]footprint
	bytes      int64   // of all arrays
	instances  float64 // a bound on those of all statements
}

// measure finds the extents of the arrays.
func (s *shape) measure(at point) (*layout, error) {
	l := &layout{shape: s, at: at, footprints: map[*loops.Port]footprint{}}
	err := presburger.Try(func() error {
		for _, st := range s.statements {
			if domain := st.domain.Substitute(at); !domain.IsEmpty() {
				l.instances += boxOf(domain, st.Counters()).volume()
				for _, t := range st.touches {
					if !l.touch(domain, t) {
						return l.tooLarge()
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, u := range s.unknowns {
		if port, cell := l.cellOf(u); port != nil {
			l.include(port, footprint{cells: interval{cell, cell}})
		}
	}
	for _, port := range s.ports {
		if port.Sliced {
			l.include(port, footprint{cells: interval{0, l.capacity(port) - 1}, columns: interval{0, l.length(port, port.Rank-1)*bit(port.Rows != nil) - 1}})
		}
	}
	for port, f := range l.footprints {
		l.bytes += int64(min(float64(f.cells.length())*float64(f.columns.length())*float64(port.Type.Size()), 2*maxBytes))
	}
	for _, port := range s.ports {
		if f := l.footprints[port]; port.Bounded && (f.cells.low < 0 || f.cells.high >= l.capacity(port)) {
			return nil, s.overrunError(port, at)
		}
	}
	if l.bytes > maxBytes {
		return nil, l.tooLarge()
	}
	return l, nil
}

// mayFallShort reports whether the program may touch more than the models say.
func (l *layout) mayFallShort() bool {
	short := true
	_ = presburger.Try(func() error { // if it cannot be decided, it may
		short = l.shape.whole || l.shape.assumed.Substitute(l.at).IsEmpty()
		return nil
	})
	return short
}

func (l *layout) tooLarge() error {
	return diag.At(l.shape.models[0].Source.Pos, "the arrays would take more than %d GiB%s", maxBytes>>30, with(l.shape.labelled(l.at))).
		WithHint("choose smaller sizes with -p")
}

func (l *layout) touch(domain presburger.Set, t touch) (bounded bool) {
	var f footprint
	flat, hasColumns := t.subscripts[0].Substitute(l.at), true
	if t.port.Rows != nil {
		f.columns, hasColumns = rangeOf(domain, t.subscripts[1].Substitute(l.at))
	} else if len(t.extents) > 0 {
		flat, _ = flatten(t.subscripts, t.extents, l.at)
		f.pitch = t.extents[len(t.extents)-1].Substitute(l.at).Constant()
	}
	f.cells, bounded = rangeOf(domain, flat)
	l.include(t.port, f)
	return bounded && hasColumns
}

// include adds to a footprint, which always holds element 0.
func (l *layout) include(port *loops.Port, f footprint) {
	old := l.footprints[port]
	l.footprints[port] = footprint{old.cells.with(f.cells), old.columns.with(f.columns), max(old.pitch, f.pitch)}
}

// cellOf returns the array element that holds an unknown, if one does.
func (l *layout) cellOf(u *unknown) (port *loops.Port, cell int64) {
	if u.element == nil {
		return nil, 0
	}
	if port = loops.PortOf(l.shape.ports, u.element.Var); port == nil {
		return nil, 0
	}
	for d, subscript := range u.element.Args {
		cell = cell*l.length(port, d) + l.evaluate(subscript)
	}
	return port, cell
}

func (l *layout) evaluate(e *loops.Expr) int64 {
	if e == nil {
		return 0
	}
	value, _ := l.shape.linear(e, l.at)
	return value.Constant()
}

// length returns the declared length of a dimension, or 0.
func (l *layout) length(port *loops.Port, dimension int) int64 {
	return l.evaluate(scaledLength(port, dimension))
}

// capacity returns the declared number of cells of an array, or of rows of a table, or 0.
func (l *layout) capacity(port *loops.Port) int64 { return l.length(port, 0) * l.rowLength(port) }

// rowLength returns the number of cells under one first subscript.
func (l *layout) rowLength(port *loops.Port) int64 {
	cells := int64(1)
	for d := 1; d < port.Rank && port.Rows == nil; d++ {
		cells *= max(1, l.length(port, d))
	}
	return cells
}

// arrange lays the arrays out. Roomy ones reach far beyond what the models touch, for a program that does more.
func (l *layout) arrange(where placement, roomy bool) []*block {
	var blocks, rows []*block
	for i, port := range l.shape.ports {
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
		b.place(where, i)
		blocks = append(blocks, b)
	}
	for i, b := range rows {
		b.place(where, len(blocks)+i)
	}
	return slices.Concat(blocks, rows)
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
		unit = b.port.Record / b.width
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
	b.Origin, b.Used = lead-b.cells.low*b.width, (b.cells.high+1)*b.width
}

// offset returns that of a cell in the block.
func (b *block) offset(cell int64) int64 { return b.Origin + cell*b.width }

// holds reports whether an offset in the block is within the array.
func (b *block) holds(offset int64) bool {
	return b.offset(b.cells.low) <= offset && offset < b.offset(b.cells.high+1)
}

// element returns the user's name for what lies at an offset.
func (b *block) element(offset int64) string {
	cell := presburger.Const(offset - b.Origin).FloorDiv(b.width).Constant()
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
		fields := b.port.Record / b.width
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
