package support

import "unsafe"

// Is64Bit is set where an int has 64 bits, as the kernels assume.
const Is64Bit = ^uint(0)>>63 == 1

// Data returns the address of a slice's elements.
func Data[S ~[]E, E interface{}](s S) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Capacity returns that of a slice, in bytes.
func Capacity[S ~[]E, E interface{}](s S) int { return cap(s) * int(unsafe.Sizeof(s[0])) }

// Address lets a caller do without package unsafe, whose name it may have hidden.
func Address[T interface{}](p *T) unsafe.Pointer { return unsafe.Pointer(p) }

// Text returns the bytes of a string, which must not be written.
func Text[S ~string](s S) []byte { return unsafe.Slice(unsafe.StringData(string(s)), len(s)) }

// Bit returns 1 for true and 0 for false.
func Bit[B ~bool](b B) uint8 {
	if b {
		return 1
	}
	return 0
}

// Like reports whether two types hold numbers in the same way.
func Like[T, U ~int | ~int8 | ~int16 | ~int32 | ~int64 |
	~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64]() bool {
	return unsafe.Sizeof(T(0)) == unsafe.Sizeof(U(0)) && (T(1)/2 > 0) == (U(1)/2 > 0) && (T(0)-1 < 0) == (U(0)-1 < 0)
}

// IsGrid reports whether all rows have one length.
func IsGrid[S ~[]R, R ~[]E, E interface{}](rows S) bool {
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			return false
		}
	}
	return true
}

// Longest returns the greatest length of any row.
func Longest[S ~[]R, R ~[]E, E interface{}](rows S) (length int) {
	for _, row := range rows {
		length = max(length, len(row))
	}
	return length
}
