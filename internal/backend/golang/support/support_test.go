package support

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"
)

func TestTeamRunsEachIterationOnce(t *testing.T) {
	for _, size := range []int64{2, 3, 16} {
		team := Team{Size: size}
		busy := make([]atomic.Bool, size)
		for count := int64(1); count < 200; count++ {
			runs := make([]int, count)
			team.Run(count, count%2 == 0, func(worker, from, to int64) {
				if busy[worker].Swap(true) {
					t.Errorf("two goroutines are worker %d, and would share its buffers", worker)
				}
				defer busy[worker].Store(false)
				for i := from; i < to; i++ {
					runs[i]++
				}
			})
			if slices.Min(runs) != 1 || slices.Max(runs) != 1 {
				t.Fatalf("%d workers ran the iterations %v times", size, runs)
			}
		}
		team.Stop()
	}
}

func TestApartAgreesWithCountingBytes(t *testing.T) {
	random, memory := rand.New(rand.NewPCG(1, 2)), make([]byte, 64)
	for range 2000 {
		var touched, written [64]int
		var spans []Span
		for range 2 {
			width, writes, jagged := 1+random.IntN(6), random.IntN(2), random.Uint64N(2)
			rows := make([][]byte, 1+random.IntN(3))
			for i := range rows {
				start := random.IntN(50)
				end := start + 2 + width
				if rows[i] = memory[start:]; jagged == 1 {
					rows[i] = rows[i][:random.IntN(10)]
					end = min(end, start+len(rows[i]))
				}
				for at := start + 2; at < end; at++ {
					touched[at]++
					written[at] += writes
				}
			}
			spans = append(spans, Span{unsafe.Pointer(&rows[0]), 0, int64(len(rows) - 1), 2, uint64(2 + width), writes == 1, jagged})
		}
		want := true
		for at := range touched {
			want = want && (written[at] == 0 || touched[at] == 1)
		}
		if Apart(spans...) != want {
			t.Fatalf("want %t for\ntouched %v\nwritten %v", want, touched, written)
		}
	}
}

func TestScratch(t *testing.T) {
	if huge := BufferSize(1<<40, 1<<40, 8); Borrow(huge) != nil {
		t.Errorf("borrowed %d bytes for a size that overflows", huge)
	}
	first, second := BufferSize(3, 8), BufferSize(9, 8)
	s := Borrow(first + second)
	a, b := uintptr(s.Take(first)), uintptr(s.Take(second))
	if end := uintptr(unsafe.Pointer(&s.memory[0])) + uintptr(len(s.memory)); a%64 != 0 || b != a+64 || b+128 > end {
		t.Errorf("buffers at %#x and %#x, in memory that ends at %#x", a, b, end)
	}
}
