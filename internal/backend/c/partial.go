package c

import (
	"fmt"

	"polyloop/internal/loops"
)

// The helpers of this file touch the lanes $from <= l < $to only. They take an array and
// a subscript, not a pointer, because lane 0 may lie outside the array.
const (
	unitRange    = "LANE *$array, long $at, long $from, long $to"
	stridedRange = "LANE *$array, long $at, long $stride, long $from, long $to"
)

func isUnit(stride *loops.Expr) bool { return isConstant(stride, 1) || isConstant(stride, -1) }

// partialHelper chooses a helper by the stride of a LoadLanes.
func (l *library) partialHelper(e *loops.Expr, forwards, backwards, strided func(shape) string) string {
	switch stride := e.Args[1]; {
	case isConstant(stride, 1):
		return forwards(shapeOf(e))
	case isConstant(stride, -1):
		return backwards(shapeOf(e))
	}
	return strided(shapeOf(e))
}

func (f *function) partialArguments(e *loops.Expr) []string {
	if isUnit(e.Args[1]) {
		return f.elementAnd(e, e.Args[2:])
	}
	return f.elementAnd(e, e.Args[1:])
}

// clamp spells a lane number brought into the range from 0 to the number of lanes.
func (l *library) clamp(s shape, lane string) string {
	return fmt.Sprintf("%s(%s(%s, 0), %d)", l.extremum(loops.Min, loops.Index), l.extremum(loops.Max, loops.Index), lane, s.lanes)
}

func isWhole(s shape) string { return fmt.Sprintf("if ($from <= 0 && $to >= %d)", s.lanes) }

func (l *library) laneLoop(s shape) string {
	return fmt.Sprintf("for (long $l = %s; $l < %s; $l++)", l.clamp(s, "$from"), l.clamp(s, "$to"))
}

// portableLoad returns a body that takes the value whole if no lane is spare.
func (l *library) portableLoad(s shape, whole, element string) []string {
	return []string{
		"VECTOR $v = {0};",
		isWhole(s),
		"  return " + whole + ";",
		l.laneLoop(s),
		"  $v[$l] = " + element + ";",
		"return $v;",
	}
}

// portableStore returns a body that stores by the statement whole if no lane is spare.
func (l *library) portableStore(s shape, whole, element string) []string {
	return []string{
		isWhole(s),
		"  " + whole + ";",
		"else",
		"  " + l.laneLoop(s),
		"    " + element + " = $v[$l];",
	}
}

func (l *library) loadPart(s shape) string {
	return l.vectorHelper(s, "load_part", "const "+unitRange,
		firstAvailable(l.x86MaskedLoad(s, l.lanesInRange()), l.portableLoad(s, l.loadWhole(s)+"(&$array[$at])", "$array[$at + $l]")...)...)
}

func (l *library) storePart(s shape) string {
	return l.storeHelper(s, "store_part", unitRange,
		firstAvailable(l.x86MaskedStore(s, l.lanesInRange()), l.portableStore(s, l.storeWhole(s)+"(&$array[$at], $v)", "$array[$at + $l]")...)...)
}

// mirrored spells the arguments that reach, going forwards, what a range reaches going backwards.
func (l *library) mirrored(s shape) string {
	return fmt.Sprintf("$array, $at - %d, %d - %s, %[2]d - %[4]s", s.lanes-1, s.lanes, l.clamp(s, "$to"), l.clamp(s, "$from"))
}

func (l *library) loadPartReversed(s shape) string {
	return l.vectorHelper(s, "load_part_reversed", "const "+unitRange,
		fmt.Sprintf("return %s(%s(%s));", l.reverse(s), l.loadPart(s), l.mirrored(s)))
}

func (l *library) storePartReversed(s shape) string {
	return l.storeHelper(s, "store_part_reversed", unitRange,
		fmt.Sprintf("%s(%s, %s($v));", l.storePart(s), l.mirrored(s), l.reverse(s)))
}

func (l *library) gatherPart(s shape) string {
	return l.vectorHelper(s, "gather_part", "const "+stridedRange,
		l.portableLoad(s, l.gather(s)+"(&$array[$at], $stride)", "$array[$at + $l * $stride]")...)
}

func (l *library) scatterPart(s shape) string {
	return l.storeHelper(s, "scatter_part", stridedRange,
		l.portableStore(s, l.scatter(s)+"(&$array[$at], $stride, $v)", "$array[$at + $l * $stride]")...)
}
