package amd64

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/loops"
)

// load reads exactly the bytes of a value.
func (f *function) load(s shape, from operand.Op) *value {
	switch {
	case s.isGeneral():
		return f.fetch(s, extension(s, from))
	case s.bytes() < 4:
		return f.op(s, "VMOVQ", f.load(shape{lane: signedOfSize(s.bytes())}, from))
	}
	return f.fetch(s, do(vectorMove(s), from, whole))
}

// loadAt is load for a value that remembers where it came from.
func (f *function) loadAt(s shape, from address) *value {
	v := f.load(s, from)
	v.source, v.epoch = &from, f.epoch
	return v
}

func vectorMove(s shape) string {
	return choice(s.bytes() == 4, "VMOVSS", choice(s.bytes() == 8, "VMOVSD", "VMOVUPS"))
}

// store writes exactly the bytes of a value.
func (f *function) store(v *value, to operand.Op) {
	switch {
	case v.isGeneral():
		f.emit("MOV"+v.generalLetter(), v.low().part(v.size()), to)
	case v.bytes() < 4:
		f.emit(choice(v.bytes() == 1, "VPEXTRB", "VPEXTRW"), imm8(0), v, to)
	default:
		f.emit(vectorMove(v.shape), v, to)
	}
	f.epoch++
}

// maxShuffledStride is the largest stride at which whole loads and shuffles beat
// inserting the lanes one by one.
const maxShuffledStride = 4

// loadLanes evaluates LoadLanes or LoadWhere.
func (f *function) loadLanes(e *loops.Expr) *value {
	s, first, stride, chosen := shapeOf(e), f.prefetching(e), f.expr(e.Args[1]), f.chosenLanes(e)
	switch step := choice(stride.isConstant, int(stride.constant), 0); {
	case step == 1 && (chosen == nil || f.hasMaskedMoves(s)):
		return f.loadChosen(s, first, chosen)
	case step == -1 && (chosen == nil || f.hasMaskedMoves(s) && chosen.mask == nil):
		return f.reverse(f.loadChosen(s, first.plus(s.size()-s.bytes()), f.mirrored(chosen)))
	case chosen != nil:
		f.store(f.number(s, 0), saveArea())
		f.eachChosen(s, first, stride, chosen, f.copy)
		return f.load(s, saveArea())
	case 1 < step && step <= min(maxShuffledStride, s.lanes/2):
		return f.loadEvery(s, first, step)
	}
	return f.gather(s, first, stride)
}

// prefetching returns the address of lane 0, and prefetches from there if the move asks for that.
func (f *function) prefetching(e *loops.Expr) address {
	first := f.address(e)
	if e.Int != 0 {
		f.emit("PREFETCHT1", first.plus(int(e.Int)))
	}
	return first
}

// storeTo stores in an element, or in lanes.
func (f *function) storeTo(e *loops.Expr, v *value) {
	if e.Op == loops.Load {
		f.store(v, f.address(e))
		return
	}
	s, first, stride, chosen := v.shape, f.prefetching(e), f.expr(e.Args[1]), f.chosenLanes(e)
	switch step := choice(stride.isConstant, stride.constant, 0); {
	case step == 1 && (chosen == nil || f.hasMaskedMoves(s)):
		f.storeChosen(v, first, chosen)
	case step == -1 && (chosen == nil || f.hasMaskedMoves(s) && chosen.mask == nil):
		f.storeChosen(f.reverse(v), first.plus(s.size()-s.bytes()), f.mirrored(chosen))
	case chosen != nil:
		f.store(v, saveArea())
		f.eachChosen(s, first, stride, chosen, func(s shape, array, vector address) { f.copy(s, vector, array) })
	default:
		f.store(v, saveArea())
		for lane := range s.lanes {
			f.copy(s.element(), saveArea().plus(lane*s.size()), first)
			first = f.nextLane(s, first, stride)
		}
	}
}

func (f *function) copy(s shape, from, to address) { f.store(f.load(s, from), to) }

func (f *function) nextLane(s shape, lane address, stride *value) address {
	if bytes := stride.constant * int64(s.size()); stride.isConstant && fits32(2*int64(s.lanes)*bytes) {
		return lane.plus(int(bytes))
	}
	return address{base: f.pointerTo(address{base: f.pointerTo(lane), index: stride, scale: s.size()})}
}

// loadEvery loads at a small stride by whole vectors, and shuffles the wanted elements of each
// into the result. The last load ends at the last lane, so all stay inside the array.
func (f *function) loadEvery(s shape, first address, stride int) *value {
	v, placed := f.load(s, first), func(lane int) int { return min(lane*stride, s.lanes-1) }
	for piece := 1; piece < stride; piece++ {
		start := min(piece*s.lanes, (stride-1)*(s.lanes-1))
		v = f.permute(s, v, f.load(s, first.plus(start*s.size())), func(lane int) int {
			if lane*stride/s.lanes == piece {
				return s.lanes + lane*stride - start
			}
			return choice(piece == 1, placed(lane), lane)
		})
	}
	return v
}

// gather builds a vector from scalar loads, which outruns the gather instructions of most CPUs.
func (f *function) gather(s shape, lane address, stride *value) *value {
	var v *value
	for block := range s.width() / xmmBytes {
		part := f.load(shape{s.lane, 1}, lane)
		for i := 1; i < min(s.lanes, xmmBytes/s.size()); i++ {
			lane = f.nextLane(s, lane, stride)
			part = f.fetch(part.whole(), do("VPINSR"+s.letter(), imm8(i), lane, part, whole))
		}
		if lane = f.nextLane(s, lane, stride); block == 0 {
			v = part.as(s)
		} else {
			v = f.op(s, choice(f.avx512, "VINSERTI32X4", "VINSERTI128"), imm8(block), part, v)
		}
	}
	return v
}

// chosenLanes are those of a mask or, if there is none, from <= l < to.
type chosenLanes struct {
	mask     *value
	from, to *value // between 0 and the number of lanes
	count    int64
}

// chosenLanes returns the lanes that a load or store touches, or nil for all.
func (f *function) chosenLanes(e *loops.Expr) *chosenLanes {
	clamped := func(lane *loops.Expr) *value {
		if lane.Op == loops.Const {
			return f.number(index(), min(max(lane.Int, 0), int64(e.Lanes)))
		}
		return f.by(loops.Min, f.by(loops.Max, f.expr(lane), 0), int64(e.Lanes))
	}
	switch {
	case e.Op == loops.LoadWhere:
		return &chosenLanes{mask: f.expr(e.Args[2])}
	case len(e.Args) > 2:
		return &chosenLanes{from: clamped(e.Args[2]), to: clamped(e.Args[3]), count: int64(e.Lanes)}
	}
	return nil
}

func (f *function) mirrored(c *chosenLanes) *chosenLanes {
	if c == nil {
		return nil
	}
	count := f.number(index(), c.count)
	return &chosenLanes{from: f.binary(loops.Sub, count, c.to), to: f.binary(loops.Sub, count, c.from), count: c.count}
}

func (c *chosenLanes) startsAtZero() bool { return c.from.isConstant && c.from.constant == 0 }

func (f *function) chosenBits(c *chosenLanes) *value {
	if c.mask != nil {
		return f.maskBits(c.mask)
	}
	below := func(lane *value) *value { return f.op(index(), "BZHIQ", lane, f.number(index(), -1)) }
	if c.startsAtZero() {
		return below(c.to)
	}
	return f.op(index(), "ANDNQ", below(c.to), below(c.from))
}

// chosenMask returns the mask for a move of a whole register, of which s may fill only a part.
func (f *function) chosenMask(s shape, c *chosenLanes) *value {
	lanes := s.whole().signed()
	below := func(lane *value) *value {
		return f.compare(loops.Less, f.iota(lanes), f.splat(lanes, lane.as(index())))
	}
	switch {
	case f.avx512 && c.mask != nil && s == s.whole():
		return c.mask
	case f.avx512:
		return f.op(s.of(loops.Bool), "KMOVQ", f.chosenBits(c))
	case c.mask != nil && s == s.whole():
		return f.convert(c.mask, lanes.lane)
	case c.mask != nil:
		return f.logic(loops.BitAnd, below(f.number(index(), int64(s.lanes))), f.convert(c.mask, lanes.lane))
	case c.startsAtZero():
		return below(c.to)
	}
	return f.op(lanes, "VPANDN", below(c.to), below(c.from))
}

func (f *function) hasMaskedMoves(s shape) bool { return f.avx512 || s.size() >= 4 }

func (f *function) loadChosen(s shape, first address, c *chosenLanes) *value {
	if c == nil {
		return f.loadAt(s, first)
	}
	opcode := choice(f.avx512, fmt.Sprintf("VMOVDQU%d_Z", s.bits()), "VPMASKMOV"+s.letter())
	return f.fetch(s, do(opcode, first, f.chosenMask(s, c), whole))
}

func (f *function) storeChosen(v *value, first address, c *chosenLanes) {
	if c == nil {
		f.store(v, first)
		return
	}
	f.emit(choice(f.avx512, fmt.Sprint("VMOVDQU", v.bits()), "VPMASKMOV"+v.letter()), v, f.chosenMask(v.shape, c), first)
	f.epoch++
}

// eachChosen loops over the chosen lanes. It gives visit the place of each in the array, and in
// a vector that lies in the save area. Where it can, it visits all lanes at once.
func (f *function) eachChosen(s shape, first address, stride *value, c *chosenLanes, visit func(s shape, array, vector address)) {
	start, top, end := f.pointerTo(first), f.newLabel("for_lane"), f.newLabel("end_lane")
	left := f.copyOf(f.chosenBits(c))
	f.jumpUnless([]condition{{do("TESTQ", left, left), "NE"}}, end)
	inside := f.open()
	inside.floor = f.level()
	if stride.isConstant && stride.constant == 1 {
		f.jumpUnless([]condition{f.relation(loops.Equal, left, f.number(index(), 1<<s.lanes-1))}, top)
		f.open()
		visit(s, address{base: start}, saveArea())
		f.emit("JMP", operand.LabelRef(end))
		f.close()
	}
	f.place(top)
	lane := f.fetch(index(), do("TZCNTQ", left, whole))
	visit(s.element(), address{base: start, index: f.binary(loops.Mul, lane, stride), scale: s.size()},
		address{base: saveArea().base, index: lane, scale: s.size(), disp: saveArea().disp})
	f.jumpUnless([]condition{{do("BLSRQ", left, left), "EQ"}}, top)
	f.close()
	f.place(end)
}
