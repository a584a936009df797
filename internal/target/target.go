// Package target describes the CPU that code is generated for.
package target

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// An ISA is a family of vector instructions.
type ISA uint8

// The instruction sets.
const (
	SSE2 ISA = iota + 1
	AVX2
	AVX512
	NEON
	Scalar // none
)

// A Target is what the planner and the back ends know of a CPU.
type Target struct {
	Name        string
	ISA         ISA
	VectorBytes int
	Registers   int // vector registers
	L1, L2      int // data cache per core, in bytes
	// ScalarCompiler is set if the compiler vectorises nothing by itself, as Go's does not.
	ScalarCompiler bool
}

// Portable is the target of code without vectors, which may run on any CPU. It counts on
// few registers, since Go's compiler spills larger tiles than 2x2.
func Portable() Target {
	return Target{Name: "portable", ISA: Scalar, Registers: 8, L1: 32 << 10, L2: 512 << 10, ScalarCompiler: true}
}

// Lanes returns how many values of a size fit in a vector: 1 if there are no vectors.
func (t Target) Lanes(size int) int { return max(t.VectorBytes/size, 1) }

// CacheLine is the size of a cache line in bytes on every target.
const CacheLine = 64

// Slides reports whether an unaligned vector of the given shape is cheaper to shuffle out
// of its aligned neighbours than to load: it always straddles two cache lines, and one
// instruction can move its lanes.
func Slides(lanes, laneSize int) bool { return lanes*laneSize == CacheLine && laneSize >= 4 }

// Names lists the names that Lookup accepts.
const Names = "native, x86-64, x86-64-v3, x86-64-v4, arm64"

// Lookup returns the named target.
func Lookup(name string) (Target, error) {
	switch name {
	case "native":
		return native(), nil
	case "x86-64":
		return Target{Name: name, ISA: SSE2, VectorBytes: 16, Registers: 16, L1: 32 << 10, L2: 256 << 10}, nil
	case "x86-64-v3":
		return Target{Name: name, ISA: AVX2, VectorBytes: 32, Registers: 16, L1: 32 << 10, L2: 512 << 10}, nil
	case "x86-64-v4":
		return Target{Name: name, ISA: AVX512, VectorBytes: 64, Registers: 32, L1: 32 << 10, L2: 1 << 20}, nil
	case "arm64":
		return Target{Name: name, ISA: NEON, VectorBytes: 16, Registers: 32, L1: 64 << 10, L2: 1 << 20}, nil
	}
	return Target{}, fmt.Errorf("unknown target %q; the targets are %s", name, Names)
}

func native() Target {
	t, _ := Lookup("x86-64")
	if runtime.GOARCH == "arm64" {
		t, _ = Lookup("arm64")
	} else if level := cpuid.CPU.X64Level(); level >= 3 {
		t, _ = Lookup(fmt.Sprintf("x86-64-v%d", level))
	}
	// cpuid reports -1 for a cache that it cannot see.
	t.L1 = cmp.Or(max(cpuid.CPU.Cache.L1D, 0), t.L1)
	t.L2 = cmp.Or(max(cpuid.CPU.Cache.L2, 0), t.L2)
	return t
}
