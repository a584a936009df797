package c

import (
	"fmt"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// maxShuffledStride is the largest stride at which whole loads and shuffles beat
// inserting the lanes one by one.
const maxShuffledStride = 4

// loadLanes spells a LoadLanes as a value.
func (f *function) loadLanes(e *loops.Expr) code {
	s, stride := shapeOf(e), e.Args[1]
	shuffled := stride.Op == loops.Const && 1 < stride.Int && stride.Int <= min(maxShuffledStride, int64(s.lanes/2))
	if len(e.Args) > 2 && shuffled && (f.target.ISA == target.AVX512 || f.hasMaskedMoves(s)) {
		return callOf(f.loadEveryPart(s, int(stride.Int)), f.elementAnd(e, e.Args[2:])...)
	}
	if len(e.Args) > 2 {
		return callOf(f.partialHelper(e, f.loadPart, f.loadPartReversed, f.gatherPart), f.partialArguments(e)...)
	}
	first := f.prefetching(e)
	switch {
	case isConstant(stride, 1):
		return callOf(f.loadWhole(s), first)
	case isConstant(stride, -1):
		return callOf(f.vectorHelper(s, "load_reversed", "const LANE *$p",
			fmt.Sprintf("return %s(%s($p - %d));", f.reverse(s), f.loadWhole(s), s.lanes-1)), first)
	case shuffled:
		return callOf(f.loadEvery(s, int(stride.Int)), first)
	}
	return callOf(f.gather(s), first, f.converted(stride).text)
}

// storeLanes spells the assignment of value to a LoadLanes.
func (f *function) storeLanes(e *loops.Expr, value string) code {
	s, stride := shapeOf(e), e.Args[1]
	if len(e.Args) > 2 {
		return callOf(f.partialHelper(e, f.storePart, f.storePartReversed, f.scatterPart), append(f.partialArguments(e), value)...)
	}
	first := f.prefetching(e)
	switch {
	case isConstant(stride, 1):
		return callOf(f.storeWhole(s), first, value)
	case isConstant(stride, -1):
		return callOf(f.storeHelper(s, "store_reversed", "LANE *$p",
			fmt.Sprintf("%s($p - %d, %s($v));", f.storeWhole(s), s.lanes-1, f.reverse(s))), first, value)
	}
	return callOf(f.scatter(s), first, f.converted(stride).text, value)
}

// prefetching spells the address of lane 0, and prefetches from there if the move asks for that.
func (f *function) prefetching(e *loops.Expr) string {
	address := "&" + f.load(e).text
	if e.Int == 0 {
		return address
	}
	// The first cache is too small for the lines of many rows, so they wait in the second.
	return callOf(f.helper(scalarSection, "void *", "prefetching", "const void *$p, long $bytes",
		"__builtin_prefetch((const void *)((unsigned long)$p + $bytes), 0, 2);",
		"return (void *)(unsigned long)$p;"), address, fmt.Sprint(e.Int)).text
}

// storeHelper is vectorHelper for a helper that stores its last parameter, the vector $v.
func (l *library) storeHelper(s shape, name, params string, body ...string) string {
	return l.shapedHelper(s, "void", name, params+", VECTOR $v", body)
}

// unaligned returns the type through which a vector is read from any array.
func (l *library) unaligned(s shape) string {
	return l.define(vectorSection, s.String()+"_unaligned",
		"typedef "+l.vectorType(s)+" @ __attribute__((__aligned__(1), __may_alias__));")
}

func (l *library) loadWhole(s shape) string {
	return l.vectorHelper(s, "load", "const LANE *$p", "return *(const "+l.unaligned(s)+" *)$p;")
}

func (l *library) storeWhole(s shape) string {
	return l.storeHelper(s, "store", "LANE *$p", "*("+l.unaligned(s)+" *)$p = $v;")
}

func (l *library) reverse(s shape) string {
	return l.vectorHelper(s, "reverse", "VECTOR $v",
		"return "+l.shuffle(s, "$v", "$v", func(lane int) int { return s.lanes - 1 - lane })+";")
}

// loadEvery returns a helper that loads at a small stride by whole vectors, and shuffles
// the wanted elements of each into the result. The last load ends at the last lane, so
// all stay inside the array. Four lanes at stride 2:
//
//	memory  a . b . c . d
//	loads   [a . b .]
//	              [. c . d]
func (l *library) loadEvery(s shape, stride int) string {
	return l.vectorHelper(s, fmt.Sprintf("load_every%d", stride), "const LANE *$p", l.pickEvery(s, stride, func(start int) string {
		return fmt.Sprintf("%s($p + %d)", l.loadWhole(s), start)
	})...)
}

// loadEveryPart is loadEvery for a range of lanes. It reads from the first of them to the last.
func (l *library) loadEveryPart(s shape, stride int) string {
	span := fmt.Sprintf("const long $first = %d * %s, $end = %[1]d * %[3]s - %[4]d;", stride, l.clamp(s, "$from"), l.clamp(s, "$to"), stride-1)
	return l.vectorHelper(s, fmt.Sprintf("load_every%d_part", stride), "const "+unitRange, append([]string{span}, l.pickEvery(s, stride, func(start int) string {
		return fmt.Sprintf("%s($array, $at + %d, $first - %[2]d, $end - %[2]d)", l.loadPart(s), start)
	})...)...)
}

// pickEvery returns a body that picks elements at a stride out of the vectors that load spells.
func (l *library) pickEvery(s shape, stride int, load func(start int) string) []string {
	body := []string{"VECTOR $v = " + load(0) + ";"}
	for piece := 1; piece < stride; piece++ {
		start := min(piece*s.lanes, (stride-1)*(s.lanes-1))
		body = append(body, "$v = "+l.shuffle(s, "$v", load(start), func(lane int) int {
			switch element := lane * stride; {
			case element/s.lanes == piece:
				return s.lanes + element - start
			case element < s.lanes && piece == 1:
				return element
			}
			return lane
		})+";")
	}
	return append(body, "return $v;")
}

func stridedElement(lane int) string { return fmt.Sprintf("$p[%d * $stride]", lane) }

// gather builds a vector from scalar loads, which outruns the gather instructions of most CPUs.
func (l *library) gather(s shape) string {
	return l.vectorHelper(s, "gather", "const LANE *$p, long $stride", "return (VECTOR){"+s.list(stridedElement)+"};")
}

func (l *library) scatter(s shape) string {
	return l.storeHelper(s, "scatter", "LANE *$p, long $stride",
		s.list(func(lane int) string { return fmt.Sprintf("%s = $v[%d]", stridedElement(lane), lane) })+";")
}
