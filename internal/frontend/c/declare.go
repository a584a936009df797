package c

import (
	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

const declareHint = "declare it before #pragma scop"

func (t *translator) declaration(n *cc.Declaration) []loops.Stmt {
	if n.Case != cc.DeclarationDecl || n.InitDeclaratorList == nil {
		refuse(t.pos(n), declareHint, "only variables with a written type can be declared in a region")
	}
	t.pinSpecifiers(n.DeclarationSpecifiers)
	var body []loops.Stmt
	for _, init := range initDeclarators(n) {
		t.checkDeclarator(n, init)
		body = append(body, t.stepping(func() []loops.Stmt {
			switch init.Declarator.Type().Kind() {
			case cc.Array:
				return t.localArray(init)
			case cc.Ptr:
				return t.localPointer(init)
			}
			return t.local(init)
		})...)
	}
	return body
}

func (t *translator) checkDeclarator(n *cc.Declaration, init *cc.InitDeclarator) {
	d, fn := init.Declarator, t.current()
	switch kind := d.Type().Kind(); {
	case d.IsTypename() || kind == cc.Function:
		refuse(t.pos(d), declareHint, "%s is not a variable", d.Name())
	case !isAutomatic(d) && !isTable(init):
		refuse(t.pos(d), declareHint, "%s is static or extern but is declared in the region", d.Name())
	case contains[*cc.AttributeValue](n) || init.Asm != nil:
		refuse(t.pos(d), declareHint, "%s has an attribute that may change its meaning", d.Name())
	case init.Initializer == nil:
	case kind != cc.Struct && ((kind == cc.Array) == (init.Initializer.Case == cc.InitializerExpr) || contains[*cc.Designation](init.Initializer) && kind == cc.Array):
		refuse(t.pos(d), "assign its value instead, or "+declareHint, "this kind of initialiser for %s is not supported", d.Name())
	case fn.usesIn(d, fn.span(init.Initializer)):
		refuse(t.pos(d), "give it a value first", "%s is used in its own initialiser", d.Name())
	}
	t.checkQualifiers(d, d.Name(), d)
}

// isTable reports whether a variable holds the same constant numbers whenever it is declared.
func isTable(init *cc.InitDeclarator) bool {
	typ := init.Declarator.Type()
	for typ.Kind() == cc.Array {
		typ = elementOf(typ)
	}
	return typ.Kind() != cc.Ptr && typ.Attributes().IsConst() && init.Initializer != nil && !mentionsVariable(init.Initializer)
}

// local translates the declaration of a number or a struct.
func (t *translator) local(init *cc.InitDeclarator) []loops.Stmt {
	var before []loops.Stmt
	var values []*loops.Expr
	switch d, first := init.Declarator, init.Initializer; {
	case first == nil:
	case first.Case != cc.InitializerExpr:
		values = t.braced(d, d.Type(), first.InitializerList)
	case d.Type().Kind() == cc.Struct:
		values = t.valuesAs(first.AssignmentExpression, d.Type())
	default:
		var value *loops.Expr
		before, value = t.assignedValue(first.AssignmentExpression)
		values = append(values, t.converted(d, value, d.Type()))
	}
	return append(before, t.declare(init.Declarator, values)...)
}

// declare gives a number or a struct its variables. The values may be nil.
func (t *translator) declare(d *cc.Declarator, values []*loops.Expr) []loops.Stmt {
	loads, declarations := t.newLocal(d, d.Name(), d.Type(), values)
	t.objects[d] = holding(d.Type(), loads)
	return declarations
}

// localPointer translates a declaration such as float *row = a + i*n.
func (t *translator) localPointer(init *cc.InitDeclarator) []loops.Stmt {
	d := init.Declarator
	switch swapped := t.swapped[pointerName{d, d.Name()}]; {
	case init.Initializer == nil && (swapped || t.walkers[d] != nil):
		return nil
	case init.Initializer == nil:
		refuse(t.pos(d), "give it its only value where it is declared", "the pointer %s has no initialiser", d.Name())
	case swapped:
		return []loops.Stmt{t.hold(d, d, init.Initializer.AssignmentExpression)}
	}
	value := init.Initializer.AssignmentExpression
	if isRecord(elementOf(d.Type())) && t.walkers[d] == nil && isSelection(operandOf(cc.UnaryExpressionAddrof, value)) {
		return t.aim(d, t.pointee(value))
	}
	return t.declareRow(d, t.pointer(value))
}

// declareRow gives a pointer into an array its first value. The subscripts are kept in scalars, and row[j] becomes a[row + j].
func (t *translator) declareRow(d *cc.Declarator, p pointer) (declarations []loops.Stmt) {
	if t.walkers[d] != nil {
		delete(t.rows, d) // of an earlier copy of this declaration
		return []loops.Stmt{t.pointTo(d, d, p)}
	}
	t.rows[d], declarations = t.kept(d, t.retyped(d, p, d.Type()))
	return declarations
}

// aim lets the pointer d lead to one object.
func (t *translator) aim(d *cc.Declarator, o object) (declarations []loops.Stmt) {
	if !sameType(elementOf(d.Type()), o.Type()) {
		refuse(t.pos(d), "give it the type of what it points to", "%s points to an object of another type", d.Name())
	}
	t.pointees[d], declarations = t.keptObject(d, o)
	return declarations
}

// keptObject returns an object that stays the same when the variables in its subscripts change.
func (t *translator) keptObject(d *cc.Declarator, o object) (kept object, declarations []loops.Stmt) {
	if element, ok := o.(stored); ok {
		element.element, declarations = t.kept(d, element.element)
		return element, declarations
	}
	return o, nil
}
