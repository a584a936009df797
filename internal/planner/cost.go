package planner

import (
	"math"
	"slices"

	"polyloop/internal/loops"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// Costs in cycles, for a recent out-of-order core. They rank kernels and predict no times.
const (
	simpleCost       = 0.4  // an addition, multiplication or comparison, of scalars or vectors
	divideCost       = 4.5  // a division or square root, of scalars or vectors
	callCost         = 20.0 // a library call, for each lane
	scalarMoveCost   = 0.5  // a load or store
	vectorMoveCost   = 0.8  // one that may straddle two cache lines
	laneMoveCost     = 1.0  // gathering or scattering one lane
	partialLanesCost = 3.0  // how much more that costs in a partial vector
	loopCost         = 0.5  // counting and branching
	lineCost         = 2.0  // a cache line that the prefetcher has seen coming
	jumpCost         = 30.0 // the first line after a jump to another row
	cachedJumpCost   = 4.0  // the same, if the row is in the second cache
	entryCost        = 10.0 // starting and leaving a short loop

	memoryLatency  = 16.0 // from a store to the load that it feeds
	floatLatency   = 4.0
	shuffleLatency = 4.0
	divideLatency  = 20.0
)

// maxCode is the most operations that the copies of a kernel may add up to.
const maxCode = 320

// operations sums up the arithmetic of one instance.
type operations struct {
	count  float64
	cycles float64 // for a scalar or a whole vector
	calls  float64 // which run lane by lane
}

func operationsOf(leaves ...*schedule.Leaf) operations {
	var ops operations
	var seen []*loops.Expr
	for _, leaf := range leaves {
		leaf.Walk(func(e *loops.Expr) bool {
			if len(e.Args) == 0 || slices.ContainsFunc(seen, e.Same) || isInvariant(e) {
				return false
			}
			if e.Op == loops.Convert && e.Args[0].Op == loops.Operand {
				return false // it counts with the load, which rows may share
			}
			seen = append(seen, e)
			ops.count++
			switch {
			case e.Op == loops.Div || e.Op == loops.Rem || e.Func == "sqrt":
				ops.cycles += divideCost
			case e.CallsLibrary():
				ops.calls++
			default:
				ops.cycles += simpleCost
			}
			return true
		})
	}
	return ops
}

// isInvariant reports whether e reads no array and no counter, so that it is computed before the loops.
func isInvariant(e *loops.Expr) bool {
	return e.Op != loops.Operand && e.Op != loops.Counter && all(e.Args, isInvariant)
}

// latency returns the length of the longest path from one of the chosen reads to the
// value of e, or 0 if none of them occurs in it.
func latency(e *loops.Expr, chosen func(read int) bool) float64 {
	if e.Op == loops.Operand && chosen(int(e.Int)) {
		return 0.01
	}
	longest := 0.0
	for _, arg := range e.Args {
		longest = max(longest, latency(arg, chosen))
	}
	switch {
	case longest == 0:
		return 0
	case e.Op == loops.Div || e.Func == "sqrt" || e.CallsLibrary():
		return longest + divideLatency
	case e.Type.IsFloat():
		return longest + floatLatency
	}
	return longest + 1
}

// A costModel prices the kernels of one group.
type costModel struct {
	*planner
	group   *group
	cached  bool
	hoists  bool // some calls will leave the kernel
	ops     operations
	streams []*stream
}

// cost returns the cycles per instance: the time of the busiest resource in one iteration
// of the driver, plus that of bringing in its cache lines, over the instances in it. It
// returns false if the kernel needs more registers or code than there is room for.
func (m *costModel) cost(k kernel) (float64, bool) {
	copies := float64(k.rows * k.vectors)
	if k.jam == k.driver && !slices.ContainsFunc(m.streams, func(s *stream) bool { return k.across(s) == far && k.transposes(s) }) {
		return 0, false // the compiler unrolls as well as we would
	}
	arithmetic := copies * (m.ops.cycles + m.ops.calls*callCost*float64(k.lanes))
	if k.lanes > 1 && !m.hoists {
		arithmetic += copies * m.ops.calls * float64(k.lanes) * 2 * laneMoveCost // to and from each call
	}
	var moves, lines, registers float64
	for _, s := range m.streams {
		if k.strands(s) || k.keeps(s) && k.vectors > 1 && k.width()*k.driver.trip*s.size() > int64(m.Target.L2/6) {
			return 0, false
		}
		cells, each := m.moves(k, s)
		if k.driver.trip > 1 && strideOf(s.members[0], k.driver.name) == still {
			// Loaded before the driver and stored after it.
			registers += cells
			moves += cells * each / float64(k.driver.trip)
			lines += m.lines(k, s) / float64(k.driver.trip)
		} else {
			moves += cells * each
			lines += m.lines(k, s)
		}
	}
	if copies > 1 && (registers > float64(m.Target.Registers-4) || copies*m.ops.count > maxCode) {
		return 0, false
	}
	cycles := max(arithmetic, moves, k.chain) + 0.25*(arithmetic+moves) + lines + loopCost
	// Skewed rows start and end one by one.
	cycles *= 1 + 3*float64(k.skew*max(k.rows, k.width()))/float64(k.driver.trip)
	perInstance := cycles / (copies * float64(k.lanes))
	if k.vector != nil {
		perInstance /= k.vector.filled(k.width())
	}
	if k.jam != nil {
		perInstance /= k.jam.filled(k.rows)
	}
	if k.driver == k.vector {
		perInstance += entryCost / float64(k.driver.trip)
	}
	// More copies must pay for their code, the more so in a statement that runs seldom.
	penalty := 0.012
	if len(m.group.main.Loops) < m.sizes.depth {
		penalty = 0.06
	}
	if m.rereadsRows(k) {
		penalty /= 2
	} else if k.driver == k.vector {
		// The prefetcher of the first cache keeps up with few rows.
		penalty += 0.07 * max(m.rowsInFlight(k)-4, 0) / copies
	}
	return perInstance * (1 + penalty*copies), true
}

// rereadsRows reports whether a kernel streams rows from the second cache that are too long to wait
// in the first for their next use. Jammed rows then save their neighbours a fetch.
func (m *costModel) rereadsRows(k kernel) bool {
	const longRow = 3 << 10
	plane := m.group.main.Write.Array
	return m.cached && k.driver == k.vector && len(m.group.axes) == 2 && len(m.group.main.Loops) == 3 && k.driver.trip*int64(plane.Var.Type.Size()) >= longRow
}

// partialShare returns the share of a kernel's vectors that an edge cuts. A short loop that
// another bounds is cut nearly every time.
func (m *costModel) partialShare(k kernel) float64 {
	if !slices.ContainsFunc(m.group.main.Source.Domain.Hull(), func(c presburger.Constraint) bool {
		return c.Expr.Uses(k.vector.name) && len(m.group.main.CountersIn(c.Expr)) > 1
	}) {
		return 0
	}
	return min(2*float64(k.lanes)/float64(k.vector.trip), 1)
}

// rowsInFlight returns how many rows a streaming kernel walks at once.
func (m *costModel) rowsInFlight(k kernel) float64 {
	rows := 0.0
	for _, s := range m.streams {
		if strideOf(s.members[0], k.driver.name) != still {
			rows += s.rows(k.jam.label(), k.rows)
		}
	}
	return rows
}

// moves returns how many loads and stores a stream needs in one iteration, and the cost of each.
func (m *costModel) moves(k kernel, s *stream) (cells, each float64) {
	cells, each = s.cells(k.jam.label(), k.rows), scalarMoveCost
	stride := k.across(s)
	if stride == still && k.skew > 0 && k.vector != nil { // the lanes are at different places along the driver
		stride = strideOf(s.members[0], k.driver.name)
	}
	switch stride {
	case still:
	case unit:
		cells, each = cells*float64(k.vectors), vectorMoveCost
		if target.Slides(int(k.lanes), int(s.size())) {
			// A neighbour in the same row is unaligned for sure, but only one of its vectors is loaded.
			neighbours := 1 - s.rows(k.jam.label(), k.rows)*float64(k.vectors)/cells
			each += neighbours*(2*vectorMoveCost+simpleCost*float64(k.vectors-1))/float64(k.vectors) - neighbours*vectorMoveCost
		}
	default:
		each = laneMoveCost * float64(k.lanes) * (1 + partialLanesCost*m.partialShare(k))
		if step := s.step(k.vector.name); stride == near && step > 0 && !s.written && 2*step <= k.lanes {
			each = float64(step) * (vectorMoveCost + simpleCost)
		} else if stride == far && k.transposes(s) {
			inSquares := float64(k.rows)
			if k.skew > 0 {
				inSquares = min(inSquares*s.rows("", 1), cells)
			}
			each = (inSquares*(vectorMoveCost+simpleCost*math.Log2(float64(k.rows))) + (cells-inSquares)*each) / cells
		}
		cells *= float64(k.vectors)
	}
	if int(s.size()) < m.group.main.LaneSize() {
		each += 2 * simpleCost // widening or narrowing
	}
	if s.written {
		each *= 1.5
	}
	return cells, each
}

// lines returns the cost of the cache lines that a stream brings in during one iteration.
func (m *costModel) lines(k kernel, s *stream) float64 {
	access := s.members[0]
	if k.keeps(s) {
		return s.cells(k.jam.label(), k.rows) * float64(k.width()*s.size()) / target.CacheLine * lineCost
	}
	// The stream touches some runs of neighbouring elements.
	runs, length := 1.0, 1.0
	for _, point := range []struct {
		axis *axis
		size int64
	}{{k.jam, k.rows}, {k.vector, k.width()}} {
		switch strideOf(access, point.axis.label()) {
		case unit:
			length += float64(point.size - 1)
		case near:
			length += 2 * float64(point.size-1)
		case far:
			runs *= float64(point.size)
		}
	}
	if m.rereadsRows(k) {
		runs = s.rows(k.jam.label(), k.rows)
	}
	bytes := float64(s.size())
	const fewRows, followedRuns = 16, 16
	cost, jump := runs*length*bytes/target.CacheLine*lineCost, jumpCost
	if m.cached && m.group.accumulatesAlong(k.driver) {
		jump = cachedJumpCost
	}
	if s.written { // the line is fetched and written back
		jump *= 1.5
	}
	switch strideOf(access, k.driver.name) {
	case unit, near:
		if k.driver != k.vector && k.driver != k.jam { // the run slides by one element
			cost /= length
		}
	case far:
		// The few rows of a short accumulation are each read in order, block after block.
		// And no order has fewer jumps than one that takes a tile's whole row at once.
		whole := m.cached && k.vector != nil && k.vector.fits(k.width())
		if !whole && (!k.driver.fits(fewRows) || !m.group.accumulatesAlong(k.driver)) {
			return cost + runs*jump
		}
	}
	if runs > followedRuns { // every line comes as a surprise
		cost *= jump / lineCost
	}
	return cost
}
