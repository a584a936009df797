// Package codegen scans a schedule tree into loops with exact bounds.
//
// Each leaf's domain is rewritten over the loops around it and projected onto ever fewer
// of them; the projection onto the first d loops bounds the last of those. What a loop's
// bounds do not enforce becomes a test further in, simplified against all that is known
// there (Ancourt and Irigoin 1991; Grosser, Verdoolaege and Cohen, "Polyhedral AST
// generation is more than scanning polyhedra", 2015). Only the innermost loops are split
// into full and partial tiles, which keeps the code small.
package codegen

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/guard"
	"polyloop/internal/index"
	"polyloop/internal/loops"
	"polyloop/internal/lower"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/target"
	"polyloop/presburger"
)

// Options steer code generation.
type Options struct {
	Target target.Target
	Serial bool // parallel loops run on one thread
	// Force drops the run-time tests of whether the kernel, and threads, pay at the size given.
	Force bool
}

// Generate fills in a kernel's Entry, Scratch and Body. The tree must be legal.
func Generate(kernel *loops.Kernel, tree *schedule.Tree, analysis *deps.Analysis, opts Options) error {
	g := &generator{
		Lowerer: &lower.Lowerer{Scope: index.Scope{}, Layouts: map[*model.Array]*lower.Layout{}, VectorBytes: opts.Target.VectorBytes},
		tree:    tree, force: opts.Force,
		placed: map[*schedule.Leaf]*schedule.Placed{}, shadows: map[*schedule.Leaf][]presburger.Set{},
		locals: map[*schedule.Loop][]loops.Stmt{}, perThread: map[*model.Array]bool{},
	}
	for _, p := range tree.Region.Params {
		g.Scope[p.Name] = p.Var
	}
	for _, leaf := range tree.Leaves {
		g.place(leaf)
	}
	if err := g.checkMagnitudes(); err != nil {
		return err
	}
	scratch, err := g.layOut(analysis)
	if err != nil {
		return err
	}
	kernel.Scratch = scratch
	kernel.Body = append(g.locals[nil], g.nest(tree.Root(), context{known: presburger.Where(tree.Region.Assumed.Hull()...), threaded: opts.Serial})...)
	var worthwhile []loops.Check
	if !opts.Force {
		worthwhile = append(worthwhile, g.sizeCheck(analysis, kernel, opts.Target))
	}
	kernel.Entry = guard.Checks(tree.Region, worthwhile...)
	return nil
}

type generator struct {
	*lower.Lowerer
	tree   *schedule.Tree
	force  bool
	placed map[*schedule.Leaf]*schedule.Placed
	// shadows[leaf][d] contains the projection of the leaf's domain onto its first d loops.
	shadows map[*schedule.Leaf][]presburger.Set
	// locals holds the declarations that open each loop's body, and under nil the kernel's.
	locals map[*schedule.Loop][]loops.Stmt
	// perThread holds the buffers on the heap of which each thread has its own part.
	perThread map[*model.Array]bool
}

// A context is what is known at a place in the generated code.
type context struct {
	known    presburger.Set
	threaded bool // no further loop may be shared among threads
	partial  bool // in the code for partial tiles, where point loops stay loops
}

func (c context) assuming(constraints ...presburger.Constraint) context {
	c.known = c.known.And(constraints...)
	return c
}

func (g *generator) place(leaf *schedule.Leaf) {
	g.placed[leaf] = leaf.Place()
	shadows := make([]presburger.Set, len(leaf.Path)+1)
	shadows[len(leaf.Path)] = g.placed[leaf].Domain.Simplify()
	for depth := range slices.Backward(leaf.Path) {
		shadows[depth] = shadows[depth+1].Shadow(schedule.Dim(depth))
	}
	g.shadows[leaf] = shadows
}

func (g *generator) nest(nest schedule.Nest, ctx context) []loops.Stmt {
	var body []loops.Stmt
	for _, child := range nest.Children() {
		child.Leaves = slices.DeleteFunc(slices.Clone(child.Leaves), func(leaf *schedule.Leaf) bool {
			return g.shadows[leaf][len(leaf.Path)].Intersect(ctx.known).IsEmpty()
		})
		switch {
		case len(child.Leaves) == 0:
		case child.Loop() == nil:
			leaf := g.placed[child.Leaves[0]]
			body = append(body, g.when(leaf.Domain.Gist(ctx.known), g.Statement(leaf), nil)...)
		default:
			body = append(body, g.loop(child, ctx)...)
		}
	}
	return body
}

func (g *generator) loop(nest schedule.Nest, ctx context) []loops.Stmt {
	loop := nest.Loop()
	if loop.Mark == schedule.Parallel && !ctx.threaded {
		return g.parallel(nest, ctx)
	}
	if !ctx.partial {
		if code, ok := g.block(nest, ctx); ok {
			return code
		}
		if loop.Mark == schedule.Unrolled {
			return g.unrolled(nest, ctx)
		}
	}
	if loop.Mark == schedule.Vector {
		return g.partialVectors(nest, ctx)
	}
	return g.serial(nest, ctx)
}

func (g *generator) serial(nest schedule.Nest, ctx context) []loops.Stmt {
	h := g.header(nest, ctx)
	return g.wrap(h, g.body(nest, h.inside))
}

func (g *generator) body(nest schedule.Nest, ctx context) []loops.Stmt {
	return slices.Concat(g.locals[nest.Loop()], g.nest(nest.Body(), ctx))
}

// unrolled repeats the body of an unrolled loop that is not part of a block.
func (g *generator) unrolled(nest schedule.Nest, ctx context) []loops.Stmt {
	var body []loops.Stmt
	for at := range nest.Loop().Size {
		body = append(body, &loops.Declare{Var: g.counter(nest), Value: loops.Int(loops.Index, at)})
		body = append(body, g.body(nest, ctx.assuming(presburger.EQ(presburger.Var(schedule.Dim(nest.Depth)), presburger.Const(at))))...)
	}
	return body
}

// counter binds a new variable to the nest's loop.
func (g *generator) counter(nest schedule.Nest) *loops.Var {
	v := &loops.Var{Name: nest.Loop().Name, Type: loops.Index}
	g.Scope[schedule.Dim(nest.Depth)] = v
	return v
}

// when returns code that chooses by a condition, with no test if that always or never holds.
func (g *generator) when(condition presburger.Set, then, otherwise []loops.Stmt) []loops.Stmt {
	switch disjuncts := condition.Disjuncts(); {
	case len(disjuncts) == 0:
		return otherwise
	case isUniverse(condition) || len(then)+len(otherwise) == 0:
		return then
	default:
		return []loops.Stmt{&loops.If{Cond: g.Scope.Any(disjuncts), Then: then, Else: otherwise}}
	}
}

func isUniverse(set presburger.Set) bool {
	return slices.ContainsFunc(set.Disjuncts(), func(constraints []presburger.Constraint) bool { return len(constraints) == 0 })
}
