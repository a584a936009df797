package extract

import (
	"slices"

	"polyloop/internal/loops"
	"polyloop/presburger"
)

// listParameters lists the parameters that the model mentions, those that are passed in
// first. A Shared one is always listed, because the model takes it to stay the same.
func (x *extractor) listParameters() {
	slices.SortStableFunc(x.params, func(p, q *parameter) int { return p.stage() - q.stage() })
	needed := x.mentioned()
	for _, p := range slices.Backward(x.params) {
		if needed[p.Name] = needed[p.Name] || slices.Contains(x.shared, p); needed[p.Name] {
			needed.add(x.loadedBy(p.Value))
		}
	}
	x.params = slices.DeleteFunc(x.params, func(p *parameter) bool { return !needed[p.Name] })
	limit := x.parameterLimit()
	for _, p := range x.params {
		p.Range = p.rangeWithin(limit)
		x.region.Assumed = x.region.Assumed.And(p.Range...)
		x.region.Params = append(x.region.Params, p.Param)
	}
	x.region.Assumed = x.region.Assumed.Simplify()
}

func (p *parameter) stage() int {
	if p.Value == nil {
		return 0
	}
	return 1
}

type nameSet map[string]bool

func (s nameSet) add(names []string) {
	for _, name := range names {
		s[name] = true
	}
}

// mentioned returns the names that the model's sets and expressions use.
func (x *extractor) mentioned() nameSet {
	names := nameSet{}
	add := func(domain presburger.Set, indices ...[]presburger.Expr) {
		names.add(domain.Params())
		for _, e := range slices.Concat(indices...) {
			names.add(e.Vars())
		}
	}
	add(x.region.Assumed)
	for _, n := range x.region.Narrow {
		add(n.Domain, n.Subscripts, n.Extents)
	}
	for _, m := range x.region.Margins {
		add(m.Domain, m.Subscripts, m.Extents)
	}
	for _, short := range x.region.ShortRows {
		add(short.Domain, []presburger.Expr{short.Row, short.Margin})
	}
	for _, condition := range x.region.Safe {
		add(condition)
	}
	for _, s := range x.statements {
		names.add(x.loadedBy(s.Value))
		names.add(x.loadedBy(s.Guard))
		for _, access := range s.Accesses() {
			add(s.Domain, access.Subscripts, access.Array.Extents)
		}
	}
	return names
}

// loadedBy returns the names of the parameters whose own variables e loads, if e is not nil.
func (ps *parameters) loadedBy(e *loops.Expr) []string {
	var names []string
	for _, p := range ps.params {
		if e != nil && e.Reads(p.Var) {
			names = append(names, p.Name)
		}
	}
	return names
}

// typeRange returns what the parameter's type says about its value. A Uint64 says nothing,
// since a large one reaches the kernel as a negative number.
func (p *parameter) typeRange() []presburger.Constraint {
	if p.source == nil || p.source.Type.Size() == 8 {
		return nil
	}
	low, high := p.source.Type.Range()
	return p.between(low, high)
}

// rangeWithin returns the constraints that keep the parameter's magnitude within limit.
func (p *parameter) rangeWithin(limit int64) []presburger.Constraint {
	low := -limit
	if p.isNatural {
		low = 0
	}
	return slices.DeleteFunc(p.between(low, limit), presburger.Where(p.typeRange()...).Implies)
}

func (p *parameter) between(low, high int64) []presburger.Constraint {
	value := presburger.Var(p.Name)
	return []presburger.Constraint{presburger.GE(value, presburger.Const(low)), presburger.LE(value, presburger.Const(high))}
}

// parameterValue replaces a load of a scalar that is a parameter, so that it is passed only once.
func (ps *parameters) parameterValue(e *loops.Expr) *loops.Expr {
	if e.Op != loops.Load {
		return nil
	}
	if p := ps.parameterFor(e.Var); p != nil {
		return loops.Ref(p.Var).As(e.Type)
	}
	return nil
}
