package extract

import (
	"errors"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// maxChosenPieces bounds the statements that the affine ternaries of one assignment make.
const maxChosenPieces = 8

// A statement is one of the model whose accesses await the shapes of their arrays.
type statement struct {
	*model.Statement
	scope scope
	write reference
	reads []reference
}

// A reference is an access as the source spells it.
type reference struct {
	array       *loops.Var
	subscripts  []polynomial
	spellings   []*loops.Expr // of the subscripts
	conditional bool
	pos         diag.Pos
}

func (r reference) sameCell(s reference) bool {
	return r.array == s.array && slices.EqualFunc(r.subscripts, s.subscripts, polynomial.equal)
}

// A splitError asks for an assignment to be modelled on each part of its domain by itself.
type splitError struct{ parts []presburger.Set }

func (*splitError) Error() string { return "the statement has several cases" }

// assign adds the statements for an assignment: one for each part of the domain on which
// its subscripts are single polynomials and its affine ternaries are decided.
func (x *extractor) assign(a *loops.Assign, sc scope) error {
	if v := a.Target.Var; sc.guard != nil && v.Rank == 0 && !v.Shared {
		a = &loops.Assign{Target: a.Target, Value: loops.Apply(loops.Select, sc.guard, a.Value, a.Target), Pos: a.Pos}
		sc.guard = nil
	}
	sc.speculative = false // until the translator has passed the guard
	for parts, count := []presburger.Set{sc.domain}, 1; len(parts) > 0; {
		before := x.findings
		t := translator{extractor: x, maySplit: count < maxChosenPieces}
		err := t.assignment(a, sc.within(parts[0]))
		parts = parts[1:]
		if split, ok := errors.AsType[*splitError](err); ok {
			x.findings = before
			parts, count = slices.Concat(split.parts, parts), count+len(split.parts)-1
			err = x.checkPieces(count, a.Target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A translator turns one assignment into one statement.
type translator struct {
	*extractor
	reads    []reference
	maySplit bool // for a ternary; a piecewise subscript leaves no choice
}

func (t *translator) assignment(a *loops.Assign, sc scope) error {
	s := &statement{Statement: &model.Statement{Domain: sc.domain, Pos: a.Pos}, scope: sc}
	var err error
	if sc.guard != nil {
		if s.Guard, err = t.test(sc.guard, sc); err != nil {
			return err
		}
		if s.Guard.Op != loops.Const {
			sc.speculative = true
		} else if s.Guard.Int == 0 {
			return nil
		} else {
			s.Guard = nil
		}
	}
	if s.write, err = t.reference(a.Target, sc); err != nil {
		return err
	}
	if s.Value, err = t.value(a.Value, sc); err != nil {
		return err
	}
	if s.Guard != nil || slices.ContainsFunc(t.reads, s.write.sameCell) {
		s.write.conditional = t.reads[t.addRead(s.write)].conditional
	}
	s.reads = t.reads
	return t.addStatement(s)
}

func (x *extractor) addStatement(s *statement) error {
	if len(x.statements) == MaxStatements {
		return tooManyStatements(s.Pos)
	}
	for _, l := range s.scope.nest {
		s.Loops = append(s.Loops, l.Loop)
	}
	x.statements = append(x.statements, s)
	return nil
}

// addRead returns the number of a read, which is conditional if all its occurrences are.
func (t *translator) addRead(r reference) int {
	i := slices.IndexFunc(t.reads, r.sameCell)
	if i < 0 {
		t.reads = append(t.reads, r)
		return len(t.reads) - 1
	}
	t.reads[i].conditional = t.reads[i].conditional && r.conditional
	return i
}

func (t *translator) reference(e *loops.Expr, sc scope) (reference, error) {
	exists := e.Var.Rank == 0 && !e.Var.Shared || slices.ContainsFunc(sc.touched, e.Same)
	r := reference{array: e.Var, spellings: e.Args, conditional: sc.speculative && !exists, pos: t.position(e)}
	for _, subscript := range e.Args {
		value, err := t.polynomial(subscript, true, sc)
		if err != nil {
			return r, err
		}
		r.subscripts = append(r.subscripts, value)
	}
	return r, nil
}

// polynomial returns the value of an index, or asks for a split if it has several.
func (t *translator) polynomial(e *loops.Expr, exact bool, sc scope) (polynomial, error) {
	pieces, err := t.operand(e, exact, sc)
	if err != nil {
		return nil, err
	}
	var values []polynomial
	var parts []presburger.Set
	for _, p := range pieces {
		if i := slices.IndexFunc(values, p.value.equal); i >= 0 {
			parts[i] = parts[i].Union(p.where)
		} else {
			values, parts = append(values, p.value), append(parts, p.where)
		}
	}
	if len(values) == 1 {
		return values[0], nil
	}
	return nil, splitInto(parts...)
}

func splitInto(parts ...presburger.Set) *splitError {
	split := &splitError{}
	for _, part := range parts {
		if !part.IsEmpty() {
			split.parts = append(split.parts, tidy(part))
		}
	}
	return split
}

func (t *translator) value(e *loops.Expr, sc scope) (*loops.Expr, error) {
	if e.Op == loops.Load {
		return t.loadedValue(e, sc)
	}
	if isLazy(e.Op) {
		return t.lazyValue(e, sc)
	}
	args, err := t.values(e.Args, sc)
	return e.With(args...), err
}

func (t *translator) values(sources []*loops.Expr, sc scope) ([]*loops.Expr, error) {
	var values []*loops.Expr
	for _, source := range sources {
		value, err := t.value(source, sc)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (t *translator) loadedValue(e *loops.Expr, sc scope) (*loops.Expr, error) {
	switch v := e.Var; {
	case t.usage.counters[v]:
		value, err := t.polynomial(e, false, sc)
		if err != nil {
			return nil, err
		}
		return t.polynomialValue(value, sc).As(e.Type), nil
	case v.Rank > 0 || t.usage.written[v]:
		r, err := t.reference(e, sc)
		return &loops.Expr{Op: loops.Operand, Type: e.Type, Int: int64(t.addRead(r)), Pos: e.Pos}, err
	}
	return e, nil
}

// polynomialValue returns p as part of a statement's value.
func (x *extractor) polynomialValue(p polynomial, sc scope) *loops.Expr {
	if e, ok := p.affine(); ok {
		return x.indexValue(e, sc)
	}
	var terms []*loops.Expr
	for _, m := range p {
		factors := []*loops.Expr{x.indexValue(m.atoms[0].Scale(m.coefficient), sc)}
		for _, atom := range m.atoms[1:] {
			factors = append(factors, x.indexValue(atom, sc))
		}
		terms = append(terms, loops.Fold(loops.Mul, factors...))
	}
	return loops.Fold(loops.Add, terms...)
}

// indexValue returns e as part of a statement's value.
func (x *extractor) indexValue(e presburger.Expr, sc scope) *loops.Expr {
	names := x.scope()
	counters := map[*loops.Var]*loops.Expr{}
	for depth, l := range sc.nest {
		names[l.Counter] = &loops.Var{Type: loops.Index}
		counters[names[l.Counter]] = &loops.Expr{Op: loops.Counter, Type: loops.Index, Int: int64(depth)}
	}
	return names.Expr(e).Rewrite(func(e *loops.Expr) *loops.Expr { return counters[e.Var] })
}

// lazyValue translates a ternary, && or ||, of which only one side remains if the domain
// decides the condition.
func (t *translator) lazyValue(e *loops.Expr, sc scope) (*loops.Expr, error) {
	translate := t.value
	if slices.ContainsFunc(e.Args[1:], readsArray) {
		translate = t.test
	}
	cond, err := translate(e.Args[0], sc)
	switch {
	case err != nil:
		return nil, err
	case cond.Op != loops.Const:
		sc.speculative = true
		sides, err := t.values(e.Args[1:], sc)
		return e.With(append([]*loops.Expr{cond}, sides...)...), err
	case e.Op == loops.Select && cond.Int == 0:
		return t.value(e.Args[2], sc)
	case e.Op == loops.And && cond.Int == 0, e.Op == loops.Or && cond.Int != 0:
		return cond, nil
	}
	return t.value(e.Args[1], sc)
}

func readsArray(e *loops.Expr) bool {
	return contains(e, func(e *loops.Expr) bool { return e.Op == loops.Load && e.Var.Rank > 0 })
}

// test translates a condition that protects an access. It returns a constant if the
// domain decides the condition, and asks for a split if a part of the domain does.
func (t *translator) test(cond *loops.Expr, sc scope) (*loops.Expr, error) {
	before := t.findings
	o := t.condition(cond, sc)
	switch {
	case o.holds.IsEmpty():
		return loops.Int(loops.Bool, 0), nil
	case o.fails.IsEmpty():
		return loops.Int(loops.Bool, 1), nil
	case t.maySplit:
		if split := splitInto(o.holds.Subtract(o.fails), o.holds.Intersect(o.fails), o.fails.Subtract(o.holds)); len(split.parts) > 1 {
			return nil, split
		}
	}
	t.findings = before
	return t.value(cond, sc)
}
