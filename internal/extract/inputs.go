package extract

import (
	"go/token"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/presburger"
)

// listParameters lists the parameters that the model mentions, those that are passed in
// first. A Shared one is always listed, because the model takes it to stay the same.
func (x *extractor) listParameters() error {
	slices.SortStableFunc(x.params, func(p, q *parameter) int { return p.stage() - q.stage() })
	needed := x.mentioned()
	for i, p := range slices.Backward(x.params) {
		if err := x.findUnread(p, x.params[:i]); err != nil {
			return err
		}
		if needed[p.Name] = needed[p.Name] || len(x.readingsOf(p)) > 0; needed[p.Name] {
			needed.add(p.Unread.Params())
			needed.add(x.loadedBy(p.Value))
		}
	}
	x.params = slices.DeleteFunc(x.params, func(p *parameter) bool { return !needed[p.Name] })
	limit := x.parameterLimit()
	for _, p := range x.params {
		if p.source != nil && p.source.Source == "" {
			return unset(p.source)
		}
		p.Range = p.rangeWithin(limit)
		x.region.Assumed = x.region.Assumed.And(p.Range...)
		x.region.Params = append(x.region.Params, p.Param)
	}
	x.region.Assumed = x.region.Assumed.Simplify()
	return nil
}

func (p *parameter) stage() int {
	if p.Value == nil {
		return 0
	}
	return 1
}

func unset(v *loops.Var) error {
	return diag.At(v.Pos, "%s is read but never set", v.Name).WithHint("give it a value")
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
		if e != nil && (varSet{p.Var: true}).mentionedBy(e) {
			names = append(names, p.Name)
		}
	}
	return names
}

func (x *extractor) readingsOf(p *parameter) []reading {
	return slices.DeleteFunc(slices.Clone(x.readings), func(r reading) bool { return r.param != p })
}

// findUnread works out, in terms of earlier parameters, when the source may not read a
// parameter that lies behind a pointer. A kernel must not follow the pointer then.
func (x *extractor) findUnread(p *parameter, earlier []*parameter) error {
	readings := x.readingsOf(p)
	if len(readings) == 0 || token.IsIdentifier(p.source.Source) {
		return nil
	}
	isLater := func(name string) bool {
		return !slices.ContainsFunc(earlier, func(q *parameter) bool { return q.Name == name })
	}
	unread := presburger.Where()
	for _, r := range readings {
		if r.scope.speculative || unread.IsEmpty() {
			continue
		}
		for _, disjunct := range tidy(r.scope.domain.Eliminate(r.scope.counters()...)).Disjuncts() {
			if reached := presburger.Where(disjunct...); !slices.ContainsFunc(reached.Params(), isLater) {
				unread = tidy(unread.Subtract(reached))
			}
		}
	}
	if presburger.Where().IsSubset(unread) {
		return diag.At(readings[0].pos, "data decides whether %s is read, so it cannot be read before the loops", p.source.Source).
			WithHint("copy it to a local variable before the region")
	}
	p.Unread = unread
	return nil
}

// typeRange returns what the parameter's type says about its value. A Uint64 says nothing,
// since a large one reaches the kernel as a negative number.
func (p *parameter) typeRange() []presburger.Constraint {
	if p.source == nil || p.source.Type.Size() == 8 {
		return nil
	}
	low, high := rangeOf(p.source.Type)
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
