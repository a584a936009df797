// Package support holds the helpers of generated Go code. Nothing calls it: the back end
// copies the declarations that a file needs, and gives each exported name a prefix.
// They must compile as Go 1.21 for any architecture, and in a package that has its own "any".
package support

import (
	"cmp"
	"unsafe"
)

// Choose is the conditional operator, for operands that are safe to evaluate.
func Choose[T interface{}](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Least stands in for min, which the package has redefined.
func Least[T cmp.Ordered](a, b T) T {
	if a < b {
		return a
	}
	return b
}

// Greatest stands in for max, which the package has redefined.
func Greatest[T cmp.Ordered](a, b T) T {
	if a > b {
		return a
	}
	return b
}

// Variable keeps the compiler from taking x for a constant, which may not overflow.
func Variable[T interface{}](x T) T { return x }

// FloorDiv divides by a positive number and rounds down.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// Row returns the address of the first element of row i of a slice of slices.
func Row(table unsafe.Pointer, i int64) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Add(table, i*int64(unsafe.Sizeof([]byte{}))))
}

// RowLength returns the length of that row.
func RowLength(table unsafe.Pointer, i int64) int64 {
	return int64(len(*(*[]byte)(unsafe.Add(table, i*int64(unsafe.Sizeof([]byte{}))))))
}
