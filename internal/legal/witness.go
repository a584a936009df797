package legal

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// violation describes a broken dependence by one of the given pairs. It returns nil if there
// is none at any size that the run-time checks let through.
func (c checker) violation(d deps.Dependence, pairs presburger.Set, fault diag.Fault, loop string) error {
	if pairs.IsEmpty() {
		return nil
	}
	point, found := smallPoint(pairs.Intersect(c.tree.Region.Assumed))
	if !found {
		return nil
	}
	// Of the kinds that a pair of updates has, the flow of the value says most.
	kind := d.Kind & -d.Kind
	conflict := &diag.Conflict{Kind: kind.String(), Array: d.First.Array.Name, Fault: fault, Loop: loop,
		First:  instance(d.From, *d.First, kind != deps.Anti, point, ""),
		Second: instance(d.To, *d.Second, kind != deps.Flow, point, "'")}
	for _, subscript := range d.First.Subscripts {
		conflict.Cell = append(conflict.Cell, subscript.Eval(point))
	}
	for _, param := range c.tree.Region.Params {
		if slices.Contains(pairs.Params(), param.Name) {
			conflict.Sizes = append(conflict.Sizes, diag.Value{Name: param.Name, Value: point[param.Name]})
		}
	}
	refusal := diag.At(d.First.Pos, "the plan breaks the %v dependence on %s", kind, conflict.Array)
	refusal.Conflict = conflict
	return refusal
}

func instance(leaf *schedule.Leaf, access model.Access, writes bool, point map[string]int64, prime string) diag.Instance {
	instance := diag.Instance{Statement: leaf.Name, Pos: access.Pos, Writes: writes}
	for _, counter := range leaf.Counters() {
		instance.Counters = append(instance.Counters, diag.Value{Name: counter, Value: point[counter+prime]})
	}
	return instance
}

// smallPoint returns a point of the set, with small non-negative values if it has such.
func smallPoint(set presburger.Set) (map[string]int64, bool) {
	var sum presburger.Expr
	natural := set
	for _, name := range set.Params() {
		natural = natural.And(presburger.GE(presburger.Var(name), presburger.Expr{}))
		sum = sum.Add(presburger.Var(name))
	}
	if point, found := natural.LexMinPoint(sum); found {
		return point, true
	}
	// The least sum of magnitudes, each bounded by a variable of its own.
	sum = presburger.Expr{}
	for _, name := range set.Params() {
		value, magnitude := presburger.Var(name), presburger.Var("#"+name)
		set, sum = set.And(presburger.GE(magnitude, value), presburger.GE(magnitude, value.Neg())), sum.Add(magnitude)
	}
	return set.LexMinPoint(sum)
}
