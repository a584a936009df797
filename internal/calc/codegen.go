package calc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/codegen"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// Bounds on what codegen takes.
const (
	maxStatements = 64
	maxDimensions = 24
)

// A statement is a leaf under construction. Its domain is over the dimensions of the schedule
// and then its own coordinates; dimension d has the name dim(d) until it becomes a loop or is solved for.
type statement struct {
	*schedule.Leaf
	names []string // for the loop of each dimension
}

func dim(d int) string { return fmt.Sprint("#d", d) }

// scanSet returns the loops that visit each tuple of a set in lexicographic order.
func scanSet(set presburger.UnionSet) (text, error) {
	var maps []presburger.Map
	for _, s := range set.Sets() {
		tuple, _ := s.Tuple()
		maps = append(maps, presburger.NewMap(tuple, presburger.Tuple{}, s.Formula()))
	}
	return scanSchedule(presburger.NewUnionMap(maps...))
}

// scanSchedule returns the loops that visit the domain of a map in the lexicographic order of its images.
func scanSchedule(order presburger.UnionMap) (text, error) {
	maps := order.Maps()
	var b builder
	for _, m := range maps {
		from, to := m.Tuples()
		b.shared, b.params = max(b.shared, len(to.Dims)), append(b.params, m.Params()...)
		if len(maps) > maxStatements || len(from.Dims)+len(to.Dims) > maxDimensions {
			return "", fmt.Errorf("codegen takes up to %d statements and %d dimensions", maxStatements, maxDimensions)
		}
	}
	var statements []statement
	for _, m := range maps {
		statements = append(statements, b.statement(m))
	}
	b.nest(statements, 0)
	code, err := codegen.Scan(schedule.Nest{Leaves: b.leaves})
	return text(strings.TrimSuffix(formatCode(code, ""), "\n")), err
}

// A builder turns a schedule into a tree, one dimension at a time.
type builder struct {
	shared int // the dimensions of the schedule; a shorter image is padded with zeros
	params []string
	leaves []*schedule.Leaf
}

func (b *builder) statement(m presburger.Map) statement {
	from, to := m.Tuples()
	s := statement{Leaf: &schedule.Leaf{Statement: &model.Statement{Name: cmp.Or(from.Name, "S")}}, names: append(make([]string, b.shared), from.Dims...)}
	renamed := map[string]presburger.Expr{}
	for d, name := range to.Dims {
		renamed[name] = presburger.Var(dim(d))
	}
	for i, name := range from.Dims {
		renamed[name] = presburger.Var(dim(b.shared + i))
		s.Write.Subscripts = append(s.Write.Subscripts, renamed[name])
	}
	s.Domain = m.Formula().Substitute(renamed).Unfold()
	for d := len(to.Dims); d < b.shared; d++ {
		s.Domain = s.Domain.And(presburger.EQ(presburger.Var(dim(d)), presburger.Expr{}))
	}
	return s
}

// nest orders statements that share all loops so far, from dimension d on.
func (b *builder) nest(statements []statement, d int) {
	if len(statements) == 1 && d == len(statements[0].names) {
		b.leaves = append(b.leaves, statements[0].Leaf)
		return
	}
	for _, group := range b.sequence(statements, d) {
		if d == len(group[0].names) {
			b.nest(group, d)
			continue
		}
		if value, fixed := commonValue(group, d); fixed {
			substitute(group, map[string]presburger.Expr{dim(d): value})
		} else {
			b.enclose(group, d)
		}
		b.nest(group, d+1)
	}
}

// sequence divides statements into groups that can run one after the other, because all values
// of dimension d in one come before all in the next.
func (b *builder) sequence(statements []statement, d int) [][]statement {
	return schedule.Components(statements, func(from, to int) bool { return d < b.shared && statements[to].mayFollow(statements[from], d) })
}

// mayFollow reports whether some instance of s is no earlier in dimension d than one of t in the same outer iteration.
func (s statement) mayFollow(t statement, d int) bool {
	primes := map[string]presburger.Expr{}
	for inner := d; inner < len(t.names); inner++ {
		primes[dim(inner)] = presburger.Var(dim(inner) + "'")
	}
	return s.Domain.Intersect(t.Domain.Substitute(primes)).Meets(presburger.GE(presburger.Var(dim(d)), primes[dim(d)]))
}

// commonValue returns dimension d as an expression in the outer ones, if one fits all the statements.
func commonValue(group []statement, d int) (presburger.Expr, bool) {
	var inner []string
	for e := d + 1; e < len(group[0].names); e++ {
		inner = append(inner, dim(e))
	}
	for _, constraints := range group[0].Domain.Eliminate(inner...).LexMinOver(dim(d)).Disjuncts() {
		for _, c := range constraints {
			sign := c.Expr.Coefficient(dim(d))
			if c.Equality && sign*sign == 1 && !slices.ContainsFunc(group, func(s statement) bool { return !s.Domain.Implies(c) }) {
				return presburger.Var(dim(d)).Sub(c.Expr.Scale(sign)), true
			}
		}
	}
	return presburger.Expr{}, false
}

func substitute(group []statement, values map[string]presburger.Expr) {
	for _, s := range group {
		s.Domain = s.Domain.Substitute(values)
		s.Write.Subscripts = schedule.Row(s.Write.Subscripts).Map(func(e presburger.Expr) presburger.Expr { return e.Substitute(values) })
	}
}

// enclose puts a loop over dimension d around the statements.
func (b *builder) enclose(group []statement, d int) {
	first := group[0]
	name := cmp.Or(strings.ReplaceAll(first.names[d], "'", ""), fmt.Sprint("c", len(first.Path)))
	loop := &schedule.Loop{Name: schedule.Unused(name, func(name string) bool { return slices.Contains(b.params, name) || first.Depth(name) >= 0 })}
	for _, s := range group {
		s.Loops = append(s.Loops, &model.Loop{Counter: dim(d)})
		s.Path = append(s.Path, schedule.Level{Loop: loop, At: presburger.Var(dim(d))})
	}
}
