package c

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A path names an object from outside the region: a variable and any fields of it, as in g->size.
type path struct {
	text     string
	root     *cc.Declarator
	typ      cc.Type
	field    bool
	indirect bool     // it has a ->
	through  []string // the pointers that it follows
	overlaid bool     // it goes through a union
}

func pathTo(d *cc.Declarator) path { return path{text: d.Name(), root: d, typ: d.Type()} }

// member returns p.f, or p->f if indirect is set.
func (p path) member(f *cc.Field, indirect bool) path {
	symbol := "."
	if indirect {
		symbol = "->"
	}
	if indirect && p.typ.Kind() == cc.Ptr {
		p.through = append(slices.Clip(p.through), p.text)
	}
	p.text, p.typ, p.field, p.indirect = p.text+symbol+f.Name(), f.Type(), true, p.indirect || indirect
	return p
}

// writtenPath returns the path that e spells, if it is a variable or a field of one. It checks nothing.
func writtenPath(e cc.ExpressionNode) (path, bool) {
	if d := declaratorOf(e); d != nil {
		return pathTo(d), d.Type().Kind() != cc.Function
	}
	n, ok := unparen(e).(*cc.PostfixExpression)
	if !ok || n.Field() == nil || n.Field().IsBitfield() || !isSelection(n) {
		return path{}, false
	}
	owner, indirect := n.PostfixExpression, n.Case == cc.PostfixExpressionPSelect
	if pointer := operandOf(cc.UnaryExpressionDeref, owner); pointer != nil && !indirect {
		owner, indirect = pointer, true
	}
	p, ok := writtenPath(owner)
	if !ok {
		return p, false
	}
	return p.member(n.Field(), indirect), true
}

// path translates an expression that must denote something from outside the region by its name.
func (t *translator) path(e cc.ExpressionNode) path { return t.pathOf(e, t.object(e)) }

func (t *translator) pathOf(at cc.Node, o object) path {
	switch o := o.(type) {
	case named:
		return o.path
	case stored:
		refuse(t.pos(at), "copy the pointer to a local variable before the region", "the region follows a pointer that it reads from %s", excerpt(at))
	}
	t.misused(at)
	return path{}
}

func (t *translator) misused(at cc.Node) {
	refuse(t.pos(at), "use pointers only to reach array elements", "%s is used in a way that is not supported", excerpt(at))
}

// isSteadyPath reports whether e, a pointer or an array, has one value all through the region and a name outside it.
func (t *translator) isSteadyPath(e cc.ExpressionNode) bool {
	p, ok := writtenPath(e)
	if !ok || t.isSwapped(e) || t.walkers[p.root] != nil {
		return false
	}
	_, isAlias := cmp.Or(t.objects[p.root], t.pointees[p.root]).(named)
	return !t.declaredInside(p.root) || isAlias && (p.field || t.objects[p.root] != nil)
}

// variable translates the name of a variable from outside the region.
func (t *translator) variable(e cc.ExpressionNode, d *cc.Declarator) path {
	if t.declaredInside(d) {
		t.misused(e)
	}
	if t.callee != nil && t.fn.names[d.Name()] {
		refuse(t.pos(e), "rename one of them", "%s means one thing in %s and another here", d.Name(), t.callee.name())
	}
	t.checkQualifiers(e, t.plainName(unparen(e).(*cc.PrimaryExpression).Token), d)
	return pathTo(d)
}

// A dereference is a use of -> on the pointer with the given text.
type dereference struct {
	pointer  string
	optional bool
}

// namedMember returns a field of a struct from outside the region.
func (t *translator) namedMember(at cc.Node, owner named, f *cc.Field) named {
	if owner.pointee && owner.typ.Kind() == cc.Ptr {
		t.notePointer(at, owner.path)
		t.dereferences = append(t.dereferences, dereference{owner.text, t.optional})
	}
	p := owner.member(f, owner.pointee)
	p.overlaid = t.checkField(at, p.text, owner.Type(), f) || p.overlaid
	return named{path: p}
}

// pinDereferences tests each pointer that the original may leave alone, since it may then
// be null, and the inputs of a kernel are evaluated beforehand.
func (t *translator) pinDereferences() {
	for _, d := range t.dereferences {
		if !slices.Contains(t.dereferences, dereference{pointer: d.pointer}) {
			t.pin("%s != 0", d.pointer)
		}
	}
}

// notePointer records that the value of p, if it is a pointer, is read once before the region.
func (t *translator) notePointer(at cc.Node, p path) {
	if p.typ.Kind() != cc.Ptr {
		return
	}
	if p.overlaid {
		refuse(t.pos(at), "copy it to a local variable before the region", "the pointer %s is in a union", p.text)
	}
	if !slices.ContainsFunc(t.movable, func(v outsider) bool { return v.Source == p.text }) && t.isReachable(p) {
		v := &loops.Var{Name: asciiName(p.text) + "_pointer", Type: loops.Uint64, Source: p.text, Shared: true, Pos: t.pos(at)}
		t.movable = append(t.movable, outsider{v, p})
	}
}

// declaredInside reports whether d belongs to the region, or to the function whose body is in hand.
func (t *translator) declaredInside(d *cc.Declarator) bool {
	if d == nil {
		return false
	}
	name := d.NameTok()
	return t.span.holds(name.Seq()) || t.callee != nil && !isGlobal(d)
}

// plainName returns the text of a parsed identifier, which must mean the same when written again.
func (t *translator) plainName(token cc.Token) string { return t.plain(token, token.SrcStr()) }

func (t *translator) plain(at cc.Node, name string) string {
	if m := t.macros.Lookup(name); m != nil && !m.Function && cpp.Spell(cpp.Pieces(m.Body)) != name {
		refuse(t.pos(at), "rename the macro", "%s is a macro that expands to something containing its own name", name)
	}
	return name
}

// asciiName makes an identifier of the text of a path.
func asciiName(text string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, strings.ReplaceAll(text, "->", "."))
}
