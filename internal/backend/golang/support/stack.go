package support

import "unsafe"

// Escaped is never read. What may be stored in it lies on the heap.
var Escaped struct {
	ever    bool
	pointer unsafe.Pointer
}

// KeepRowsOffStack makes the rows of a slice of slices escape, though not that slice itself.
// Their addresses are kept where nothing would mend them if a stack moved.
func KeepRowsOffStack(table unsafe.Pointer) {
	if Escaped.ever {
		Escaped.pointer = *(*unsafe.Pointer)(table)
	}
}

// Extent returns the span of some bytes.
func Extent(p unsafe.Pointer, size int, written bool) Span {
	begin := uint64(uintptr(p))
	return Span{Begin: begin, End: begin + uint64(size), Written: written}
}

// Shareable returns memory that other goroutines may use: outside, which is p in disguise, or
// if that is nil, a copy of p's bytes.
func Shareable(p, outside unsafe.Pointer, size int) unsafe.Pointer {
	if outside != nil || p == nil {
		return outside
	}
	clone := make([]byte, size+1) // even an empty one has an address
	copy(clone, unsafe.Slice((*byte)(p), size))
	return unsafe.Pointer(&clone[0])
}

// CopyBack undoes a copy that was made to be shared.
func CopyBack(p, shared unsafe.Pointer, size int) {
	if shared != p {
		copy(unsafe.Slice((*byte)(p), size), unsafe.Slice((*byte)(shared), size))
	}
}
