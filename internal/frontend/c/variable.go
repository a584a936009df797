package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A path names an object from outside the region: a variable and any fields of it, as in g->size.
type path struct {
	text     string
	root     *cc.Declarator
	typ      cc.Type
	field    bool
	indirect bool // it goes through a pointer
	overlaid bool // it goes through a union
}

// An outsider is a variable of the kernel that a path denotes.
type outsider struct {
	*loops.Var
	path path
}

// A dereference is a use of -> on the pointer with the given text.
type dereference struct {
	pointer  string
	optional bool
}

func isAutomatic(d *cc.Declarator) bool {
	return d.IsParam() || !d.IsStatic() && !d.IsExtern() && d.LexicalScope() != nil && d.LexicalScope().Parent != nil
}

func (t *translator) declaredInside(d *cc.Declarator) bool {
	if d == nil {
		return false
	}
	name := d.NameTok()
	return t.span.holds(name.Seq())
}

// plainName returns the text of a parsed identifier, which must mean the same when written again.
func (t *translator) plainName(token cc.Token) string {
	name := token.SrcStr()
	if m := t.macros.lookup(name); m != nil && !m.function && spell(pieces(m.body)) != name {
		refuse(t.pos(token), "rename the macro", "%s is a macro that expands to something containing its own name", name)
	}
	return name
}

// asciiName makes an identifier of the text of a path.
func asciiName(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && r != '$' && (isIdentifier(string(r)) || isDigit(byte(r))) {
			return r
		}
		return '_'
	}, strings.ReplaceAll(text, "->", "."))
}

func (t *translator) path(e cc.ExpressionNode) path {
	if d := declaratorOf(e); d != nil {
		if t.callee != nil && t.callee.records[d] != nil {
			return *t.callee.records[d]
		}
		if t.callee != nil && (isAutomatic(d) || declaredNames(t.fn.FunctionDefinition)[d.Name()]) {
			refuse(t.pos(e), inlineHint, "%s is used in a way that is not supported", d.Name())
		}
		name := t.plainName(unparen(e).(*cc.PrimaryExpression).Token)
		if t.declaredInside(d) {
			refuse(t.pos(e), "use pointers only to reach array elements", "%s is used in a way that is not supported", name)
		}
		t.checkQualifiers(e, name, d)
		return path{text: name, root: d, typ: d.Type()}
	}
	switch n := unparen(e).(type) {
	case *cc.PostfixExpression:
		switch n.Case {
		case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
			return t.member(n)
		case cc.PostfixExpressionIndex:
			refuse(t.pos(e), "copy the pointer to a local variable before the region", "the region follows a pointer that it reads from %s", excerpt(e))
		}
	case *cc.UnaryExpression:
		if n.Case == cc.UnaryExpressionAddrof {
			refuse(t.pos(e), "use the variable itself", "the region takes the address of %s", excerpt(n.CastExpression))
		}
	}
	t.unsupported(unparen(e))
	return path{}
}

// member returns the path s.f, p->f or (*p).f.
func (t *translator) member(n *cc.PostfixExpression) path {
	owner, indirect := ownerOf(n)
	p := t.path(owner)
	record, symbol := p.typ, "."
	if indirect {
		t.notePointer(n, p)
		if p.typ.Kind() == cc.Ptr {
			t.dereferences = append(t.dereferences, dereference{p.text, t.optional})
		}
		p.indirect, record, symbol = true, elementOf(p.typ), "->"
	}
	p.text += symbol + t.plainName(n.Token2)
	p.typ, p.field, p.overlaid = n.Field().Type(), true, t.checkField(n, p.text, record) || p.overlaid
	return p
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

// input returns the variable that source denotes, which create makes the first time.
func (t *translator) input(source string, create func() *loops.Var) *loops.Var {
	if t.inputs[source] == nil {
		if len(t.inputs) == maxInputs {
			refuse(t.where, "split it into several regions", "the region uses more than %d variables", maxInputs)
		}
		t.inputs[source] = create()
		t.inputs[source].Source = source
	}
	return t.inputs[source]
}

// scalar translates a variable or field of arithmetic type.
func (t *translator) scalar(e cc.ExpressionNode) *loops.Expr {
	if v := t.locals[declaratorOf(e)]; v != nil {
		return loops.Ref(v)
	}
	p := t.path(e)
	typ := t.scalarType(e, p.typ)
	return loops.Ref(t.input(p.text, func() *loops.Var {
		t.pinType(p.text, p.typ)
		v := &loops.Var{Name: asciiName(p.text), Type: typ, Pos: t.pos(e)}
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
}

// array translates a variable or field of array or pointer type.
func (t *translator) array(e cc.ExpressionNode) pointer {
	t.checkNotHolder(e)
	p := t.path(e)
	element := elementOf(p.typ)
	if element == nil {
		t.unsupported(e)
	}
	var rows []*cc.ArrayType
	for ; element.Kind() == cc.Array; element = elementOf(element) {
		rows = append(rows, element.(*cc.ArrayType))
	}
	if element.Kind() == cc.Ptr {
		return t.rowTable(e, p)
	}
	start := startOf(t.input(p.text, func() *loops.Var {
		t.notePointer(e, p)
		v := &loops.Var{Name: asciiName(p.text), Rank: 1 + len(rows), Pos: t.pos(e)}
		if declared, ok := p.typ.Undecay().(*cc.ArrayType); ok {
			v.Hint = max(0, declared.Len())
		}
		text := p.text + "[0]"
		for _, row := range rows {
			v.Extents, text = append(v.Extents, t.extent(v, text, row)), text+"[0]"
		}
		if element.Kind() != cc.Struct {
			v.Type = t.scalarType(e, element)
			t.pinType(text, element)
		}
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
	if element.Kind() == cc.Struct {
		start.record = element
	}
	return start
}

// extent returns the length of row, the text of a row of array, as the compiler will work it out.
func (t *translator) extent(array *loops.Var, row string, typ *cc.ArrayType) *loops.Var {
	t.pin("POLYLOOP_IS(%s, __typeof__(%s[0])[])", row, row)
	source := fmt.Sprintf("sizeof %s / sizeof %s[0]", row, row)
	if inner, ok := typ.Elem().(*cc.ArrayType); ok && inner.IsVLA() { // and perhaps empty
		source = fmt.Sprintf("(sizeof %s[0] ? %s : 1)", row, source)
	}
	return newExtent(array, source, typ)
}

// newExtent returns the next of the Extents of array.
func newExtent(array *loops.Var, source string, row *cc.ArrayType) *loops.Var {
	return &loops.Var{Name: fmt.Sprintf("%s_dim%d", array.Name, len(array.Extents)+1), Type: loops.Index,
		Source: source, Hint: max(0, row.Len()), Pos: array.Pos}
}

// isReachable reports whether a store through some pointer could change the object p.
func (t *translator) isReachable(p path) bool {
	if p.field {
		return true
	}
	if p.typ.Kind() != cc.Ptr && p.typ.Attributes().IsConst() {
		return false
	}
	return !t.isAlwaysAutomatic(p.root) || t.fn.reachable[p.root] || t.mayTakeAddress(p.root)
}

// classifyOutsiders sets Shared and LiveOut.
func (t *translator) classifyOutsiders() {
	unseen := t.unseenLaterWords()
	for _, v := range t.outside {
		root := v.path.root
		if v.Rank == 0 {
			v.Shared = t.isReachable(v.path)
			v.LiveOut = v.Shared
		} else {
			v.LiveOut = v.Rows != nil || v.path.field || root.IsParam() || root.Type().Kind() != cc.Array || t.fn.reachable[root] ||
				t.fn.usesIn(root, span{0, t.span.first - 1}) || t.mayTakeAddress(root)
		}
		v.LiveOut = v.LiveOut || t.mayBeReadLater(root, unseen)
		if t.unseenSpecifiers(root)["volatile"] {
			refuse(v.Pos, "work on a plain copy", "%s is volatile in some builds", root.Name())
		}
		if v.Shared && !v.path.field && (t.isConditional(root) || t.history.mayReplace(root.Name())) {
			// In another build it may be a constant, which has no address.
			v.Source = fmt.Sprintf("__builtin_choose_expr(__builtin_constant_p(%[1]s), (%[2]s){%[1]s}, %[1]s)", v.Source, basicName(v.path.typ))
		}
		if root.IsRegister() && v.path.field && !v.path.indirect {
			refuseRegister(v)
		}
	}
}

// mayBeReadLater reports whether, in some build, code after the region may read d by its name.
func (t *translator) mayBeReadLater(d *cc.Declarator, unseen map[string]bool) bool {
	return !t.isAlwaysAutomatic(d) || unseen[d.Name()] || t.liveAfter(d)
}

func refuseRegister(v outsider) {
	refuse(v.Pos, "remove the word register", "the kernel needs the address of %s, which is a register variable", v.path.root.Name())
}

// anchors returns the pointers in memory that a store in body could change, as one of bytes may.
func (t *translator) anchors(body []loops.Stmt) []*loops.Var {
	mayAlias := t.options.LooseAliasing
	loops.WalkStores(body, func(v *loops.Var, _ diag.Pos) { mayAlias = mayAlias || v.Rank > 0 && v.Type.Size() == 1 })
	if !mayAlias {
		return nil
	}
	var anchors []*loops.Var
	for _, v := range t.movable {
		if v.path.root.IsRegister() && !v.path.indirect {
			refuseRegister(v)
		}
		anchors = append(anchors, v.Var)
	}
	return anchors
}

// checkRegisters refuses the region if a kernel would need the address of a register scalar.
func (t *translator) checkRegisters(body []loops.Stmt) {
	for _, v := range t.outside {
		if v.Rank > 0 || v.path.field || !v.path.root.IsRegister() {
			continue
		}
		needsAddress := v.Shared
		loops.WalkStores(body, func(stored *loops.Var, _ diag.Pos) { needsAddress = needsAddress || stored == v.Var && v.LiveOut })
		if needsAddress {
			refuseRegister(v)
		}
	}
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
