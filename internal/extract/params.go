package extract

import (
	"slices"
	"strings"

	"polyloop/internal/index"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// parameters holds every parameter that was considered. Only those that the finished
// model mentions are listed in it.
type parameters struct {
	params       []*parameter
	names        map[*loops.Var]string // of the scalars that may become parameters
	reserved     map[string]bool       // for parameters
	counterNames map[string]bool

	factors   []presburger.Expr // the invariants that the source multiplies by
	multiples []presburger.Expr // the strides that are assumed to be multiples of others
	switches  []string          // the parameters that the source compares with no counter
}

type parameter struct {
	*model.Param
	source  *loops.Var        // nil if the parameter is derived from others
	product []presburger.Expr // the factors, if it is derived by multiplying

	// isNatural is set if the parameter is assumed not to be negative: a Uint64, or a declared extent.
	isNatural bool
}

func newParameters(u usage) parameters {
	ps := parameters{names: map[*loops.Var]string{}, reserved: map[string]bool{}, counterNames: map[string]bool{}}
	for _, v := range u.vars {
		if v.Rank == 0 && v.Type.IsInteger() && !u.written[v] {
			ps.names[v] = ps.reserve(v.Name)
		} else if u.strays[v] {
			ps.names[v] = ps.reserve(v.Name + "_first")
		}
	}
	return ps
}

func (ps *parameters) reserve(base string) string {
	name := uniqueName(base, func(name string) bool { return ps.reserved[name] || ps.counterNames[name] })
	ps.reserved[name] = true
	return name
}

func (ps *parameters) nameCounter(base string, sc scope) string {
	name := uniqueName(base, func(name string) bool { return ps.reserved[name] || sc.depthOfName(name) >= 0 })
	ps.counterNames[name] = true
	return name
}

func (ps *parameters) isInvariant(e presburger.Expr) bool {
	return !slices.ContainsFunc(e.Vars(), func(name string) bool { return !ps.reserved[name] })
}

func (ps *parameters) noteSwitches(difference presburger.Expr) {
	if ps.isInvariant(difference) {
		ps.switches = append(ps.switches, difference.Vars()...)
	}
}

func (ps *parameters) scope() index.Scope {
	names := index.Scope{}
	for _, p := range ps.params {
		names[p.Name] = p.Var
	}
	return names
}

func (ps *parameters) parameterFor(v *loops.Var) *parameter {
	if i := slices.IndexFunc(ps.params, func(p *parameter) bool { return p.source == v }); i >= 0 {
		return ps.params[i]
	}
	return nil
}

// read returns the parameter for the value that a scalar has before the region.
func (x *extractor) read(v *loops.Var) presburger.Expr {
	p := x.parameterFor(v)
	if p == nil {
		own := &loops.Var{Name: x.names[v], Type: loops.Index, Pos: v.Pos, Source: v.Source, Hint: v.Hint}
		p = &parameter{Param: &model.Param{Name: x.names[v], Var: own}, source: v, isNatural: v.Type == loops.Uint64}
		if v.Shared {
			own.Source, p.Value = "", loops.Ref(v).As(loops.Index)
		}
		x.params = append(x.params, p)
	}
	if v.Shared {
		x.shared = append(x.shared, p)
	}
	return presburger.Var(p.Name)
}

// derive returns the parameter that a kernel computes from others as value.
func (ps *parameters) derive(base string, value *loops.Expr) *parameter {
	if i := slices.IndexFunc(ps.params, func(p *parameter) bool { return p.Value != nil && p.Value.Same(value) }); i >= 0 {
		return ps.params[i]
	}
	name := ps.reserve(base)
	p := &parameter{Param: &model.Param{Name: name, Var: &loops.Var{Name: name, Type: loops.Index}, Value: value}}
	ps.params = append(ps.params, p)
	return p
}

// productOf returns the parameter that is the product of invariant factors. It is computed
// modulo 2^64, which cannot overflow, and is all that an index needs (see piece).
func (ps *parameters) productOf(factors []presburger.Expr) presburger.Expr {
	var names []string
	var values []*loops.Expr
	known, hint := ps.hints(), int64(1)
	for _, factor := range factors {
		names = append(names, factor.Vars()...)
		values = append(values, ps.scope().Expr(factor).As(loops.Uint64))
		if value := factor.Eval(known); known.cover(factor) && value > 0 && hint <= maxParameterLimit/value {
			hint *= value
		} else {
			hint = 0
		}
	}
	p := ps.derive(strings.Join(names, "_"), loops.Fold(loops.Mul, values...).As(loops.Index))
	p.product, p.Var.Hint = factors, hint
	return presburger.Var(p.Name)
}

// multipliedOut returns e with the factors of its products in place of their parameters.
func (ps *parameters) multipliedOut(e presburger.Expr) polynomial {
	result := linear(e)
	for _, p := range ps.params {
		if p.product != nil {
			result = result.replacing(polynomial{{1, p.product}}, presburger.Var(p.Name))
		}
	}
	return result
}

// withProducts returns p as an affine expression, if parameters for its products of
// invariants are enough to make it one.
func (ps *parameters) withProducts(p polynomial) (presburger.Expr, bool) {
	if slices.ContainsFunc(p, ps.hasVariableStride) {
		return presburger.Expr{}, false
	}
	p = slices.Clone(p)
	for i, m := range p {
		if len(m.atoms) > 1 {
			p[i].atoms = []presburger.Expr{ps.productOf(m.atoms)}
		}
	}
	return p.affine()
}

// hasVariableStride reports whether m multiplies a counter by more than a constant.
func (ps *parameters) hasVariableStride(m monomial) bool {
	return len(m.atoms) > 1 && len(ps.varying(m)) > 0
}

// varying returns the atoms of m that depend on counters.
func (ps *parameters) varying(m monomial) []presburger.Expr {
	return slices.DeleteFunc(slices.Clone(m.atoms), ps.isInvariant)
}
