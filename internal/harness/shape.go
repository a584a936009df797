package harness

import (
	"cmp"
	"fmt"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// modelledBits is the width that no parameter of a model exceeds.
const modelledBits = 40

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
	margins   []model.Offset // that the program needs not to be negative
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
			if p.Sliced {
				s.castAll(p.Lengths[0], capacity)
			}
			for _, length := range p.Lengths[min(1, p.Rank):] {
				s.castAll(length, stride)
			}
		}
		for _, p := range ports {
			if p.Rank == 0 && p.Type.IsInteger() && s.byVar[p.Var] == nil && (p.Value != nil || whole && !p.Sealed && p.Source != loops.ResultName) {
				s.cast(s.unknown(p.Var), window)
			}
		}
		s.findPreferred()
		return nil
	})
	if err != nil {
		return nil, diag.At(models[0].Source.Pos, "no sizes can be chosen for the loops: %v", err)
	}
	slices.SortStableFunc(s.unknowns, func(a, b *unknown) int {
		order := []role{window, offset, size, stride, capacity}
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
		for d, length := range array.Var.Extents {
			s.defineExtent(length, port, d+1)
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
	for _, safe := range m.Safe {
		s.assumed = s.assumed.Intersect(safe.Substitute(renamed))
	}
	for _, margin := range m.Margins {
		s.margins = append(s.margins, model.Offset{Domain: margin.Domain.Substitute(renamed), Subscripts: rename(margin.Subscripts), Extents: rename(margin.Extents)})
	}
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
func (s *shape) defineExtent(v *loops.Var, port *loops.Port, dimension int) {
	switch {
	case port != nil && dimension < len(port.Lengths) && port.Lengths[dimension] != nil:
		s.define(v, scaledLength(port, dimension))
	case v.Hint > 0:
		s.define(v, loops.Int(loops.Index, v.Hint))
	}
}

// scaledLength returns that of a dimension in numbers, of which a struct has several.
func scaledLength(port *loops.Port, dimension int) *loops.Expr {
	length := port.Lengths[dimension]
	if length == nil || port.Record == 0 || dimension < port.Rank-1 {
		return length
	}
	return loops.Apply(loops.Mul, length, loops.Int(loops.Index, fieldsOf(port)))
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
			u.label = port.Label
		}
		s.mention(u.value)
		s.assumeDefined(u.value)
	case u.element != nil:
		u.label = v.Source
		s.mention(u.element.Args...)
	}
	x, values := presburger.Var(u.name), spanOf(v.Type, modelledBits)
	if port != nil && port.Boolean {
		values.high = 1
	}
	s.assumed = s.assumed.And(presburger.GE(x, presburger.Const(values.low)), presburger.LE(x, presburger.Const(values.high)))
	return u
}

// assumeDefined keeps the program from dividing by 0 when it computes a size.
func (s *shape) assumeDefined(value *loops.Expr) {
	if value == nil {
		return
	}
	value.Walk(func(e *loops.Expr) bool {
		if e.Op != loops.Div && e.Op != loops.Rem {
			return true
		}
		if divisor, ok := s.linear(e.Args[1], nil); ok && !divisor.IsConstant() {
			s.assumed = s.assumed.And(presburger.GE(divisor, presburger.Const(1)))
		}
		return true
	})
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
		isGiven := p.Value != nil && p.Value.Op == loops.Const && p.Value.Int == given[p.Label]
		if p.Rank == 0 && p.Type.IsInteger() && p.Source != loops.ResultName && (!p.Sealed || isGiven || !s.whole) {
			names = append(names, p.Label)
		}
	}
	for _, u := range s.unknowns {
		if u.element != nil {
			names = append(names, u.label)
		}
	}
	return names
}
