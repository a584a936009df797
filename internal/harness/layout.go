package harness

import (
	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// maxBytes bounds the data of one workload, of which the harness holds up to three copies.
const maxBytes = 8 << 30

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
	longest    int64   // of their loops
	instances  float64 // a bound on those of all statements
}

// measure finds the extents of the arrays.
func (s *shape) measure(at point) (*layout, error) {
	l := &layout{shape: s, at: at, footprints: map[*loops.Port]footprint{}}
	err := presburger.Try(func() error {
		for _, st := range s.statements {
			if domain := st.domain.Substitute(at); !domain.IsEmpty() {
				sides := boxOf(domain, st.Counters())
				l.instances += sides.volume()
				for _, side := range sides {
					l.longest = max(l.longest, side.length())
				}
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

// fieldsOf returns the number of cells in one element, which is more than 1 for a struct.
func fieldsOf(port *loops.Port) int64 { return max(1, port.Record/int64(port.Type.Size())) }
