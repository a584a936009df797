package c

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A translator turns the statements of one region into a loop tree.
type translator struct {
	*site
	expansion expansion
	captured  map[int]bool // the keys of expansion.constants that are translated
	pins      []string

	inputs  map[string]*loops.Var // by Source
	outside []outsider
	origins map[string]origin // by Source

	// What the variables that are declared in the region, or in a function that it calls, stand for.
	objects  map[*cc.Declarator]object
	pointees map[*cc.Declarator]object  // of pointers that lead to one object
	rows     map[*cc.Declarator]pointer // other pointers, and arrays
	tables   []loops.Stmt               // fill the constant arrays, before all else

	// walkers holds the pointers that the region changes, each with the variable that holds
	// its subscript, once it has been met.
	walkers map[*cc.Declarator]*walker
	swaps
	// steps collects the ++ and -- inside the expression in hand. It is nil where there may be none.
	steps *steps

	callee *callee // the function whose body is in hand, if any
	called map[*cc.FunctionDefinition]bool
	// copied counts the calls, and the branches that repeat what follows them.
	copied       int
	inlinedLoops int

	// byValue is set where later stages need a number rather than a constant macro's name.
	byValue bool
	// optional is set in code that may not run although the region does.
	optional     bool
	dereferences []dereference
	movable      []outsider // the pointers that are read from memory which another pointer may reach
	// finals are the assignments that only give a counter its value after a loop.
	finals  map[loops.Stmt]bool
	strides []*loops.For // that stand for loops with a variable step
	bulk    []*loops.For // that stand for memset and memcpy
}

// translate sets the Body of region, and all that goes with it.
func translate(s *site, region *loops.Region) {
	written := cpp.Code(slices.DeleteFunc(slices.Clone(s.Between(s.start, s.end)), func(it cpp.Item) bool { return !s.isActive(it.Offset) }))
	t := &translator{
		site:      s,
		expansion: newExpansion(cpp.NewExpander(s.macros, s.where).Expand(written)),
		captured:  map[int]bool{},
		inputs:    map[string]*loops.Var{},
		origins:   map[string]origin{},
		objects:   map[*cc.Declarator]object{},
		pointees:  map[*cc.Declarator]object{},
		called:    map[*cc.FunctionDefinition]bool{},
		rows:      map[*cc.Declarator]pointer{},
		walkers:   map[*cc.Declarator]*walker{},
		finals:    map[loops.Stmt]bool{},
	}
	t.pinConditionals()
	t.findSwaps()
	t.study(s.nodes...)
	body := t.block(s.nodes)
	t.checkStrides(body)
	t.checkBulk(body)
	t.checkExpansion()
	t.pinMacros(written)
	t.pinDereferences()
	t.classifyOutsiders()
	t.checkRegisters(body)
	t.checkSharing(body)
	body, region.Epilogue = t.withoutSwaps(t.withoutDeadFinals(body))
	t.checkPointersUnused()
	t.hoistInvariants(body)
	region.Anchors, region.Wraps, region.Repeated = t.anchors(body), t.options.Wraps, s.isRepeated()
	region.Body, region.Pins = slices.Concat(t.walkStarts(), t.tables, body), t.pins
	s.origins[region] = t.origins
}

// study looks over the statements of the region or of a callee, before they are translated.
func (t *translator) study(nodes ...cc.Node) {
	for _, n := range nodes {
		t.checkLabels(n)
		t.findWalkers(n)
	}
}

// current returns the function whose text is in hand.
func (t *translator) current() *function {
	if t.callee != nil {
		return t.callee.function
	}
	return t.fn
}

// pos returns where n is written, or where the region is if n comes from a header.
func (t *translator) pos(n cc.Node) diag.Pos {
	if offset := t.offset(n); offset >= 0 {
		return t.Pos(offset)
	}
	return t.where
}

func (t *translator) pin(format string, args ...any) {
	if pin := fmt.Sprintf(format, args...); !slices.Contains(t.pins, pin) {
		t.pins = append(t.pins, pin)
	}
}

// with returns the result of translating something while *mode is on.
func with[T any](mode *bool, translate func() T) T {
	defer func(before bool) { *mode = before }(*mode)
	*mode = true
	return translate()
}

// loadsOf returns the variables that e reads.
func loadsOf(e *loops.Expr) []*loops.Var {
	var vars []*loops.Var
	e.Walk(func(e *loops.Expr) bool {
		if e.Op == loops.Load {
			vars = append(vars, e.Var)
		}
		return true
	})
	return vars
}

func readsArray(e *loops.Expr) bool {
	return slices.ContainsFunc(loadsOf(e), func(v *loops.Var) bool { return v.Rank > 0 })
}

func mentions(body []loops.Stmt, v *loops.Var) bool {
	found := false
	loops.WalkExprs(body, func(e *loops.Expr) { found = found || e.Var == v })
	return found
}
