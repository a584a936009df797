package c

import (
	"fmt"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// bindArray makes the port of an array or a pointer, and connects it.
func (b *binder) bindArray(r path) {
	p, element := b.arrayPort(r)
	isArray, global := r.typ.Kind() == cc.Array, isGlobal(r.root)
	sized := isArray && p.Lengths[0] != nil && p.Lengths[0].Op == loops.Const
	detached := b.Detached && !r.field && !b.measured[r.root] && p.Record == 0
	switch {
	case !isArray && (r.field || global):
		b.setup = append(b.setup, assignment(r.text, "&"+b.address(p)))
	case sized && global && !detached && element.Attributes().IsConst() && r.root.HasInitializer():
		p.Bounded, p.Sealed = true, true
	case sized && (r.field || global && !detached):
		b.copyInAndOut(p)
	case sized && b.measured[r.root]:
		b.setup = append(b.setup, "static "+b.declaration(r, p, element, fmt.Sprintf("%s[%d]", r.text, p.Lengths[0].Int))+";")
		b.copyInAndOut(p)
	case r.field || global && b.calls:
		b.unsupported(r)
	case isArray || isRestricted(r.root):
		b.pass(b.declaration(r, p, element, "(*__restrict "+r.text+")"), b.address(p))
	default:
		b.pass(b.declaration(r, p, element, "(*"+r.text+")"), b.address(p))
	}
}

// arrayPort adds the port of an array, and returns the type of its elements too.
func (b *binder) arrayPort(r path) (*loops.Port, cc.Type) {
	lengths := []*loops.Expr{nil}
	if declared, ok := r.typ.Undecay().(*cc.ArrayType); ok {
		lengths[0] = b.length(declared)
	}
	element, rows := elementOf(r.typ), false
	for ; element.Kind() == cc.Array; element = elementOf(element) {
		length := b.length(element.(*cc.ArrayType))
		if length == nil && b.calls {
			b.unsupported(r)
		}
		if length == nil || length.Op != loops.Const {
			variable := b.newPort(fmt.Sprintf("%s_dim%d", asciiName(r.text), len(lengths)), loops.Index)
			variable.Value, length = length, loops.Ref(variable.Var)
		}
		lengths = append(lengths, length)
	}
	if element.Kind() == cc.Ptr && len(lengths) == 1 {
		element, rows, lengths = elementOf(element), true, append(lengths, nil)
	}
	p := b.newPort(r.text, loops.Uint8)
	p.Rank, p.Lengths, p.Boolean = len(lengths), lengths, element.Kind() == cc.Bool
	p.LiveOut = b.calls && !element.Attributes().IsConst()
	if rows {
		p.Rows = p.Var
	}
	switch {
	case basicName(element) != "":
		p.Type = b.numberType(element)
	case element.Kind() == cc.Struct && !rows:
		p.Record = element.Size()
	case element.Kind() != cc.Void:
		b.unsupported(r)
	}
	return p, element
}

// length returns that of an array type over ports, or nil.
func (b *binder) length(array *cc.ArrayType) *loops.Expr {
	if !array.IsVLA() && array.Len() > 0 {
		return loops.Int(loops.Index, array.Len())
	}
	return b.integer(array.SizeExpression(), true)
}

// declaration spells the type of an array's rows around a declarator.
func (b *binder) declaration(r path, p *loops.Port, element cc.Type, declarator string) string {
	if p.Rows != nil {
		return b.typeName(r, element) + " *" + declarator
	}
	for _, length := range p.Lengths[1:] {
		if length.Op == loops.Const {
			declarator += fmt.Sprintf("[%d]", length.Int)
		} else {
			declarator += fmt.Sprintf("[*(__INT64_TYPE__ *)%s]", b.address(b.find(length.Var.Source)))
		}
	}
	return b.typeName(r, element) + " " + declarator
}

func (b *binder) copyInAndOut(p *loops.Port) {
	p.Bounded = true
	bytes := fmt.Sprintf("polyloop_bytes[%d]", slices.Index(b.ports, p))
	b.copies = append(b.copies, fmt.Sprintf("if (polyloop_phase == 1) __builtin_memcpy((void *)%s, %s, %s);", p.Source, b.address(p), bytes))
	if p.Rows == nil {
		b.copies = append(b.copies, fmt.Sprintf("else __builtin_memcpy(%s, %s, %s);", b.address(p), p.Source, bytes))
	}
}

func isRestricted(d *cc.Declarator) bool {
	return find(d, func(q *cc.TypeQualifier) bool { return q.Case == cc.TypeQualifierRestrict })
}
