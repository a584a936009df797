// Package planner chooses a plan for a region.
//
// It plans from the inside out. For each group of statements it first picks the innermost
// code of the one that dominates: which loop runs in vectors, which is jammed, and which
// drives them (kernel.go). Tiles, threads and packing follow from that choice (block.go,
// product.go, wave.go), and the affine scheduler (rows.go) supplies the skews and shifts
// that let the other statements follow. It works down the tree, applying each step at once,
// so that what it sees inside a tile is the same kind of problem again, with fewer dependences.
package planner

import (
	"errors"
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// Options steer the planner.
type Options struct {
	Target target.Target
	Serial bool // use no threads
}

// An Ambition says how much the planner may attempt. If a plan fails, a lower one is tried.
type Ambition uint8

// The ambitions, highest first.
const (
	Everything Ambition = iota
	NoExpansion
	InnerLoopsOnly
)

// budget is the number of questions about dependences that one plan may ask.
const budget = 400_000

// Choose returns an editor that has applied a plan to the region.
func Choose(region *model.Region, analysis *deps.Analysis, ambition Ambition, opts Options) (*plan.Editor, error) {
	for standIns := true; ; standIns = false {
		editor := &plan.Editor{Tree: schedule.New(region), Analysis: analysis}
		p := newPlanner(editor, ambition, opts)
		p.mayStandIn = standIns
		if err := p.complete(p.nest); err == nil || !p.stoodIn {
			return editor, err
		}
	}
}

func newPlanner(editor *plan.Editor, ambition Ambition, opts Options) *planner {
	return &planner{Editor: editor, Options: opts, ambition: ambition, knownSpans: map[spanKey][]span{}}
}

// complete plans the loops in the given way, between the steps that change storage.
func (p *planner) complete(planLoops func(schedule.Nest, context)) error {
	return presburger.Try(func() error {
		p.sizes = guessSizes(p.Tree.Region)
		if p.ambition == Everything {
			p.expand()
		}
		if p.ambition < InnerLoopsOnly {
			for _, leaf := range slices.Clone(p.Tree.Leaves) {
				p.splitAtHoles(leaf)
			}
		}
		planLoops(p.Tree.Root(), context{threaded: p.Serial})
		for _, leaf := range filter(p.Tree.Leaves, func(leaf *schedule.Leaf) bool { return leaf.Role == schedule.Compute }) {
			p.hoist(leaf)
			p.prefetch(leaf)
		}
		p.contract()
		return nil
	})
}

// A Gain says where a plan's speed comes from.
type Gain uint8

// The gains, least first.
const (
	NoGain Gain = iota
	ThreadsOnly
	BetterLoops
)

// GainOf returns the most that any step of a plan gains by itself.
func GainOf(steps plan.Plan) Gain {
	gain := NoGain
	for _, step := range steps {
		switch step.(type) {
		case plan.Vectorise, plan.Jam, plan.Unroll, plan.Interchange, plan.Permute, plan.Schedule, plan.Hoist:
			return BetterLoops
		case plan.Parallel, plan.Wavefront:
			gain = ThreadsOnly
		}
	}
	return gain
}

type planner struct {
	*plan.Editor
	Options
	ambition   Ambition
	sizes      sizes
	spent      int
	knownSpans map[spanKey][]span
	// A buffer may stand in for a matrix. If the plan then fails, as when the buffer does not shrink, planning starts again without.
	mayStandIn, stoodIn bool
}

// A context says what the loops around a nest have already seen to.
type context struct {
	threaded bool // threads are in use, or not wanted
	blocked  bool // statements that belong together share a tile, inside which they may part
	waved    bool // loops that carry dependences have been tiled
	cached   bool // the data of the tile stays in the second cache
	tight    bool // the tile is as small as a register tile
	narrow   bool // the tile is that of a narrow product
}

// giveUp abandons the plan.
func giveUp(reason string) { panic(&presburger.LimitError{Reason: reason}) }

func (p *planner) spend(questions int) {
	if p.spent += questions; p.spent > budget {
		giveUp("the region is too large to plan")
	}
}

func (p *planner) apply(step plan.Step) {
	if failure, failed := errors.AsType[*diag.Diagnostic](p.Apply(step)); failed {
		giveUp(failure.Cause)
	}
}

func (p *planner) nest(nest schedule.Nest, ctx context) {
	p.inStages(nest.Children(), ctx, func(siblings []schedule.Nest) {
		for _, child := range p.fuse(siblings, ctx) {
			if child.Loop() != nil {
				p.loop(child, ctx)
			}
		}
	})
}

// inside plans what is left below the given depth of a nest whose statements may have been split.
func (p *planner) inside(nest schedule.Nest, depth int, ctx context) {
	p.nest(schedule.Nest{Leaves: p.Tree.Around(nest.Leaves[0], nest.Depth).Leaves, Depth: depth}, ctx)
}

func (p *planner) loop(nest schedule.Nest, ctx context) {
	g := p.group(nest, p.within(nest))
	ambitious := p.ambition < InnerLoopsOnly
	switch {
	case p.interleaved(g, ctx):
	case ambitious && p.window(g, ctx):
	case p.distribute(g, ctx):
	case ambitious && p.splitAtPivot(g, ctx):
	case ambitious && p.gather(g, ctx):
	case ambitious && p.product(g, ctx):
	case !ctx.blocked && p.block(g, ctx):
	case ambitious && p.fold(g, ctx):
	case ambitious && p.triangle(g, ctx):
	case ambitious && !ctx.waved && p.wave(g, ctx):
	case p.kernel(g, ctx):
	default:
		p.peel(g, ctx)
	}
}

func (p *planner) within(nest schedule.Nest) []deps.Dependence {
	p.spend(len(nest.Leaves) * len(nest.Leaves))
	return p.Analysis.Within(p.Tree, nest)
}

// peel settles the outermost loop of a group that nothing else applies to. It picks one
// that carries dependences, so that the loops inside have fewer.
func (p *planner) peel(g *group, ctx context) {
	carriers := filter(g.axes, func(a *axis) bool { return a.trip > 1 && a.isPlain() && !a.isParallel() })
	if len(carriers) > 0 {
		outermost := carriers[0]
		// Inside a tile, each step of an accumulation updates many cells independently.
		if i := slices.IndexFunc(carriers, g.accumulatesAlong); i >= 0 && ctx.blocked {
			outermost = carriers[i]
		}
		p.arrange(g, outermost)
	}
	p.nest(g.Body(), ctx)
}

// arrange makes the axes the group's outermost loops, and returns the names of these.
func (p *planner) arrange(g *group, axes ...*axis) []string {
	rows := make([]schedule.Row, len(axes))
	for i, a := range axes {
		rows[i] = a.row()
	}
	return p.arrangeRows(g, namesOf(axes), rows)
}

func namesOf(axes []*axis) []string {
	names := make([]string, len(axes))
	for i, a := range axes {
		names[i] = a.name
	}
	return names
}

// arrangeRows is like arrange for any rows. New loops get names like the wishes.
func (p *planner) arrangeRows(g *group, wishes []string, rows []schedule.Row) []string {
	present := g.loopNames(g.Perfect())
	var order []string
	for _, row := range rows {
		for i, name := range present {
			if g.Row(g.Depth + i).Equal(row) {
				order = append(order, name)
				break
			}
		}
	}
	if len(order) == len(rows) {
		p.reorder(g, order)
		return order
	}
	step := plan.Schedule{Loop: p.Name(g.main, present[0])}
	for _, wish := range wishes {
		step.Names = append(step.Names, schedule.Unused(wish, func(name string) bool {
			depth := g.main.Depth(name)
			return 0 <= depth && depth < g.Depth || slices.Contains(step.Names, name)
		}))
	}
	for i, leaf := range g.Leaves {
		placement := plan.Placement{Statement: leaf.Name}
		for _, row := range rows {
			placement.At = append(placement.At, row[i])
		}
		step.Placements = append(step.Placements, placement)
	}
	p.apply(step)
	return slices.Clone(step.Names)
}

// reorder moves some of the loops around the whole group outermost, in the given order.
func (p *planner) reorder(g *group, outermost []string) {
	present := g.loopNames(g.Perfect())
	wanted := slices.Concat(outermost, filter(present, func(name string) bool { return !slices.Contains(outermost, name) }))
	var moved []string
	for i, name := range wanted {
		if name != present[i] {
			moved = append(moved, name)
		}
	}
	switch len(moved) {
	case 0:
	case 2:
		p.apply(plan.Interchange{Loops: p.Name(g.main, moved[1], moved[0])})
	default:
		p.apply(plan.Permute{Loops: p.Name(g.main, moved...)})
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
