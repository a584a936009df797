package amd64

import (
	"slices"

	"polyloop/internal/loops"
)

// rearrange evaluates Slide, EvenBlocks or OddBlocks.
func (f *function) rearrange(e *loops.Expr, a, b *value) *value {
	n := int(e.Int)
	if e.Op == loops.Slide && f.avx512 && a.size() >= 4 && a.bytes() >= xmmBytes {
		return f.op(a.shape, "VALIGN"+a.letter(), imm8(n), a, b)
	}
	if e.Op == loops.Slide {
		return f.permute(a.shape, a, b, func(lane int) int { return lane + n })
	}
	// A transposition needs both, and making them together frees the operands' registers.
	even := f.permute(a.shape, a, b, func(lane int) int { return lane + choice(lane&n == 0, 0, a.lanes-n) })
	odd := f.permute(a.shape, a, b, func(lane int) int { return lane + choice(lane&n == 0, n, a.lanes) })
	return choice(e.Op == loops.EvenBlocks, even, odd)
}

func (f *function) reverse(v *value) *value {
	return f.permute(v.shape, v, v, func(lane int) int { return v.lanes - 1 - lane })
}

// A pattern says, for each element of a register, which element of two registers laid end
// to end it takes, or that any will do.
type pattern []int

const anything = -1

// permute returns a vector whose lane l is lane source(l) of a and b laid end to end.
// It counts in lanes of s, which may be narrower than theirs.
func (f *function) permute(s shape, a, b *value, source func(lane int) int) *value {
	bytes := slices.Repeat(pattern{anything}, a.width())
	for i := range s.bytes() {
		if bytes[i] = source(i/s.size())*s.size() + i%s.size(); bytes[i] >= a.bytes() {
			bytes[i] += choice(a.serial == b.serial, 0, a.width()) - a.bytes()
		}
	}
	if words, ok := bytes.coarsened(4); ok {
		return f.permuteWords(words, a.as(shape{loops.Int32, len(words)}), b.as(shape{loops.Int32, len(words)})).as(s)
	}
	return f.permuteBytes(bytes, a.as(shape{loops.Int8, len(bytes)}), b.as(shape{loops.Int8, len(bytes)})).as(s)
}

// coarsened returns the pattern for groups of elements, if they stay together.
func (p pattern) coarsened(group int) (pattern, bool) {
	coarse := slices.Repeat(pattern{anything}, len(p)/group)
	for i, from := range p {
		if from == anything {
			continue
		}
		if from%group != i%group || coarse[i/group] != anything && coarse[i/group] != from/group {
			return nil, false
		}
		coarse[i/group] = from / group
	}
	return coarse, true
}

// within returns the part of the pattern that reads one of the two registers.
func (p pattern) within(register int) pattern {
	part := slices.Clone(p)
	for i, from := range p {
		part[i] = choice(from != anything && from/len(p) == register, from%len(p), anything)
	}
	return part
}

// follows reports whether each element comes from where a function says.
func (p pattern) follows(source func(int) int) bool {
	for i, from := range p {
		if from != anything && from != source(i) {
			return false
		}
	}
	return true
}

func (p pattern) isEmpty() bool { return slices.Max(p) == anything }

func (p pattern) at(i int) int { return max(p[i], 0) }

// permuteWords moves lanes of 32 bits.
func (f *function) permuteWords(p pattern, a, b *value) *value {
	first, second := p.within(0), p.within(1)
	halves, byHalves := p.coarsened(4)
	unpacking := func(skip int) func(int) int {
		return func(i int) int { return i&^2 + skip + choice(i&2 == 0, 0, len(p)) }
	}
	switch {
	case second.isEmpty():
		return f.shuffleWords(first, a)
	case first.isEmpty():
		return f.shuffleWords(second, b)
	case p.follows(unpacking(0)):
		return f.op(a.shape, "VPUNPCKLQDQ", b, a)
	case p.follows(unpacking(2)):
		return f.op(a.shape, "VPUNPCKHQDQ", b, a)
	case f.avx512:
		return f.update(a, "VPERMT2D", b, f.table(a.shape, p.at))
	case byHalves && len(halves) == 2:
		return f.op(a.shape, "VPERM2I128", imm8(halves.at(0)|halves.at(1)<<4), b, a)
	}
	fromSecond := 0
	for i, from := range second {
		fromSecond |= choice(from != anything, 1<<i, 0)
	}
	return f.op(a.shape, "VPBLENDD", imm8(fromSecond), f.shuffleWords(second, b), f.shuffleWords(first, a))
}

// shuffleWords is permuteWords for one register. Lanes move faster within their 16 bytes.
func (f *function) shuffleWords(p pattern, v *value) *value {
	var each [4]int
	for i, from := range p {
		if from != anything {
			each[i%4] = from % 4
		}
	}
	switch {
	case p.follows(func(i int) int { return i }):
		return v
	case p.follows(func(i int) int { return i&^3 + each[i%4] }):
		return f.op(v.shape, "VPSHUFD", imm8(each[0]|each[1]<<2|each[2]<<4|each[3]<<6), v)
	}
	return f.op(v.shape, "VPERMD", v, f.table(v.shape, p.at))
}

// permuteBytes moves bytes, which no instruction takes out of their block of 16. It rotates
// the blocks of each register to each position, and picks the bytes that have then arrived.
func (f *function) permuteBytes(p pattern, registers ...*value) *value {
	const zero = 0x80
	var merged *value
	for number, v := range registers {
		part := p.within(number)
		for by := 0; by < len(p); by += xmmBytes {
			picks := slices.Repeat(pattern{zero}, len(p))
			for i, from := range part {
				if from != anything && from/xmmBytes == (i+by)%len(p)/xmmBytes {
					picks[i] = from % xmmBytes
				}
			}
			if slices.Min(picks) == zero {
				continue
			}
			rotated := f.permute(v.shape, v, v, func(i int) int { return (i + by) % len(p) })
			if picked := f.op(v.shape, "VPSHUFB", f.table(v.shape, picks.at), rotated); merged == nil {
				merged = picked
			} else {
				merged = f.logic(loops.BitOr, merged, picked)
			}
		}
	}
	return merged
}
