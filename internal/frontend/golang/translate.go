package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A translator reads one region. It refuses by a panic, which region recovers.
type translator struct {
	*function
	start, end token.Pos
	region     *loops.Region

	inputs map[string]*loops.Var    // by their Source
	flags  []*loops.Var             // the inputs that are bools
	rows   map[string][]*loops.Expr // those that are chosen from each slice of slices; nil for any
	facts

	swapped   []outside // the slices that the region assigns
	reachable []string  // the slices in use that a pointer may reach

	out    []loops.Stmt // the statement list in hand
	depth  int          // of that list
	locals map[types.Object]local
	steps  int // taken so far
	// nonzero holds the scalars that the ifs around the statement in hand have found not to be 0.
	nonzero []*loops.Var

	callers   []*ast.FuncDecl          // the functions that are being inlined
	suspended []map[types.Object]local // the locals of what called each
	typeArgs  map[*types.TypeParam]types.Type
}

// The facts about a region come from a first pass over it. They are by Source, and nil in that pass.
type facts struct {
	written map[string]bool
	fixed   map[string]bool // the slices of slices that the region takes only invariant rows of
}

func (t *translator) learn() facts {
	t.written = sourcesWrittenBy(t.region.Body)
	learnt := facts{t.written, map[string]bool{}}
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

// region translates a run of statements twice, the first time to learn the facts.
func (f *function) region(list []ast.Stmt, at diag.Pos) (region *loops.Region) {
	start, end := list[0].Pos(), list[len(list)-1].End()
	blank := func() *loops.Region {
		return &loops.Region{Pos: at, Func: f.label, Start: f.offset(start), End: f.offset(end), FuncStart: f.offset(f.decl.Pos()), Wraps: true}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			region = blank()
			region.Refusal = r.Diagnostic
		default:
			panic(r)
		}
	}()
	if f.unsettled != nil {
		panic(refusal{f.unsettled})
	}
	var known facts
	var t *translator
	for range 2 {
		region = blank()
		t = &translator{function: f, start: start, end: end, region: region, facts: known, rows: map[string][]*loops.Expr{},
			inputs: map[string]*loops.Var{}, locals: map[types.Object]local{}}
		t.checkBuiltins(list[0])
		t.assume(list[0], f.instance)
		region.Body = t.nested(func() { t.statements(list, token.ILLEGAL) })
		known = t.learn()
		t.passFlags()
	}
	t.unswap(list[0])
	return region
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
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Assign:
			written[s.Target.Var] = true
		case *loops.For:
			written[s.Counter] = true
		case *loops.Rebind:
			for _, v := range s.Targets {
				written[v] = true
			}
		}
	})
	return written
}

// passFlags makes bytes of the bools that are passed by value.
func (t *translator) passFlags() {
	for _, v := range t.flags {
		if t.written[v.Source] || v.Shared {
			v.LiveOut = true
		} else {
			v.Source = t.prefix + "Bit(" + v.Source + ")"
		}
	}
}

// input returns the variable with the Source of v, which is v if there is none yet.
func (t *translator) input(v loops.Var) *loops.Var {
	if t.inputs[v.Source] == nil {
		if v.Name == "" {
			v.Name = asciiName(v.Source)
		}
		t.inputs[v.Source] = &v
	}
	return t.inputs[v.Source]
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
	if required := t.nested(translate); len(required) > 0 {
		t.emit(&loops.If{Cond: cond, Then: required, Pos: cond.Pos})
	}
}

// require emits a loops.Require, unless its operands are constants that meet it.
func (t *translator) require(at ast.Node, danger string, ascending ...*loops.Expr) {
	least := int64(0)
	if slices.ContainsFunc(ascending, func(e *loops.Expr) bool {
		met := e.Op == loops.Const && e.Int >= least
		least = e.Int
		return !met
	}) {
		why := diag.At(t.pos(at.Pos()), "%s, and no test before the loops can rule out that panic", danger)
		t.emit(&loops.Require{Ascending: ascending, Why: why})
	}
}

// spend counts a step, and the size of the expressions that it made.
func (t *translator) spend(at ast.Node, made ...*loops.Expr) {
	nodes := 0
	for _, e := range made {
		e.Walk(func(*loops.Expr) bool { nodes++; return nodes <= maxNodes })
	}
	if t.steps++; t.steps > maxSteps || nodes > maxNodes {
		panic(t.refuse(at, "split it up with variables", "the expression is too large"))
	}
}
