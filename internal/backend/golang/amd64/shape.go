package amd64

import (
	"math/bits"

	"polyloop/internal/loops"
)

// A shape is the type of a value. A scalar has no lanes.
//
// A scalar integer or Bool fills a general register, extended by its sign or by zeros. A scalar
// float is lane 0 of a vector register. Beyond a value's lanes a register holds anything.
// A vector of Bool is a mask register with AVX-512; with AVX2 it takes the shape of
// signed integers that are 0 or -1.
type shape struct {
	lane  loops.Type
	lanes int
}

const xmmBytes = 16

func shapeOf(e *loops.Expr) shape { return shape{e.Type, e.Lanes} }

func index() shape { return shape{lane: loops.Index} }

// of returns the shape with as many lanes of another type.
func (s shape) of(lane loops.Type) shape { return shape{lane, s.lanes} }

func (s shape) size() int { return s.lane.Size() }

func (s shape) bits() int { return 8 * s.size() }

func (s shape) bytes() int { return s.size() * max(s.lanes, 1) }

// width returns the size of the vector register that holds s.
func (s shape) width() int { return max(s.bytes(), xmmBytes) }

// whole returns s with enough lanes to fill its register.
func (s shape) whole() shape { return shape{s.lane, s.width() / s.size()} }

// inLanes returns s as a vector, which a scalar float is already.
func (s shape) inLanes() shape { return shape{s.lane, max(s.lanes, 1)} }

func (s shape) isGeneral() bool { return s.lanes == 0 && !s.lane.IsFloat() }

func (s shape) signed() shape { return s.of(signedOfSize(s.size())) }

func (s shape) unsigned() shape { return s.of(s.signed().lane.Unsigned()) }

// element returns the scalar integer that holds the bits of one lane.
func (s shape) element() shape { return shape{lane: s.unsigned().lane} }

func signedOfSize(bytes int) loops.Type { return loops.Int8 + loops.Type(log2(bytes)) }

func log2(power int) int { return bits.TrailingZeros(uint(power)) }

// letter is how vector instructions name lanes of the size of those of s.
func (s shape) letter() string { return string("BWDQ"[log2(s.size())]) }

// generalLetter is how general instructions name that size.
func (s shape) generalLetter() string { return string("BWLQ"[log2(s.size())]) }

// floatSuffix returns PS or PD, or SS or SD for a scalar.
func (s shape) floatSuffix() string {
	return choice(s.lanes == 0, "S", "P") + choice(s.lane == loops.Float32, "S", "D")
}

// wrap returns an integer as a lane of s holds it.
func (s shape) wrap(value int64) int64 {
	unused := 64 - s.bits()
	if s.lane.IsSigned() {
		return value << unused >> unused
	}
	return int64(uint64(value) << unused >> unused)
}

func choice[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
