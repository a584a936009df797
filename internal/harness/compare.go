package harness

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"polyloop/internal/loops"
)

// A Mismatch is the first cell in which a program's results differ from the original's.
type Mismatch struct {
	Program, Element string
	Got, Want        string
	Outside          bool // the element lies outside the array
	Others           int  // how many more differ in that array
	Sizes            Sizes
}

func (m *Mismatch) Error() string {
	if m.Outside {
		return fmt.Sprintf("%s wrote to %s, which is outside the array%s", m.Program, m.Element, with(m.Sizes))
	}
	others := ""
	if m.Others > 0 {
		others = fmt.Sprintf(" (and %d more differ)", m.Others)
	}
	return fmt.Sprintf("%s is %s in %s, but %s in the original%s%s", m.Element, m.Got, m.Program, m.Want, others, with(m.Sizes))
}

// Check runs the program once and compares its results with the original's. If they differ,
// the error is a *Mismatch.
//
// Where sums may be regrouped, long ones differ beyond any tolerance: in float, 1e8 terms of
// about 8 add up to 2.7e8 in order. Such a program is checked at smaller sizes instead.
func (p *Program) Check(ctx context.Context, w *Workload, threads int) error {
	if !p.Exact && w.longestLoop() > maxTestSize {
		var err error
		if w, err = w.shortened(ctx); err != nil {
			return err
		}
	}
	_, err := p.check(ctx, w, Run{Threads: threads})
	return err
}

func (p *Program) check(ctx context.Context, w *Workload, run Run) (*Result, error) {
	run.keep = true
	result, err := p.Run(ctx, w, run)
	if err != nil {
		return nil, err
	}
	if w.overlap != nil && !result.Optimised {
		return result, nil // the user's loops ran, which may have promised that nothing overlaps
	}
	for i, b := range w.blocks {
		// A function may change what the models do not, but a kernel need not keep what is dead.
		if !b.port.LiveOut && b.port.Rank == 0 {
			continue
		}
		if mismatch := b.compare(result.blocks[i], w.want.blocks[i], p.Tolerance()); mismatch != nil {
			mismatch.Program, mismatch.Sizes = p.Name, w.Sizes
			return nil, mismatch
		}
	}
	return result, nil
}

// Tolerance returns how far a floating-point result may be from the original's, as a share of
// the largest magnitude in its array, or of 1 if that is more. It is 0 if the program is Exact.
func (p *Program) Tolerance() float64 {
	single := false
	for _, m := range p.subject.shape.models {
		loops.WalkExprs(m.Source.Body, func(e *loops.Expr) { single = single || e.Type == loops.Float32 })
	}
	switch {
	case p.Exact:
		return 0
	case single:
		return 1e-4
	}
	return 1e-10
}

func (b *block) compare(got, want []byte, tolerance float64) *Mismatch {
	if bytes.Equal(got, want) {
		return nil
	}
	if tolerance > 0 && b.port.Type.IsFloat() {
		tolerance *= b.magnitude(want)
	}
	var first *Mismatch
	for at := int64(0); at < b.Size; at += b.width {
		x, y := got[at:at+b.width], want[at:at+b.width]
		switch {
		case bytes.Equal(x, y) || b.port.Type.IsFloat() && b.holds(at) && isClose(floatOf(x), floatOf(y), tolerance):
		case first == nil:
			first = &Mismatch{Element: b.element(at), Got: spell(b.port.Type, x), Want: spell(b.port.Type, y), Outside: !b.holds(at)}
		default:
			first.Others++
		}
	}
	return first
}

func (b *block) magnitude(content []byte) float64 {
	largest := 1.0
	for cell := range slices.Chunk(content[b.offset(b.cells.low):b.offset(b.cells.high+1)], int(b.width)) {
		if x := math.Abs(floatOf(cell)); x > largest && !math.IsInf(x, 0) {
			largest = x
		}
	}
	return largest
}

// isClose takes all NaNs as one, since their payloads are not promised.
func isClose(x, y, tolerance float64) bool {
	return math.IsNaN(x) && math.IsNaN(y) || tolerance > 0 && math.Abs(x-y) <= tolerance
}

func spell(typ loops.Type, cell []byte) string {
	spare := 64 - 8*len(cell)
	switch {
	case typ.IsFloat():
		return strconv.FormatFloat(floatOf(cell), 'g', -1, 8*len(cell))
	case typ.IsSigned():
		return strconv.FormatInt(int64(load(cell))<<spare>>spare, 10)
	}
	return strconv.FormatUint(load(cell), 10)
}
