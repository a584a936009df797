package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// parameters returns those of a callee, if the call can be followed.
func (t *translator) parameters(call *cc.PostfixExpression, c *callee) []*cc.Declarator {
	depth := 0
	for outer := c.caller; outer != nil; outer = outer.caller {
		if depth++; depth == maxCallDepth || outer.function == c.function {
			refuse(t.pos(call), inlineHint, "the call to %s is recursive, or more than %d deep", c.name(), maxCallDepth)
		}
	}
	var params []*cc.Declarator
	for _, param := range c.signature().Parameters() {
		if param.Type().Kind() != cc.Void {
			params = append(params, param.Declarator)
		}
	}
	if len(params) != len(argumentsOf(call)) || slices.Contains(params, nil) || c.signature().IsVariadic() || c.DeclarationList != nil {
		refuse(t.pos(call), inlineHint, "%s does not have one named parameter for each argument", c.name())
	}
	return params
}

// argument translates what is passed for a parameter, and returns the function that declares the parameter.
func (t *translator) argument(c *callee, d *cc.Declarator, e cc.ExpressionNode) func() []loops.Stmt {
	t.checkQualifiers(e, d.Name(), d)
	if find(e, t.stepsSharedVariable) {
		refuse(t.pos(e), "make it a statement of its own", "an argument steps a variable that %s may read", c.name())
	}
	typ := d.Type()
	switch {
	case typ.Kind() == cc.Ptr:
		return t.pointerArgument(c, d, e)
	case typ.Kind() != cc.Struct:
		values := t.valuesAs(e, typ)
		return func() []loops.Stmt { return t.declare(d, values) }
	}
	o := t.object(e)
	if _, isHeld := o.(held); isHeld || isUniform(typ) {
		values := t.numbers(e, o)
		return func() []loops.Stmt { return t.declare(d, values) }
	}
	c.copies = append(c.copies, o)
	return func() (declarations []loops.Stmt) {
		t.objects[d], declarations = t.keptObject(d, o)
		return declarations
	}
}

// isUniform reports whether a struct is like an array of numbers.
func isUniform(typ cc.Type) bool {
	cells := cellsOf(typ)
	return isDense(typ) && !slices.ContainsFunc(cells, func(c cell) bool { return !sameType(c.typ, cells[0].typ) })
}

// stepsSharedVariable reports whether e is ++ or -- of a variable that another function could see.
func (t *translator) stepsSharedVariable(e cc.ExpressionNode) bool {
	operand, _, _ := increment(e)
	d := declaratorOf(operand)
	return d != nil && (!isAutomatic(d) || t.current().reachable[d])
}

// pointerArgument is argument for a pointer. That is another name for a pointer from outside the
// region, or leads to one object, or into an array.
func (t *translator) pointerArgument(c *callee, d *cc.Declarator, e cc.ExpressionNode) func() []loops.Stmt {
	moves := find(c.CompoundStatement, func(e cc.ExpressionNode) bool { return changedBy(e) == d })
	variable := operandOf(cc.UnaryExpressionAddrof, e)
	var p pointer
	switch {
	case !moves && elementOf(e.Type()) != nil && sameType(elementOf(e.Type()), elementOf(d.Type())) && t.isSteadyPath(e):
		alias := named{path: t.path(e)}
		return func() []loops.Stmt {
			t.objects[d] = alias
			return nil
		}
	case moves || variable == nil && t.pointees[declaratorOf(e)] == nil:
		p = t.pointer(e)
	default:
		o := t.pointee(e)
		element, ok := o.(stored)
		if !ok || element.members != "" && isRecord(o.Type()) {
			c.lend(o)
			return func() []loops.Stmt { return t.aim(d, o) }
		}
		p = t.addressOf(e, element)
	}
	c.lent = append(c.lent, p.array)
	return func() []loops.Stmt { return t.declareRow(d, p) }
}

func (c *callee) lend(o object) {
	if o, ok := o.(held); ok {
		for _, part := range cellsOf(o.typ) {
			c.lent = append(c.lent, o.numbers[o.offset+part.offset].Var)
		}
	}
}

// checkCopies refuses a call that changes a struct which it takes by value, or the original of that.
// Under any other name, the overlap check would notice.
func (t *translator) checkCopies(call cc.Node, c *callee) {
	changed := t.changedOutside(c)
	for _, o := range c.copies {
		element, isStored := o.(stored)
		if isStored && slices.Contains(changed, element.element.array) || !isStored && slices.ContainsFunc(t.outside, func(v outsider) bool {
			return v.path.root == o.(named).root && slices.Contains(changed, v.Var) && v.path.typ.Kind() != cc.Ptr
		}) {
			refuse(t.pos(call), "pass a pointer to it", "%s takes a struct by value, and changes it or the original", c.name())
		}
	}
}
