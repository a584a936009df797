package explanation

import (
	"cmp"
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

func (x *explainer) array(a *model.Array) Array {
	array := Array{Name: a.Name, Type: a.Var.Type.String(), Rank: a.Rank, Extents: []string{}, Flat: a.Rank > a.Var.Rank, ElementBytes: a.Var.Type.Size()}
	if a.Var.Rows == nil {
		array.Extents = mapped(a.Extents, func(e presburger.Expr) string { return e.Substitute(x.declared).String() })
	}
	return array
}

func (x *explainer) statement(s *model.Statement) Statement {
	domain := withStarts(s.Domain.Simplify(), s.Counters())
	described := Statement{Name: s.Name, Pos: Pos(s.Pos), Counters: s.Counters(), Text: assignment(s),
		Domain:   presburger.NewSet(tuple(s), domain).String(),
		Matrices: mapped(domain.Disjuncts(), func(cs []presburger.Constraint) Matrix { return matrix(s.Counters(), cs) })}
	steps := mapped(s.Loops, func(loop *model.Loop) int64 { return stepOf(s, loop) })
	for i, a := range s.Accesses() {
		access := Access{Array: a.Array.Name, Text: spelled(a), Write: i == 0, Conditional: a.Conditional,
			Map: function(tuple(s), a.Array.Name, a.Subscripts), Strides: []Stride{}}
		for depth, loop := range s.Loops {
			access.Strides = append(access.Strides, x.stride(a, loop.Counter, steps[depth]))
		}
		described.Accesses = append(described.Accesses, access)
	}
	return described
}

// withStarts gives back to each loop the constant lower bound that an inner loop made
// redundant, as 0 <= j <= i does to 1 <= i. Readers look for it.
func withStarts(domain presburger.Set, counters []string) presburger.Set {
	for depth, name := range counters {
		stated := slices.ContainsFunc(slices.Concat(domain.Disjuncts()...), func(c presburger.Constraint) bool {
			return c.Expr.IsAffine() && !c.Expr.Uses(counters[depth+1:]...) && (c.Expr.Coefficient(name) > 0 || c.Equality && c.Expr.Uses(name))
		})
		if first, bounded := domain.Min(presburger.Var(name)); bounded && !stated {
			domain = domain.And(presburger.GE(presburger.Var(name), presburger.Const(first)))
		}
	}
	return domain
}

func tuple(s *model.Statement) presburger.Tuple {
	return presburger.Tuple{Name: s.Name, Dims: s.Counters()}
}

// assignment returns a statement without its name and domain.
func assignment(s *model.Statement) string {
	anywhere := *s
	anywhere.Domain = presburger.Where()
	_, text, _ := strings.Cut(anywhere.String(), ": ")
	return text
}

func spelled(a model.Access) string {
	a.Conditional = false
	return a.String()
}

// function writes a map in isl's notation, as in { S0[i, j] -> A[j, i + 1] }.
func function(from presburger.Tuple, to string, values []presburger.Expr) string {
	text := "{ " + from.Name + "[" + strings.Join(from.Dims, ", ") + "] -> " + to + "[" + strings.Join(mapped(values, presburger.Expr.String), ", ") + "] }"
	if params := namesIn(values, from.Dims); len(params) > 0 {
		return "[" + strings.Join(params, ", ") + "] -> " + text
	}
	return text
}

// namesIn returns the sorted names that occur in the expressions, but for some.
func namesIn(exprs []presburger.Expr, except []string) []string {
	var names []string
	for _, e := range exprs {
		names = including(names, e.Vars()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(except, name) })
}

// matrix writes a conjunction as affine inequalities. Each floor division becomes a column,
// bounded as its definition demands, and an equality becomes two rows. For an odd i,
//
//	(i + 1) mod 2 = 0     gives     i - 2q + 1 >= 0,  -i + 2q - 1 >= 0     with q = floor((i + 1)/2)
func matrix(counters []string, constraints []presburger.Constraint) Matrix {
	exprs := mapped(constraints, func(c presburger.Constraint) presburger.Expr { return c.Expr })
	params := namesIn(exprs, counters)
	s := system{taken: slices.Concat(counters, params)}
	for _, c := range constraints {
		e := s.affine(c.Expr)
		if s.require(e); c.Equality {
			s.require(e.Neg())
		}
	}
	variables := slices.Concat(counters, mapped(s.divisions, func(d Division) string { return d.Name }))
	s.sort(variables)

	names := slices.Concat(variables, params)
	return Matrix{Columns: append(slices.Clone(names), "1"), Divisions: s.divisions,
		Rows:         mapped(s.rows, func(e presburger.Expr) []int64 { return append(mapped(names, e.Coefficient), e.Constant()) }),
		Inequalities: mapped(s.rows, func(e presburger.Expr) string { return inOrder(e, names) + " >= 0" })}
}

// A system is a list of affine expressions that are at least 0.
type system struct {
	rows      []presburger.Expr
	divisions []Division
	taken     []string
}

// require adds a row. Of two that differ only in their constant, the tighter one stays.
func (s *system) require(e presburger.Expr) {
	i := slices.IndexFunc(s.rows, func(row presburger.Expr) bool { return row.Sub(e).IsConstant() })
	if i < 0 {
		s.rows = append(s.rows, e)
	} else if e.Constant() < s.rows[i].Constant() {
		s.rows[i] = e
	}
}

func (s *system) affine(e presburger.Expr) presburger.Expr {
	for _, t := range e.Terms() {
		if t.Div != nil {
			e = e.Add(s.quotient(t).Sub(t.Atom()).Scale(t.Coefficient))
		}
	}
	return e
}

func (s *system) quotient(t presburger.Term) presburger.Expr {
	value := t.Atom().String()
	if i := slices.IndexFunc(s.divisions, func(d Division) bool { return d.Value == value }); i >= 0 {
		return presburger.Var(s.divisions[i].Name)
	}
	numerator := s.affine(t.Div.Numerator)
	name := schedule.Unused("q", func(name string) bool { return slices.Contains(s.taken, name) })
	s.taken, s.divisions = append(s.taken, name), append(s.divisions, Division{name, value})
	remainder := numerator.Sub(presburger.Var(name).Scale(t.Div.Denominator))
	s.require(remainder)
	s.require(remainder.Neg().Plus(t.Div.Denominator - 1))
	return presburger.Var(name)
}

// sort puts the rows in the order of the loops that they bound, lower bounds first.
func (s *system) sort(variables []string) {
	rank := func(e presburger.Expr) int {
		for i, name := range slices.Backward(variables) {
			if c := e.Coefficient(name); c != 0 {
				return 3*i - cmp.Compare(c, 0)
			}
		}
		return -2
	}
	slices.SortStableFunc(s.rows, func(a, b presburger.Expr) int { return cmp.Compare(rank(a), rank(b)) })
}

// inOrder writes an affine expression with its terms in the order of the columns.
func inOrder(e presburger.Expr, names []string) string {
	terms := append(mapped(names, func(name string) string { return presburger.Var(name).Scale(e.Coefficient(name)).String() }), itoa(e.Constant()))
	return sum(terms)
}
