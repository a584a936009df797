package explanation

import (
	"cmp"
	"slices"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A run is an instance of a leaf, with the iteration of each loop on the leaf's path.
type run struct {
	instance, leaf int // indices in the sample and in the tree
	time           []int64
}

// runs returns the sample in the order of a tree. Threads and lanes count as running in turn.
func (s *sample) runs(tree *schedule.Tree) []run {
	var runs []run
	for l, leaf := range tree.Leaves {
		domain := leaf.Domain.Disjuncts()
		for i, in := range s.instances {
			if in.source == leaf.Source && in.at.isIn(domain) {
				runs = append(runs, run{i, l, mapped(leaf.Path, func(level schedule.Level) int64 { return level.At.Eval(in.at) })})
			}
		}
	}
	compare := func(a, b run) int {
		shared := schedule.Shared(tree.Leaves[a.leaf], tree.Leaves[b.leaf])
		return cmp.Or(slices.Compare(a.time[:shared], b.time[:shared]), cmp.Compare(a.leaf, b.leaf))
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Or(compare(a, b), cmp.Compare(a.instance, b.instance)) })
	// Only the instances of a packing statement can tie, and those that do run once.
	return slices.CompactFunc(runs, func(a, b run) bool { return compare(a, b) == 0 })
}

func (x *explainer) trace(given point) error {
	s, err := x.sample(request{given: given}, 4, 3, 2)
	if err != nil {
		return err
	}
	t := &Trace{Sizes: s.origins, Corner: s.corner, Before: s.list(x.source)}
	if x.fast != nil {
		t.After = s.list(x.fast.Tree)
	}
	x.Trace = t
	return nil
}

func (s *sample) list(tree *schedule.Tree) []Instance {
	return mapped(s.runs(tree), func(r run) Instance {
		leaf, in := tree.Leaves[r.leaf], s.instances[r.instance]
		cells := mapped(performed(leaf), func(a model.Access) Cell {
			cell := Cell{Array: a.Array.Name, Subscripts: in.subscripts(a)}
			if a.Array.Rank > 0 && a.Array.Var.Rows == nil && tree.Buffer(a.Array) == nil {
				cell.Offset = new(s.offset(a.Array, cell.Subscripts))
			}
			return cell
		})
		return Instance{leaf.Name, in.counters(), cells[0], cells[1:]}
	})
}

// performed returns a leaf's write and reads, less the reads that a plan has hoisted out of it.
func performed(leaf *schedule.Leaf) []model.Access {
	used := leaf.ReadsIn(leaf.Value)
	reads := slices.DeleteFunc(slices.Clone(leaf.Reads), func(a model.Access) bool { return leaf.Guard == nil && !slices.ContainsFunc(used, a.SameCell) })
	return append([]model.Access{leaf.Write}, reads...)
}

func (in instance) subscripts(a model.Access) []int64 {
	return mapped(a.Subscripts, func(e presburger.Expr) int64 { return e.Eval(in.at) })
}

func (s *sample) offset(array *model.Array, subscripts []int64) int64 {
	offset := presburger.Const(subscripts[0]) // an Expr, because it checks for overflow
	for d, extent := range array.Extents {
		offset = offset.Scale(extent.Eval(s.sizes)).Plus(subscripts[d+1])
	}
	return offset.Constant()
}
