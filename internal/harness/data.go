package harness

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"polyloop/internal/loops"
)

// A recipe is a kind of data. No one kind suits all loops: a factorisation needs a heavy diagonal,
// a square root positive numbers, a comparison ties. So the harness tries them in turn, until the
// original's results are ordinary numbers, in which a fault would show.
type recipe int

const (
	mixed    recipe = iota // small, of both signs
	positive               // small
	dominant               // positive, with a diagonal that outweighs its row
	damped                 // positive, and so small that a row sums to less than 1
	few                    // from 0 to 3
	wide                   // integers of any size, and floating-point numbers of many
	uniform                // all 1
)

// A constraint keeps data from making an operation undefined.
type constraint int

const (
	divisor    constraint = 1 << iota // of an integer division
	shiftCount                        // which must be less than the width
	truncated                         // a floating-point number that is converted to an integer
	toUnsigned                        // one that may not be negative either
)

// constraints returns those on the data of each port. They flow backwards through assignments.
func (s *shape) constraints() map[*loops.Port]constraint {
	on := map[*loops.Var]constraint{}
	changed := true
	impose := func(e *loops.Expr, c constraint) {
		e.Walk(func(e *loops.Expr) bool {
			if e.Op == loops.Load && on[e.Var]|c != on[e.Var] {
				on[e.Var], changed = on[e.Var]|c, true
			}
			return e.Op != loops.Load
		})
	}
	for changed {
		changed = false
		for _, m := range s.models {
			loops.WalkExprs(m.Source.Body, func(e *loops.Expr) {
				switch {
				case (e.Op == loops.Div || e.Op == loops.Rem) && e.Type.IsInteger():
					impose(e.Args[1], divisor)
				case e.Op == loops.Shl || e.Op == loops.Shr:
					impose(e.Args[1], shiftCount)
				case e.Op == loops.Convert && e.Args[0].Type.IsFloat() && e.Type.IsSigned():
					impose(e.Args[0], truncated)
				case e.Op == loops.Convert && e.Args[0].Type.IsFloat() && e.Type.IsInteger():
					impose(e.Args[0], truncated|toUnsigned)
				}
			})
			loops.Walk(m.Source.Body, func(st loops.Stmt) {
				if assign, ok := st.(*loops.Assign); ok {
					impose(assign.Value, on[assign.Target.Var])
				} else if declare, ok := st.(*loops.Declare); ok && declare.Value != nil {
					impose(declare.Value, on[declare.Var])
				}
			})
		}
	}
	ports := map[*loops.Port]constraint{}
	for v, c := range on {
		ports[loops.PortOf(s.ports, v)] |= c
	}
	return ports
}

// branches reports whether data decides what the loops do. Positive data might always decide alike.
func (s *shape) branches() bool {
	found := false
	for _, st := range s.statements {
		st.Walk(func(e *loops.Expr) bool {
			found = found || e.Op.IsComparison()
			return !found
		})
	}
	return found
}

// fill returns the contents of the blocks.
func (w *Workload) fill(r recipe, seed uint64) [][]byte {
	constraints := w.shape.constraints()
	contents := make([][]byte, len(w.blocks))
	for i, b := range w.blocks {
		contents[i] = make([]byte, b.Size)
		if b.Rows >= 0 {
			fillTable(b, w.blocks[b.Rows], contents[i])
		} else {
			w.fillBlock(b, contents[i], r.under(constraints[b.port]), constraints[b.port], rand.NewPCG(seed, uint64(i)))
		}
	}
	for i, port := range w.shape.ports {
		if value, given := w.given[port.Label]; given && port.Rank == 0 {
			w.blocks[i].set(contents[i], 0, uint64(value))
		}
	}
	for _, u := range w.shape.unknowns {
		value, _ := w.at.value(u)
		port, cell := w.cellOf(u)
		if port == nil {
			port = u.port
		}
		if i := slices.Index(w.shape.ports, port); i >= 0 {
			w.blocks[i].set(contents[i], cell, uint64(value))
		}
	}
	return contents
}

func (r recipe) under(c constraint) recipe {
	switch {
	case c&toUnsigned != 0 && r != damped && r != uniform:
		return positive
	case c&truncated != 0 && r == wide:
		return mixed
	}
	return r
}

// fillTable points the rows that are not in use at a guard page.
func fillTable(table, rows *block, content []byte) {
	for at := 0; at < len(content); at += 8 {
		binary.NativeEndian.PutUint64(content[at:], uint64(-os.Getpagesize()))
	}
	for r, place := range rows.places {
		table.set(content, rows.rows.low+int64(r), uint64(rows.offset(place)))
	}
}

func (w *Workload) fillBlock(b *block, content []byte, r recipe, c constraint, random *rand.PCG) {
	typ, row := b.port.Type, float64(w.longestLoop())
	if b.port.Rank == 0 {
		row = 8
	}
	for at := int64(0); at < b.Size; at += b.width {
		bits := random.Uint64()
		switch {
		case typ.IsFloat():
			bits = floatBits(typ, r.float(bits, row))
		case r == uniform:
			bits = 1
		case b.port.Boolean:
			bits &= 1
		case c&shiftCount != 0:
			bits = bits%7 + 1
		case c&divisor != 0:
			bits = bits%19 + 1
		default:
			bits = r.integer(bits, typ)
		}
		store(content[at:at+b.width], bits)
	}
	if r == dominant && typ.IsFloat() {
		for _, cell := range b.diagonal() {
			b.set(content, cell, floatBits(typ, row+positive.float(random.Uint64(), row)))
		}
	}
}

func (r recipe) float(random uint64, row float64) float64 {
	unit := float64(random>>11) / (1 << 53)
	switch r {
	case mixed:
		return 2*unit - 1
	case damped:
		return (0.25 + 0.75*unit) / row
	case few:
		return float64(random & 3)
	case wide:
		return math.Ldexp(2*unit-1, int(random&15)-8)
	case uniform:
		return 1
	}
	return 0.25 + 0.75*unit
}

func (r recipe) integer(random uint64, typ loops.Type) uint64 {
	switch {
	case r == few:
		return random & 3
	case r == wide || r == mixed && typ.Size() == 1:
		return random
	case r == mixed && typ.IsSigned():
		return random%201 - 100
	}
	return random%100 + 1
}

func (b *block) diagonal() []int64 {
	var cells []int64
	for r, place := range b.places {
		if column := b.rows.low + int64(r); b.columns.low <= column && column <= b.columns.high {
			cells = append(cells, place+column)
		}
	}
	for cell := int64(0); b.pitch > 0 && cell <= b.cells.high; cell += b.pitch + 1 {
		cells = append(cells, cell)
	}
	return cells
}

// longestLoop returns the largest size.
func (l *layout) longestLoop() int64 {
	longest := int64(2)
	for _, u := range l.shape.unknowns {
		if value, _ := l.at.value(u); u.role >= size {
			longest = max(longest, value)
		}
	}
	return longest
}

func (b *block) set(content []byte, cell int64, bits uint64) {
	store(content[b.offset(cell):][:b.width], bits)
}

// store and load assume, as the back ends do, that the low byte of a number comes first.
func store(cell []byte, bits uint64) {
	for i := range cell {
		cell[i] = byte(bits >> (8 * i))
	}
}

func load(cell []byte) (bits uint64) {
	for i, b := range cell {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

func floatBits(typ loops.Type, value float64) uint64 {
	if typ == loops.Float32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

func floatOf(cell []byte) float64 {
	if len(cell) == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(cell)))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(cell))
}

// decayed counts the results that are not ordinary numbers. NaN and infinity hide faults,
// and subnormal numbers are slow.
func (w *Workload) decayed(result *Result) int {
	count := 0
	for i, b := range w.blocks {
		if !b.port.LiveOut || !b.port.Type.IsFloat() {
			continue
		}
		least := 0x1p-1022
		if b.port.Type == loops.Float32 {
			least = 0x1p-126
		}
		for cell := range slices.Chunk(result.blocks[i], int(b.width)) {
			if x := math.Abs(floatOf(cell)); x != 0 && (x < least || math.IsNaN(x) || math.IsInf(x, 0)) {
				count++
			}
		}
	}
	return count
}
