package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A translator reads one region. It refuses by a panic, which attempt recovers.
type translator struct {
	*function
	start, end token.Pos
	region     *loops.Region

	inputs   map[string]input         // by their Source
	rows     map[string][]*loops.Expr // those that are chosen from each slice of slices; nil for any
	measured map[string]bool          // the slices of slices with a row whose length serves as a value
	facts

	swapped   []outside // the slices that the region assigns
	reachable []string  // the slices in use that a pointer may reach

	out    []loops.Stmt // the statement list in hand
	depth  int          // of that list
	locals map[types.Object]local
	steps  int // taken so far
	// inCondition is set where only requirements may be emitted, as the expression may be skipped or repeated.
	inCondition bool
	// nonzero holds the scalars that the ifs around the statement in hand have found not to be 0.
	nonzero []*loops.Var

	callers   []callee                 // the functions that are being inlined
	suspended []map[types.Object]local // the locals of what called each
	typeArgs  map[*types.TypeParam]types.Type
}

// The facts about a region come from a first pass over it. They are by Source, and nil in that pass.
type facts struct {
	written map[string]bool
	fixed   map[string]bool // the slices of slices that the region takes only invariant rows of
	even    map[string]bool // those whose rows must have one length
}

func (t *translator) learn() facts {
	t.written = sourcesWrittenBy(t.region.Body)
	learnt := facts{t.written, map[string]bool{}, t.measured}
	for source, rows := range t.rows {
		learnt.fixed[source] = !slices.ContainsFunc(rows, func(row *loops.Expr) bool { return row == nil || t.spell(row) == "" })
	}
	return learnt
}

// A local is a variable that the region or an inlined function declares.
type local struct {
	place
	depth int
}

// Limits that keep inlining from taking exponential time.
const (
	maxSteps = 200_000
	maxNodes = 5_000 // of one expression
)

// A refusal is the value of the panic that ends a translation.
type refusal struct{ *diag.Diagnostic }

func (t *translator) refuse(n ast.Node, hint, format string, args ...any) refusal {
	d := diag.At(t.pos(n.Pos()), format, args...)
	d.Hint = hint
	return refusal{d}
}

// region translates a run of statements.
func (f *function) region(list []ast.Stmt, at diag.Pos) *loops.Region {
	t := f.newTranslator(list, at, facts{})
	if why := attempt(func() { t = t.read(list) }); why != nil {
		refused := f.newTranslator(list, at, facts{}).region
		refused.Refusal = why
		return refused
	}
	return t.region
}

func (f *function) newTranslator(list []ast.Stmt, at diag.Pos, known facts) *translator {
	start, end := list[0].Pos(), list[len(list)-1].End()
	return &translator{function: f, start: start, end: end, facts: known,
		region: &loops.Region{Pos: at, Func: f.label, Start: f.offset(start), End: f.offset(end), FuncStart: f.offset(f.decl.Pos()),
			Wraps: true, Repeated: true}, // a twin is there to be called again
		inputs: map[string]input{}, rows: map[string][]*loops.Expr{}, measured: map[string]bool{}, locals: map[types.Object]local{}}
}

// read goes over the statements twice, the first time to learn the facts. It returns the second translator.
func (t *translator) read(list []ast.Stmt) *translator {
	if t.unsettled != nil {
		panic(refusal{t.unsettled})
	}
	t.checkBuiltins(list[0])
	t.pass(list)
	t = t.newTranslator(list, t.region.Pos, t.learn())
	t.pass(list)
	t.unswap(list[0])
	return t
}

func (t *translator) pass(list []ast.Stmt) {
	t.assume(list[0], t.instance)
	t.region.Body = t.nested(func() { t.statements(list, token.ILLEGAL) })
}

// attempt returns the reason if translate refuses.
func attempt(translate func()) (why *diag.Diagnostic) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			why = r.Diagnostic
		default:
			panic(r)
		}
	}()
	translate()
	return nil
}

// checkBuiltins makes sure that the call of a kernel can be spelled where the region stands.
func (t *translator) checkBuiltins(at ast.Node) {
	names := []string{"len", "nil", "uint64"}
	for typ := loops.Int8; typ <= loops.Float64; typ++ {
		names = append(names, typ.String())
	}
	for _, name := range names {
		if found := t.visible(name); found != types.Universe.Lookup(name) {
			panic(t.refuse(at, "rename it", "the built-in %s is hidden by the declaration at %v", name, t.pos(found.Pos())))
		}
	}
}

// visible returns what a name means where the region stands.
func (t *translator) visible(name string) types.Object {
	_, object := t.pkg.Scope().Innermost(t.start).LookupParent(name, t.start)
	return object
}

func sourcesWrittenBy(body []loops.Stmt) map[string]bool {
	written := map[string]bool{}
	for v := range variablesWrittenBy(body) {
		written[v.Source] = v.Source != ""
	}
	return written
}

func variablesWrittenBy(body []loops.Stmt) map[*loops.Var]bool {
	written := map[*loops.Var]bool{}
	loops.WalkStores(body, func(v *loops.Var, _ diag.Pos) { written[v] = true })
	loops.Walk(body, func(s loops.Stmt) {
		if swap, ok := s.(*loops.Rebind); ok {
			for _, v := range swap.Targets {
				written[v] = true
			}
		}
	})
	return written
}

func addOnce(list *[]string, text string) {
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// isInvariant reports whether e has one value all through the region.
func (t *translator) isInvariant(e *loops.Expr) bool {
	return !mentions(e, func(v *loops.Var) bool { return v.Source == "" || v.Rank > 0 || t.written[v.Source] })
}

func mentions(e *loops.Expr, match func(*loops.Var) bool) bool {
	return e.Var != nil && match(e.Var) || slices.ContainsFunc(e.Args, func(arg *loops.Expr) bool { return mentions(arg, match) })
}

func (t *translator) emit(s loops.Stmt) { t.out = append(t.out, s) }

// nested returns the statements that translate emits.
func (t *translator) nested(translate func()) []loops.Stmt {
	outer := t.out
	t.out, t.depth = nil, t.depth+1
	translate()
	inner := t.out
	t.out, t.depth = outer, t.depth-1
	return inner
}

// when translates a part of an expression that is evaluated only if cond holds.
func (t *translator) when(cond *loops.Expr, translate func()) {
	if required := t.requirementsOf(translate); len(required) > 0 {
		t.emit(&loops.If{Cond: cond, Then: required, Pos: cond.Pos})
	}
}

// requirementsOf is nested for a part of a condition.
func (t *translator) requirementsOf(translate func()) []loops.Stmt {
	defer func(outer bool) { t.inCondition = outer }(t.inCondition)
	t.inCondition = true
	return t.nested(translate)
}

// require emits a loops.Require and returns it, unless its operands are constants that meet it.
func (t *translator) require(at ast.Node, danger string, ascending ...*loops.Expr) *loops.Require {
	least := int64(0)
	if !slices.ContainsFunc(ascending, func(e *loops.Expr) bool {
		met := e.Op == loops.Const && e.Int >= least
		least = e.Int
		return !met
	}) {
		return nil
	}
	r := &loops.Require{Ascending: ascending, Why: diag.At(t.pos(at.Pos()), "%s, and no test before the loops can rule out that panic", danger)}
	t.emit(r)
	return r
}

// spend counts a step, and the size of the expressions that it made.
func (t *translator) spend(at ast.Node, made ...*loops.Expr) {
	if t.steps++; t.steps > maxSteps || slices.ContainsFunc(made, func(e *loops.Expr) bool { return e.Exceeds(maxNodes) }) {
		panic(t.refuse(at, "split it up with variables", "the expression is too large"))
	}
}
