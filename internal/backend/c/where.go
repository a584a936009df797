package c

import (
	"fmt"

	"polyloop/internal/loops"
)

// The helpers of this file touch only the lanes that data selects, through the vector $mask.

func (f *function) whereArguments(e *loops.Expr) []string {
	stride := e.Args[1:2]
	if isConstant(stride[0], 1) {
		stride = nil
	}
	return append(f.elementAnd(e, stride), f.mask(e.Args[2], shapeOf(e).mask()).text)
}

func eachSelected(s shape, statement string) []string {
	return []string{fmt.Sprintf("for (long $l = 0; $l < %d; $l++)", s.lanes), "  if ($mask[$l])", "    " + statement}
}

func (l *library) loadWhere(s shape, contiguous bool) string {
	portable := func(element string) []string {
		return append(append([]string{"VECTOR $v = {0};"}, eachSelected(s, "$v[$l] = "+element+";")...), "return $v;")
	}
	if !contiguous {
		return l.vectorHelper(s, "gather_where", "const LANE *$array, long $at, long $stride, MASK $mask", portable("$array[$at + $l * $stride]")...)
	}
	return l.vectorHelper(s, "load_where", "const LANE *$array, long $at, MASK $mask",
		firstAvailable(l.x86MaskedLoad(s, l.lanesInMask()), portable("$array[$at + $l]")...)...)
}

func (l *library) storeWhere(s shape, contiguous bool) string {
	if !contiguous {
		return l.storeHelper(s, "scatter_where", "LANE *$array, long $at, long $stride, MASK $mask", eachSelected(s, "$array[$at + $l * $stride] = $v[$l];")...)
	}
	return l.storeHelper(s, "store_where", "LANE *$array, long $at, MASK $mask",
		firstAvailable(l.x86MaskedStore(s, l.lanesInMask()), eachSelected(s, "$array[$at + $l] = $v[$l];")...)...)
}
