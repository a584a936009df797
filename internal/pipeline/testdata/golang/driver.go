// This program calls functions and their twins on the same data, and reports each difference
// in memory, result or panic. The test adds a file of functions that register themselves.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"unsafe"
)

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// A state is reached through a pointer.
type state[T number] struct {
	total, scale T
	size         int
	data         []T
}

type function[T number] func(n, m, k int, flag bool, a, b, c []T, g, h [][]T, u []uint8, s *state[T]) T

// The ways in which a trial departs from separate slices of ample length.
const (
	ample = iota
	short
	overlapping
	jagged
	triangular
	sharedRows
	missing
	negative
	flaws
)

// A world is the data of one call. All slices of T are cut from the arena, so that a stray store shows.
type world[T number] struct {
	n, m, k int
	flag    bool
	arena   []T
	a, b, c []T
	g, h    [][]T
	u       []uint8
	s       *state[T]
}

func newWorld[T number](trial uint64) *world[T] {
	r := rand.New(rand.NewPCG(trial, 1))
	w := &world[T]{n: 1 + r.IntN(40), m: 1 + r.IntN(70), k: 1 + r.IntN(20), flag: r.IntN(2) == 0}
	if trial%3 == 1 {
		w.n, w.m, w.k = r.IntN(5), r.IntN(5), r.IntN(4)
	}
	side := 2*max(w.n, w.m, w.k) + 8
	w.arena, w.u = randoms[T](r, 7*side*side, trial%4 == 3), randoms[uint8](r, side*side, true)
	rest := w.arena
	cut := func(length int) []T {
		part := rest[1 : 1+length : 1+length]
		rest = rest[1+length:]
		return part
	}
	w.a, w.b, w.c = cut(side*side), cut(side*side), cut(side*side)
	w.s = &state[T]{total: 1, scale: 3, size: w.n, data: cut(side * side)}
	for range side {
		w.g, w.h = append(w.g, cut(side/2)), append([][]T{cut(side / 2)}, w.h...)
	}
	if trial%2 == 1 {
		w.spoil(r, int(trial/2%flaws))
	}
	return w
}

func (w *world[T]) spoil(r *rand.Rand, flaw int) {
	victim := []*[]T{&w.a, &w.b, &w.c, &w.s.data}[r.IntN(4)]
	rows := []*[][]T{&w.g, &w.h}[r.IntN(2)]
	sizes := []int{w.n, w.m, w.k, w.n * w.m, w.n * w.k, w.m * w.k, w.n * w.n}
	nearSize := func(limit int) int { return max(0, min(limit, sizes[r.IntN(len(sizes))]+r.IntN(3)-1)) }
	switch row := r.IntN(w.n + 1); flaw {
	case short:
		*victim, *rows = (*victim)[:nearSize(len(*victim))], (*rows)[:nearSize(len(*rows))]
	case overlapping:
		w.a, w.b, w.s.data = w.c[r.IntN(3):], w.c[r.IntN(w.m+1):], w.c
	case jagged:
		(*rows)[row] = (*rows)[row][:r.IntN(w.m+1)]
	case triangular: // each row may be just long enough
		least, slope := []int{0, 1, 2, w.m, w.k}[r.IntN(5)], r.IntN(2)
		for i, row := range *rows {
			(*rows)[i] = row[:min(len(row), least+max(slope*i, r.IntN(3)))]
		}
	case sharedRows:
		w.g[row], w.h[r.IntN(w.n+1)] = w.g[r.IntN(w.n+1)], w.g[r.IntN(w.n+1)]
	case missing:
		w.s, *rows = nil, nil
	case negative:
		*[]*int{&w.n, &w.m, &w.k}[r.IntN(3)] = -1 - r.IntN(3)
	}
}

// stocks holds random numbers of each kind. Making new ones for each trial would take most of its time.
var stocks = map[any]any{}

type kind[T number] struct{ extreme bool }

// randoms returns a copy of a random stretch of a stock.
func randoms[T number](r *rand.Rand, count int, extreme bool) []T {
	stock, _ := stocks[kind[T]{extreme}].([]T)
	if stock == nil {
		source := rand.New(rand.NewPCG(0, 2))
		stock = make([]T, 1<<18)
		for i := range stock {
			stock[i] = random[T](source, extreme)
		}
		stocks[kind[T]{extreme}] = stock
	}
	return slices.Clone(stock[r.IntN(len(stock)-count):][:count])
}

func random[T number](r *rand.Rand, extreme bool) T {
	if T(1)/2 == 0 && extreme {
		return T(r.Uint64())
	}
	if T(1)/2 == 0 {
		return T(r.Uint64() >> r.IntN(64))
	}
	if extreme && r.IntN(8) == 0 {
		return T([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}[r.IntN(5)])
	}
	return T(r.Float64() - 0.5)
}

// run returns the result, or the panic.
func (w *world[T]) run(f function[T]) (outcome string) {
	defer func() {
		if failure := recover(); failure != nil {
			outcome = fmt.Sprint(failure)
		}
		if w.s != nil {
			outcome += fmt.Sprint(" ", w.s.total, w.s.scale, w.s.size)
		}
	}()
	return fmt.Sprint(f(w.n, w.m, w.k, w.flag, w.a, w.b, w.c, w.g, w.h, w.u, w.s))
}

func same[T number](x, y T) bool {
	return x != x && y != y || x == y && math.Signbit(float64(x)) == math.Signbit(float64(y))
}

func bytesOf[T number](s []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}

var failed bool

// compare tries a function and its twin on data of every kind.
func compare[T number](name string, first uint64, original, twin function[T]) {
	for trial := first; trial < first+4*flaws; trial++ {
		x, y := newWorld[T](trial), newWorld[T](trial)
		want, got := x.run(original), y.run(twin)
		identical := bytesOf(x.arena) == bytesOf(y.arena)
		for i := 0; i < len(x.arena) && got == want && !identical; i++ {
			if !same(x.arena[i], y.arena[i]) {
				want, got = fmt.Sprint("element ", i, " = ", x.arena[i]), fmt.Sprint(y.arena[i])
			}
		}
		if got == want && string(x.u) != string(y.u) {
			want, got = "the same bytes", "others"
		}
		if got != want {
			fmt.Printf("%s, trial %d (n = %d, m = %d, k = %d): got %s, want %s\n", name, trial, x.n, x.m, x.k, got, want)
			failed = true
			return
		}
	}
}

func main() {
	if failed {
		os.Exit(1)
	}
}
