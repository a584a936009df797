package presburger

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"polyloop/presburger/internal/budget"
	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/ilp"
	"polyloop/presburger/internal/omega"
)

// stepsPerOperation is about a second of work.
const stepsPerOperation = 400_000_000

// A solver carries one public operation: its budget, and the linear system into
// which it flattens conjunctions. Flattening numbers the names and the distinct
// divisions, and defines q = floor(e/d) by 0 <= e - d*q < d.
type solver struct {
	work    budget.Budget
	system  omega.System
	names   []numbered[string]
	divs    []numbered[*Div]
	stack   []omega.Term // the terms of the expressions being flattened
	scratch conjunction  // for irredundant
	locals  int          // names handed out by freshName
}

type numbered[T string | *Div] struct {
	atom     T
	variable int
}

// idleSolvers saves operations from allocating their scratch space, which would take longer than
// most of them do. Nothing but its memory outlives the use of a solver.
var idleSolvers = sync.Pool{New: func() any {
	return &solver{work: budget.Budget{Exhausted: &LimitError{"an operation on integer sets ran out of its budget of steps"}}}
}}

// takeSolver returns a solver with a full budget, which the caller should release.
func takeSolver() *solver {
	sv := idleSolvers.Get().(*solver)
	sv.work.Steps, sv.locals = stepsPerOperation, 0
	return sv
}

func (sv *solver) release() { idleSolvers.Put(sv) }

// freshName returns a name for a variable that will not outlive the operation.
func (sv *solver) freshName() string {
	sv.locals++
	return freshPrefix + strconv.Itoa(sv.locals)
}

// freshPrefix starts the names that the package keeps for itself.
const freshPrefix = "\x00"

func isFresh(name string) bool { return strings.HasPrefix(name, freshPrefix) }

// reset empties the system.
func (sv *solver) reset() {
	sv.system.Reset()
	sv.names, sv.divs, sv.stack = sv.names[:0], sv.divs[:0], sv.stack[:0]
}

// load makes the system hold just the given conjunction.
func (sv *solver) load(c conjunction) {
	sv.reset()
	sv.add(c, 0)
}

// add puts constraints into the system. Its inequalities must hold by the given margin.
func (sv *solver) add(c conjunction, margin int64) {
	for _, k := range c {
		if k.Equality {
			sv.restrict(k.Expr, omega.Between(0, 0))
		} else {
			sv.restrict(k.Expr, omega.AtLeast(margin))
		}
	}
	sv.work.Spend(50 + len(c)*(40+len(c)/4+len(sv.names)))
}

// restrict requires e plus the extra terms to lie in a range.
func (sv *solver) restrict(e Expr, allowed omega.Range, extra ...omega.Term) {
	base := len(sv.stack)
	sv.push(e)
	sv.stack = append(sv.stack, extra...)
	allowed.Subtract(e.constant)
	sv.system.Add(sv.stack[base:], allowed)
	sv.stack = sv.stack[:base]
}

// push appends the flattened terms of e to the stack.
func (sv *solver) push(e Expr) {
	for _, t := range e.terms {
		var variable int
		if t.Div == nil {
			variable = sv.nameVariable(t.Name)
		} else {
			variable = sv.divVariable(t.Div)
		}
		sv.stack = append(sv.stack, omega.Term{Variable: variable, Coefficient: t.Coefficient})
	}
}

func (sv *solver) nameVariable(name string) int {
	for _, known := range sv.names {
		if known.atom == name {
			return known.variable
		}
	}
	variable := sv.system.NewVariable()
	sv.names = append(sv.names, numbered[string]{name, variable})
	return variable
}

func (sv *solver) divVariable(div *Div) int {
	sv.work.Spend(10 + 4*len(sv.divs))
	for _, known := range sv.divs {
		if known.atom.equal(div) {
			return known.variable
		}
	}
	variable := sv.system.NewVariable()
	sv.divs = append(sv.divs, numbered[*Div]{div, variable})
	sv.restrict(div.Numerator, omega.Between(0, div.Denominator-1), omega.Term{Variable: variable, Coefficient: -div.Denominator})
	return variable
}

// solvable reports whether the system has an integer point.
func (sv *solver) solvable() bool {
	sv.system.Reduce(0, &sv.work)
	if !sv.system.Contradictory() && sv.system.Unconstrained() {
		return true
	}
	_, found := sv.solve(nil)
	return found
}

// solve minimises the objectives over the system, lexicographically.
func (sv *solver) solve(objectives []exact.Vector) (ilp.Solution, bool) {
	if sv.system.Contradictory() {
		return ilp.Solution{}, false
	}
	return ilp.LexMin(sv.system.Problem(&sv.work), objectives, &sv.work)
}

// feasible reports whether the conjunction of c and more has an integer point.
func (sv *solver) feasible(c conjunction, more ...Constraint) bool {
	sv.load(c)
	sv.add(more, 0)
	return sv.solvable()
}

// reaches reports whether e takes a value in the range somewhere on c.
func (sv *solver) reaches(c conjunction, e Expr, values omega.Range) bool {
	sv.load(c)
	sv.restrict(e, values)
	return sv.solvable()
}

// implies reports whether k holds at every integer point of c.
func (sv *solver) implies(c conjunction, k Constraint) bool {
	if slices.ContainsFunc(c, k.followsFrom) {
		return true
	}
	return !sv.reaches(c, k.Expr, omega.AtMost(-1)) && (!k.Equality || !sv.reaches(c, k.Expr, omega.AtLeast(1)))
}

// impliesAll reports whether c is a subset of d.
func (sv *solver) impliesAll(c, d conjunction) bool {
	return !slices.ContainsFunc(d, func(k Constraint) bool { return !sv.implies(c, k) })
}

// nonEmpty returns the conjunctions that have an integer point.
func (sv *solver) nonEmpty(cs []conjunction) []conjunction {
	return slices.DeleteFunc(slices.Clone(cs), func(c conjunction) bool { return !sv.feasible(c) })
}

// toInt64 converts a number of a result.
func toInt64(x exact.Int) int64 {
	value, fits := x.Int64()
	if !fits {
		panic(overflow())
	}
	return value
}
