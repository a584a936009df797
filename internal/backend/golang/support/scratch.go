package support

import (
	"math"
	"math/bits"
	"sync"
	"unsafe"
)

// Scratch is memory from which one call takes its buffers.
type Scratch struct {
	memory []byte
	used   int64
}

// Pool keeps scratch memory from one call to the next.
var Pool sync.Pool

// TooLarge is where sizes saturate. Many can be added, for many threads, without overflow.
const TooLarge = 1 << 36

// BufferSize returns the product of positive factors, rounded up to whole cache lines.
func BufferSize(factors ...int64) int64 {
	product := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(product, uint64(factor))
		if product = low; high > 0 || low > TooLarge {
			return TooLarge
		}
	}
	return int64(product+63) &^ 63
}

// Aligned returns the first address from p on that begins a cache line.
func Aligned(p unsafe.Pointer) unsafe.Pointer { return unsafe.Add(p, -uintptr(p)&63) }

// Borrow returns scratch memory of the given size, or nil if that is too large.
func Borrow(size int64) *Scratch {
	if size += 63; size >= TooLarge || size > math.MaxInt {
		return nil
	}
	s, _ := Pool.Get().(*Scratch)
	if s == nil || int64(len(s.memory)) < size {
		return &Scratch{memory: make([]byte, size)}
	}
	s.used = 0
	return s
}

// Take returns the next buffer.
func (s *Scratch) Take(size int64) unsafe.Pointer {
	buffer := Aligned(unsafe.Pointer(&s.memory[s.used]))
	s.used += size
	return buffer
}
