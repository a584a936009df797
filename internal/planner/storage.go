package planner

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// expand frees the loops from dependences that come only from reusing a temporary. It gives
// each iteration its own copy; contract takes back what the final order does not need.
func (p *planner) expand() {
	carriers := map[*schedule.Loop][]*model.Array{}
	// A whole array is worth copies only if nothing else but scalars keeps the loop serial.
	aloneSerialises := func(leaf *schedule.Leaf, depth int) bool {
		loop := leaf.Path[depth].Loop
		if _, known := carriers[loop]; !known {
			carriers[loop] = p.carriers(p.Tree.Around(leaf, depth))
		}
		return all(carriers[loop], func(array *model.Array) bool { return array == leaf.Write.Array })
	}
	for _, leaf := range slices.Clone(p.Tree.Leaves) {
		array := leaf.Source.Write.Array
		reused := slices.IndexFunc(leaf.Counters(), func(name string) bool { return !leaf.Write.Uses(name) })
		if leaf.Write.Array != array || reused < 0 || accumulates(leaf) {
			continue
		}
		if array.Rank > 0 && !aloneSerialises(leaf, reused) {
			if !p.mayStandIn || !p.holdsLineRecurrence(leaf, reused) {
				continue
			}
			p.stoodIn = true
		}
		web := p.Analysis.WebOf(leaf.Source)
		depth := web.Private
		for depth > 0 && leaf.Write.Uses(leaf.Loops[depth-1].Counter) {
			depth--
		}
		if !web.LiveIn && depth > 0 {
			p.apply(plan.Expand{Array: array.Name, Loop: plan.Loops{Statement: leaf.Name, Names: []string{leaf.Loops[depth-1].Counter}}})
		}
	}
}

// holdsLineRecurrence reports whether a leaf fills a matrix by a recurrence along each row, and
// nothing but the last pass over the matrix needs more than the present row. A few rows in the cache can then
// stand in for the matrix, laid out for vectors across them. If the loop of the passes holds nothing
// else, tiles of it do as well.
func (p *planner) holdsLineRecurrence(leaf *schedule.Leaf, passes int) bool {
	array := leaf.Write.Array
	if array.Rank < 2 || p.Tree.Around(leaf, passes).Perfect() > 1 || !slices.ContainsFunc(leaf.Reads, func(a model.Access) bool { return a.Array == array }) {
		return false
	}
	private := p.Analysis.WebOf(leaf.Source).Private
	return private > 0 && private == len(leaf.Loops)-1 && leaf.Write.CrossesRows(leaf.Loops[private-1].Counter)
}

// carriers returns the arrays, scalars aside, on which a nest's loop carries dependences.
func (p *planner) carriers(nest schedule.Nest) []*model.Array {
	var arrays []*model.Array
	for _, d := range p.within(nest) {
		if array := d.First.Array; array.Rank > 0 && !slices.Contains(arrays, array) && !d.StaysWithin(nest.Depth) {
			arrays = append(arrays, array)
		}
	}
	return arrays
}

// contract confines each expanded array to the innermost loop that no value of it leaves.
func (p *planner) contract() {
	for _, buffer := range p.Tree.Buffers {
		if buffer.Packed {
			continue
		}
		users := schedule.Nest{Leaves: p.Tree.Users(buffer.Array)}
		carried := filter(p.within(users), func(d deps.Dependence) bool { return d.First.Array == buffer.Array })
		path, depth := users.Leaves[0].Path, 0
		for depth < users.Perfect() && !path[depth].Loop.IsPoint() && all(carried, func(d deps.Dependence) bool { return d.StaysWithin(depth) }) {
			depth++
		}
		if depth > 0 {
			p.apply(plan.Contract{Array: buffer.Array.Name, Loop: path[depth-1].Loop.Name})
		}
		if !p.isModest(buffer.Array, users.Leaves, depth) {
			giveUp(buffer.Array.Name + " would be larger than the region's own arrays")
		}
	}
}

// isModest reports whether what is left of an expanded array is a few caches large, or grows no
// faster than one array of the user's, and only with counters that subscript it.
func (p *planner) isModest(array *model.Array, users []*schedule.Leaf, scope int) bool {
	writer := users[slices.IndexFunc(users, func(leaf *schedule.Leaf) bool { return leaf.Write.Array == array })]
	const short, few = 1024, 16
	rank, fixed := 0, 1.0
	for _, subscript := range writer.Write.Subscripts { // memory goes to the whole box
		if x := p.sizes.extent(writer, scope, subscript); x.fits(2 * short) {
			fixed *= float64(x.most)
		} else {
			rank++
		}
	}
	if rank == 0 && fixed*float64(array.Var.Type.Size()) <= few*float64(p.Target.L2) {
		return true
	}
	for ; fixed > few; fixed /= short {
		rank++
	}
	var growing []*model.Loop
	for _, s := range p.spans(writer, scope) {
		if writer.Write.Uses(s.name) && !s.fits(2*short) {
			growing = append(growing, writer.Loops[slices.Index(writer.Counters(), s.name)])
		}
	}
	return slices.ContainsFunc(p.Tree.Region.Statements, func(s *model.Statement) bool {
		return slices.ContainsFunc(s.Accesses(), func(a model.Access) bool {
			return a.Array.Rank >= rank && all(growing, func(loop *model.Loop) bool {
				return slices.Contains(s.Loops, loop) && a.Uses(loop.Counter)
			})
		})
	})
}
