package harness

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A shape says how the ports of a subject depend on its sizes. It is the models of its regions,
// written over one set of unknowns.
type shape struct {
	ports      []*loops.Port
	models     []*model.Region
	whole      bool // the subject is a function, which may do more than its models say
	statements []*statement

	unknowns []*unknown // in the order in which they are chosen
	byVar    map[*loops.Var]*unknown

	assumed   presburger.Set // by the fast path
	limits    []limit        // that no choice may break
	preferred presburger.Set // assumed, within the limits, and with no empty loop
}

// An unknown is an integer that the models use.
type unknown struct {
	name  string // in sets
	label string // for the user, or empty
	role  role
	depth int // of the divisions in which it is the dividend

	port    *loops.Port // that takes its value, or nil
	element *loops.Expr // that takes its value, or nil
	value   *loops.Expr // if it follows from others
}

// A role is what the loops do with an unknown. Of several, the last one counts.
type role int

const (
	offset role = iota // a lower bound, a part of a subscript, a switch
	stride
	size   // more of it makes a loop longer
	window // more of it makes a loop shorter, as for the taps of a filter
)

type statement struct {
	*model.Statement
	domain  presburger.Set
	touches []touch
}

// A touch is an access to the array of a port.
type touch struct {
	port                *loops.Port
	subscripts, extents []presburger.Expr // there is no extent for the first subscript
	written             bool
}

// A limit is a set of sizes at which the program would leave an array that has a declared shape.
type limit struct {
	broken presburger.Set
	port   *loops.Port
}

func newShape(ports []*loops.Port, models []*model.Region, whole bool) (*shape, error) {
	s := &shape{ports: ports, models: models, whole: whole, byVar: map[*loops.Var]*unknown{}, assumed: presburger.Where()}
	err := presburger.Try(func() error {
		for _, m := range models {
			s.add(m)
		}
		s.assignRoles()
		for _, p := range ports {
			if p.Rank == 0 && p.Type.IsInteger() && s.byVar[p.Var] == nil && (p.Value != nil || whole && !p.Sealed && p.Source != "return") {
				s.cast(s.unknown(p.Var), window)
			}
			for _, length := range p.Lengths[min(1, p.Rank):] {
				s.castAll(length, stride)
			}
		}
		s.findPreferred()
		return nil
	})
	if err != nil {
		return nil, diag.At(models[0].Source.Pos, "no sizes can be chosen for the loops: %v", err)
	}
	slices.SortStableFunc(s.unknowns, func(a, b *unknown) int {
		order := []role{window, offset, size, stride}
		return cmp.Or(slices.Index(order, a.role)-slices.Index(order, b.role), a.depth-b.depth)
	})
	return s, nil
}

func (s *shape) add(m *model.Region) {
	for _, array := range m.Arrays {
		port := loops.PortOf(s.ports, array.Var)
		if port != nil && port.Record > 0 {
			port.Type = array.Var.Type
		}
		for d, extent := range array.Var.Extents {
			s.defineExtent(extent, port, d+1)
		}
	}
	renamed := map[string]presburger.Expr{}
	for _, p := range m.Params {
		if p.Value != nil {
			s.define(p.Var, p.Value)
		}
		renamed[p.Name] = presburger.Var(s.unknown(p.Var).name)
	}
	rename := func(exprs []presburger.Expr) (all []presburger.Expr) {
		for _, e := range exprs {
			all = append(all, e.Substitute(renamed))
		}
		return all
	}
	s.assumed = s.assumed.Intersect(m.Assumed.Substitute(renamed))
	for _, source := range m.Statements {
		st := &statement{Statement: source, domain: source.Domain.Substitute(renamed)}
		for i, access := range source.Accesses() {
			if port := loops.PortOf(s.ports, access.Array.Var); port != nil && port.Rank > 0 && port.Rank == access.Array.Var.Rank {
				st.touches = append(st.touches, touch{port, rename(access.Subscripts), rename(access.Array.Extents), i == 0})
			}
		}
		s.statements = append(s.statements, st)
	}
}

// defineExtent ties the length of a dimension to the array's port. An array that the region
// declares has none, and a constant length.
func (s *shape) defineExtent(extent *loops.Var, port *loops.Port, dimension int) {
	switch {
	case port != nil && dimension < len(port.Lengths) && port.Lengths[dimension] != nil:
		s.define(extent, scaledLength(port, dimension))
	case extent.Hint > 0:
		s.define(extent, loops.Int(loops.Index, extent.Hint))
	}
}

// scaledLength returns that of a dimension in numbers, of which a struct has several.
func scaledLength(port *loops.Port, dimension int) *loops.Expr {
	length := port.Lengths[dimension]
	if length == nil || port.Record == 0 || dimension < port.Rank-1 {
		return length
	}
	return loops.Apply(loops.Mul, length, loops.Int(loops.Index, port.Record/int64(port.Type.Size())))
}

func (s *shape) define(v *loops.Var, value *loops.Expr) {
	u := s.unknown(v)
	u.value, u.label = value, ""
	s.mention(value)
}

// unknown returns the one that a variable of a model or a port stands for.
func (s *shape) unknown(v *loops.Var) *unknown {
	if u := s.byVar[v]; u != nil {
		return u
	}
	port := loops.PortOf(s.ports, v)
	for other, u := range s.byVar {
		if port != nil && u.port == port || v.Source != "" && other.Source == v.Source {
			s.byVar[v] = u
			return u
		}
	}
	u := &unknown{name: fmt.Sprint("$", len(s.unknowns)), port: port, element: v.Element}
	s.byVar[v], s.unknowns = u, append(s.unknowns, u)
	switch {
	case port != nil:
		s.byVar[port.Var], u.value, v = u, port.Value, port.Var
		if !port.Sealed || port.Value != nil {
			u.label = port.Source
		}
		s.mention(u.value)
	case u.element != nil:
		u.label = v.Source
		s.mention(u.element.Args...)
	}
	low, high := int64(math.MinInt32), int64(math.MaxInt32)
	if bits := 8 * v.Type.Size(); bits < 64 && v.Type.IsSigned() {
		low, high = -1<<(bits-1), 1<<(bits-1)-1
	} else if bits < 64 {
		low, high = 0, 1<<bits-1
	} else if low, high = -model.MaxParameter, model.MaxParameter; !v.Type.IsSigned() {
		low = 0
	}
	if port != nil && port.Boolean {
		high = 1
	}
	x := presburger.Var(u.name)
	s.assumed = s.assumed.And(presburger.GE(x, presburger.Const(low)), presburger.LE(x, presburger.Const(high)))
	return u
}

func (s *shape) mention(exprs ...*loops.Expr) {
	for _, e := range exprs {
		s.castAll(e, offset)
	}
}

func (s *shape) named(name string) *unknown {
	if i := slices.IndexFunc(s.unknowns, func(u *unknown) bool { return u.name == name }); i >= 0 {
		return s.unknowns[i]
	}
	return nil
}

// settable returns the names that -p takes.
func (s *shape) settable(given Sizes) []string {
	var names []string
	for _, p := range s.ports {
		isGiven := p.Value != nil && p.Value.Op == loops.Const && p.Value.Int == given[p.Source]
		if p.Rank == 0 && p.Type.IsInteger() && p.Source != "return" && (!p.Sealed || isGiven || !s.whole) {
			names = append(names, p.Source)
		}
	}
	for _, u := range s.unknowns {
		if u.element != nil {
			names = append(names, u.label)
		}
	}
	return names
}

func (s *shape) assignRoles() {
	for _, st := range s.statements {
		counters := st.Counters()
		for _, c := range slices.Concat(st.domain.Disjuncts()...) {
			if !c.Expr.Uses(counters...) {
				continue
			}
			isUpperBound := !slices.ContainsFunc(counters, func(name string) bool { return c.Expr.Coefficient(name) > 0 })
			for _, term := range c.Expr.Terms() {
				if term.Coefficient > 0 {
					s.castNames(term.Atom().Vars(), size)
				} else if isUpperBound {
					s.castNames(term.Atom().Vars(), window)
				}
			}
		}
		for _, t := range st.touches {
			for _, extent := range t.extents {
				s.castNames(extent.Vars(), stride)
			}
		}
	}
}

func (s *shape) castNames(names []string, r role) {
	for _, name := range names {
		if u := s.named(name); u != nil {
			s.cast(u, r)
		}
	}
}

// cast gives an unknown a role, and passes it on to those from which it follows.
func (s *shape) cast(u *unknown, r role) {
	if r > u.role {
		u.role = r
		s.castAll(u.value, r)
	}
}

func (s *shape) castAll(e *loops.Expr, r role) {
	if e == nil {
		return
	}
	switch {
	case e.Op == loops.Load && e.Var.Rank == 0:
		s.cast(s.unknown(e.Var), r)
	case e.Op == loops.Select:
		s.castAll(e.Args[0], offset)
		s.castAll(e.Args[1], r)
		s.castAll(e.Args[2], r)
	case r == size && (e.Op == loops.Div || e.Op == loops.Sub || e.Op == loops.Shl || e.Op == loops.Shr):
		s.castAll(e.Args[0], r)
		s.castAll(e.Args[1], window)
	default:
		for _, arg := range e.Args {
			s.castAll(arg, r)
		}
	}
	if e.Op == loops.Div || e.Op == loops.Rem {
		s.orderDivision(e.Args[0], e.Args[1])
	}
}

// orderDivision has a divisor chosen before its dividend, which then has an affine quotient.
func (s *shape) orderDivision(dividend, divisor *loops.Expr) {
	depth := 0
	s.eachFree(divisor, func(u *unknown) { depth = max(depth, u.depth+1) })
	s.eachFree(dividend, func(u *unknown) { u.depth = max(u.depth, depth) })
}

func (s *shape) eachFree(e *loops.Expr, visit func(*unknown)) {
	e.Walk(func(e *loops.Expr) bool {
		if u := s.byVar[e.Var]; u != nil && u.value != nil {
			s.eachFree(u.value, visit)
		} else if u != nil {
			visit(u)
		}
		return true
	})
}

// findPreferred narrows the assumptions down by each wish that leaves some sizes.
func (s *shape) findPreferred() {
	const maxCases = 8
	s.preferred = s.assumed.And(s.definitions(nil)...)
	prefer := func(narrowed presburger.Set) bool {
		narrowed = narrowed.Simplify()
		cases := len(narrowed.Disjuncts())
		if 0 < cases && cases <= max(maxCases, len(s.preferred.Disjuncts())) {
			s.preferred = narrowed
		}
		return cases > 0
	}
	for _, st := range s.statements {
		if runs := st.domain.Shadow(st.Counters()...); len(runs.Disjuncts()) == 1 && !s.isSwitched(runs) {
			prefer(s.preferred.Intersect(runs))
		}
	}
	for _, st := range s.statements {
		for _, t := range st.touches {
			for d := range t.port.Lengths {
				broken, known := s.overrun(st, t, d)
				if known && (s.preferred.Intersect(broken).IsEmpty() || prefer(s.preferred.Subtract(broken))) && (d > 0 || t.port.Bounded) {
					s.limits = append(s.limits, limit{broken, t.port})
				}
			}
		}
	}
}

// isSwitched reports whether a statement runs only for some values of a switch, which should take others too.
func (s *shape) isSwitched(runs presburger.Set) bool {
	return s.named(cmp.Or(runs.Params()...)) != nil && slices.ContainsFunc(runs.Disjuncts()[0], func(c presburger.Constraint) bool {
		return !slices.ContainsFunc(c.Expr.Vars(), func(name string) bool { return s.named(name).role != offset })
	})
}

// overrun returns the sizes at which an access leaves a dimension that has a declared length.
func (s *shape) overrun(st *statement, t touch, dimension int) (presburger.Set, bool) {
	hidden := len(t.subscripts) - t.port.Rank // dimensions within the first subscript
	length := scaledLength(t.port, dimension)
	if length == nil || dimension == 0 && (hidden > 0 || !isConstant(length)) {
		return presburger.Set{}, false
	}
	end, ok := s.linear(length, nil)
	subscript := t.subscripts[hidden+dimension]
	outside := st.domain.And(presburger.GE(subscript, end)).Union(st.domain.And(presburger.LT(subscript, presburger.Const(0))))
	return outside.Eliminate(st.Counters()...), ok
}

func isConstant(e *loops.Expr) bool {
	return e.Op == loops.Const || e.Op != loops.Load && !slices.ContainsFunc(e.Args, func(arg *loops.Expr) bool { return !isConstant(arg) })
}
