package harness

import (
	"fmt"
	"slices"

	"polyloop/internal/loops"
)

// An overlap puts one array, the guest, into the memory of one that the loops write. The fast path
// must notice that and leave the work to the user's loops, or else get their results.
// A host that has a table of rows needs no guest: two of its rows become one.
type overlap struct {
	host, guest int   // indices of ports
	shift       int64 // the cell of the host at which the guest has its element 0
}

// overlaps returns the ways in which the arrays can meet: in the same place, one row or element
// apart, and with only their ends in common.
func (l *layout) overlaps() []overlap {
	var all []overlap
	ports, movable := l.shape.ports, l.movable()
	for h, host := range ports {
		if !host.LiveOut || !l.shape.writes(host) {
			continue
		}
		if host.Rows != nil && l.footprints[host].cells.length() > 1 {
			all = append(all, overlap{host: h, guest: h})
		}
		fields := fieldsOf(host)
		row := max(l.rowLength(host), fields)
		for g, guest := range ports {
			if g == h || !movable(host) || !movable(guest) || guest.Type != host.Type || guest.Record != host.Record {
				continue
			}
			ours, theirs := l.footprints[host].cells, l.footprints[guest].cells
			for _, shift := range []int64{0, row, -row, ours.high - theirs.low, ours.low - theirs.high} {
				all = append(all, overlap{h, g, shift / fields * fields})
			}
		}
	}
	return all
}

// movable returns a test for arrays that may lie anywhere and hold anything, and whose results all count.
func (l *layout) movable() func(*loops.Port) bool {
	constraints := l.shape.constraints()
	return func(port *loops.Port) bool {
		holdsSize := slices.ContainsFunc(l.shape.unknowns, func(u *unknown) bool {
			holder, _ := l.cellOf(u)
			return holder == port
		})
		isPlain := port.Rank > 0 && port.Rows == nil && !port.Bounded && !port.Sealed
		return isPlain && !port.Boolean && constraints[port] == 0 && !holdsSize && (port.LiveOut || !l.shape.writes(port))
	}
}

func (s *shape) writes(port *loops.Port) bool {
	return slices.ContainsFunc(s.statements, func(st *statement) bool {
		return slices.ContainsFunc(st.touches, func(t touch) bool { return t.written && t.port == port })
	})
}

// impose changes blocks that have been placed apart. The guest's own goes unused.
func (o *overlap) impose(blocks []*block, where placement) {
	host, guest := blocks[o.host], blocks[o.guest]
	if host.Rows >= 0 {
		places := blocks[host.Rows].places
		places[len(places)/2] = places[len(places)/2-1]
		return
	}
	host.cells = host.cells.with(interval{guest.cells.low + o.shift, guest.cells.high + o.shift})
	host.place(where, o.host)
	guest.Host, guest.Address = host.Host, host.offset(o.shift)
}

func (o *overlap) describe(blocks []*block) string {
	if o == nil {
		return ""
	}
	host, guest := blocks[o.host], blocks[o.guest]
	if host.Rows >= 0 {
		return fmt.Sprintf("two rows of %s are one", host.port.Label)
	}
	return fmt.Sprintf("%s begins at %s", guest.port.Label, host.element(host.offset(o.shift)))
}
