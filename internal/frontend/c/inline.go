package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

const inlineHint = "write the computation in place"

// A callee is one call of a user's function, whose statements stand in for it. Its parameters
// become variables, and each return an assignment to its results.
//
// If those statements only assign the function's own scalars, they are folded into one expression,
// which may stand anywhere, even in a bound or a subscript:
//
//	static int clamp(int x, int top) { if (x > top) x = top; return x; }
//
// makes clamp(i, n) the expression i > n ? n : i. Otherwise they run before the caller's statement.
type callee struct {
	*function
	caller *callee
	body   []loops.Stmt
	// results holds the cells of a number or a struct, or the subscripts of a pointer into array.
	results []*loops.Expr
	array   pointer
	lent    []*loops.Var // the caller's variables that its pointers lead to
	copies  []object     // the structs that it takes by value, and reads where they are
}

func (c *callee) name() string { return c.Declarator.Name() }

func (c *callee) signature() *cc.FunctionType { return c.Declarator.Type().(*cc.FunctionType) }

// pointer returns the result of a function that returns one.
func (c *callee) pointer(t *translator) pointer {
	if c.array.array == nil {
		refuse(t.where, inlineHint, "%s does not return a pointer into an array", c.name())
	}
	return pointer{c.array.array, c.results, c.array.record}
}

// inlineValue translates a call within an expression.
func (t *translator) inlineValue(call *cc.PostfixExpression) *callee {
	c := t.inline(call)
	if changed := t.changedOutside(c); len(changed) > 0 { // C leaves open what the other operands would see
		refuse(t.pos(call), "make the call a statement of its own", "the call to %s changes %s inside an expression", c.name(), changed[0].Name)
	}
	if folded := loops.ValuesAfter(c.body, c.results, maxInlined); folded != nil {
		c.results = folded
		return c
	}
	if t.steps == nil {
		refuse(t.pos(call), "store its result in a variable first", "%s has a loop or is long, and is called in a loop's header or under &&, || or ?:", c.name())
	}
	t.steps.before = append(t.steps.before, c.body...)
	return c
}

// changedOutside returns the variables that a call stores to, other than its own.
func (t *translator) changedOutside(c *callee) []*loops.Var {
	var changed []*loops.Var
	loops.WalkStores(c.body, func(v *loops.Var, _ diag.Pos) {
		if slices.Contains(c.lent, v) || slices.ContainsFunc(t.outside, func(o outsider) bool { return o.Var == v }) {
			changed = append(changed, v)
		}
	})
	return changed
}

// inline translates a call of a user's function.
func (t *translator) inline(call *cc.PostfixExpression) *callee {
	f := t.definitionOf(call)
	if f == nil {
		t.refuseCall(call)
	}
	c := &callee{function: t.function(f), caller: t.callee}
	t.spend(call)
	// All arguments come first: one of them may call the same function.
	var bindings []func() []loops.Stmt
	args := argumentsOf(call)
	for i, param := range t.parameters(call, c) {
		bindings = append(bindings, t.argument(c, param, args[i]))
	}

	defer func(steps *steps) { t.callee, t.steps = c.caller, steps }(t.steps)
	_, problem := attempt(t.pos(call), func() *callee {
		t.admit(call, c.function)
		t.callee, t.steps = c, nil
		t.translateBody(bindings)
		return c
	})
	if problem != nil && c.caller == nil {
		problem = diag.At(t.pos(call), "the call to %s cannot be followed: %s", c.name(), problem.Cause).WithHint("%s", problem.Hint)
	}
	if problem != nil {
		panic(problem)
	}
	t.checkCopies(call, c)
	return c
}

// translateBody declares the parameters and results of the callee, and translates its statements.
func (t *translator) translateBody(bindings []func() []loops.Stmt) {
	c := t.callee
	for _, param := range c.signature().Parameters() { // an earlier call may have bound them in another way
		delete(t.objects, param.Declarator)
		delete(t.pointees, param.Declarator)
		delete(t.rows, param.Declarator)
	}
	t.study(c.CompoundStatement)
	for _, bind := range bindings {
		c.body = append(c.body, bind()...)
	}
	if result := c.signature().Result(); result.Kind() != cc.Void && result.Kind() != cc.Ptr {
		var declarations []loops.Stmt
		c.results, declarations = t.newLocal(c.Declarator, c.name(), result, nil)
		c.body = append(c.body, declarations...)
	}
	statements := t.flow(blockItems(c.CompoundStatement), cc.JumpStatementReturn)
	c.body = append(c.body, statements...)
}

// returning translates a return statement. The value may be nil.
func (t *translator) returning(e cc.ExpressionNode) []loops.Stmt {
	c := t.callee
	result := c.signature().Result()
	if e == nil || result.Kind() == cc.Void {
		return t.effects(e)
	}
	return t.stepping(func() (stores []loops.Stmt) {
		var values []*loops.Expr
		if result.Kind() == cc.Ptr {
			values = t.returnedSubscripts(e, t.retyped(e, t.pointer(e), result))
		} else {
			values = t.valuesAs(e, result)
		}
		for i, value := range values {
			stores = append(stores, &loops.Assign{Target: loops.Ref(c.results[i].Var), Value: convert(value, c.results[i].Type), Pos: t.pos(e)})
		}
		return stores
	})
}

// returnedSubscripts notes the array that the callee returns a pointer into.
func (t *translator) returnedSubscripts(at cc.Node, p pointer) []*loops.Expr {
	c := t.callee
	if c.array.array == nil {
		c.array = p
		for i := range p.subscripts {
			v := t.newSubscript(c.Declarator, i)
			c.results, c.body = append(c.results, loops.Ref(v)), append(c.body, &loops.Declare{Var: v, Pos: v.Pos})
		}
	}
	if p.array != c.array.array {
		refuse(t.pos(at), inlineHint, "it returns pointers into both %s and %s", c.array.array.Name, p.array.Name)
	}
	return p.subscripts
}
