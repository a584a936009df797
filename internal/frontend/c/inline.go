package c

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

const inlineHint = "let it only declare constants and return values, or write the computation in place"

// A callee is a static function that just computes a value, which then stands in for its call:
//
//	static float clamp(float x, float top) { if (x > top) return top; return x; }
//
// makes clamp(a[i], 1) the expression a[i] > 1.0f ? 1.0f : a[i]. Its variables are never
// assigned, and nothing in an expression has an effect, so each is replaced by its value.
type callee struct {
	name    string
	result  cc.Type
	values  map[*cc.Declarator]*loops.Expr
	records map[*cc.Declarator]*path // the parameters that are structs or point to one
	depth   int
}

// value returns what a variable stands for, or nil. The receiver may be nil.
func (c *callee) value(d *cc.Declarator) *loops.Expr {
	if c == nil {
		return nil
	}
	return c.values[d]
}

// staticFunction returns the definition of the user's static function that a name denotes, or nil.
// Any other function could be replaced when the program is linked.
func (t *translator) staticFunction(name *cc.PrimaryExpression) *cc.FunctionDefinition {
	d := declaratorOf(name)
	if d == nil || !d.IsStatic() || d.Type().Kind() != cc.Function {
		return nil
	}
	for list := t.ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		if f := list.ExternalDeclaration.FunctionDefinition; f != nil && f.Declarator.Name() == d.Name() {
			if file := t.sourceOf(f); file != nil && !file.system && computesOnly(f) {
				return f
			}
		}
	}
	return nil
}

func (u *unit) sourceOf(f *cc.FunctionDefinition) *source {
	if name := f.CompoundStatement.Token.Position().Filename; name != u.name {
		return u.headers[name]
	}
	return u.source
}

// computesOnly reports whether a function returns a number and has no loop and no assignment.
func computesOnly(f *cc.FunctionDefinition) bool {
	signature, ok := f.Declarator.Type().(*cc.FunctionType)
	return ok && basicName(signature.Result()) != "" && !signature.IsVariadic() && f.DeclarationList == nil &&
		!contains[*cc.IterationStatement](f.CompoundStatement) && !contains[*cc.ExpressionStatement](f.CompoundStatement)
}

// inline translates a call of f.
func (t *translator) inline(call cc.Node, f *cc.FunctionDefinition, args []cc.ExpressionNode) *loops.Expr {
	signature := f.Declarator.Type().(*cc.FunctionType)
	c := &callee{name: f.Declarator.Name(), result: signature.Result(), values: map[*cc.Declarator]*loops.Expr{}, records: map[*cc.Declarator]*path{}}
	outer, steps := t.callee, t.steps
	defer func() { t.callee, t.steps = outer, steps }()
	if outer != nil {
		c.depth = outer.depth + 1
	}
	params := slices.DeleteFunc(slices.Clone(signature.Parameters()), func(p *cc.Parameter) bool { return p.Type().Kind() == cc.Void })
	if c.depth == maxCallDepth || len(params) != len(args) {
		refuse(t.pos(call), inlineHint, "the call to %s is recursive, too deep or does not fit its parameters", c.name)
	}
	t.steps = nil
	t.pinCallee(call, f)
	rows := map[*cc.Declarator]pointer{}
	for i, param := range params {
		d, element := param.Declarator, elementOf(param.Type())
		switch {
		case d == nil:
			t.value(args[i])
			continue
		case param.Type().Kind() == cc.Struct || element != nil && element.Kind() == cc.Struct:
			record := t.path(args[i])
			if record.typ.Kind() != param.Type().Kind() || element != nil && elementOf(record.typ).Kind() != cc.Struct {
				t.unsupported(args[i])
			}
			c.records[d] = &record
		case element != nil:
			rows[d] = t.retyped(args[i], t.pointer(args[i]), param.Type(), "")
		default:
			c.values[d] = t.converted(args[i], t.value(args[i]), param.Type())
		}
		t.checkQualifiers(call, d.Name(), d)
	}
	maps.Copy(t.rows, rows)
	t.callee = c
	return t.returned(call, blockItems(f.CompoundStatement))
}

// returned returns the value with which statements of the callee leave it.
func (t *translator) returned(call cc.Node, nodes []cc.Node) *loops.Expr {
	c := t.callee
	for i, node := range nodes {
		if declaration, ok := node.(*cc.Declaration); ok && declaresVariables(declaration) {
			t.bind(call, declaration)
			continue
		}
		n, _ := node.(*cc.Statement)
		if t.inlined++; t.inlined > maxInlined*maxCallDepth {
			refuse(t.pos(call), "write the computation in place", "the functions that the region calls have too many paths")
		}
		switch {
		case n == nil:
			refuse(t.pos(call), inlineHint, "%s declares more than plain variables", c.name)
		case n.Case == cc.StatementCompound:
			return t.returned(call, slices.Concat(blockItems(n.CompoundStatement), nodes[i+1:]))
		case n.Case == cc.StatementJump && n.JumpStatement.Case == cc.JumpStatementReturn && n.JumpStatement.ExpressionList != nil:
			return t.bounded(call, t.converted(n, t.value(n.JumpStatement.ExpressionList), c.result))
		case n.Case == cc.StatementSelection && n.SelectionStatement.Case != cc.SelectionStatementSwitch:
			arm := func(first *cc.Statement) *loops.Expr {
				rest := nodes[i+1:]
				if first != nil {
					rest = slices.Concat([]cc.Node{first}, rest)
				}
				return with(&t.optional, func() *loops.Expr { return t.returned(call, rest) })
			}
			choice := n.SelectionStatement
			return t.bounded(call, loops.Apply(loops.Select, t.condition(choice.ExpressionList), arm(choice.Statement), arm(choice.Statement2)))
		}
		break
	}
	refuse(t.pos(call), inlineHint, "the call to %s does more than compute a value", c.name)
	return nil
}

// bind gives the callee's variables the values that they are declared with.
func (t *translator) bind(call cc.Node, declaration *cc.Declaration) {
	for _, init := range initDeclarators(declaration) {
		d := init.Declarator
		if init.Initializer == nil || init.Initializer.Case != cc.InitializerExpr || contains[*cc.AttributeValue](declaration) {
			refuse(t.pos(call), inlineHint, "%s declares %s without a plain value", t.callee.name, d.Name())
		}
		t.checkQualifiers(call, d.Name(), d)
		t.callee.values[d] = t.bounded(call, t.converted(d, t.value(init.Initializer.AssignmentExpression), d.Type()))
	}
}

// bounded returns e unless it is too large. Each use of a variable repeats its value.
func (t *translator) bounded(call cc.Node, e *loops.Expr) *loops.Expr {
	size := 0
	e.Walk(func(*loops.Expr) bool { size++; return size <= maxInlined })
	if size > maxInlined {
		refuse(t.pos(call), "write the computation in place", "the value of %s has more than %d operations", t.callee.name, maxInlined)
	}
	return e
}

// pinCallee makes sure that the text of f means at the region what it does where it stands, and pins that.
func (t *translator) pinCallee(call cc.Node, f *cc.FunctionDefinition) {
	name, file := f.Declarator.Name(), t.sourceOf(f)
	open := file.index(f.CompoundStatement.Token.Position().Offset)
	outline := file.declarations()
	i := slices.IndexFunc(outline, func(d declaration) bool { return d.body == open })
	if i < 0 {
		refuse(t.pos(call), "write the function out", "a macro defines %s", name)
	}
	written := file.items[outline[i].first : outline[i].last+1]
	reached := t.history.reach(words(written))
	// The compiler's own flags and macros are known only in a build.
	varies := t.options.System == nil && (file.isOptional(open) && (file != t.source || !t.arms[open].holds(t.index(t.start))))
	if varies || reached["optimize"] || reached["_Pragma"] || slices.ContainsFunc(written, func(it item) bool { return it.directive() != "" }) ||
		file == t.source && slices.ContainsFunc(t.hazards, func(h hazard) bool { return h.start <= written[0].offset && written[0].offset < h.end }) {
		refuse(t.pos(call), "write the computation in place", "%s has or is under a directive, so its meaning may change from build to build", name)
	}
	own, hidden := declaredNames(f), declaredNames(t.fn.FunctionDefinition)
	for k, it := range written {
		isField := k > 0 && (written[k-1].text == "." || written[k-1].text == "->")
		if hidden[it.text] && !own[it.text] && !isField || len(t.history.changes[it.text]) > 1 {
			refuse(t.pos(call), "rename one of them", "%s means one thing in %s and another here", it.text, name)
		}
	}
	walk(f, func(n cc.Node) bool {
		if specifier, ok := n.(*cc.TypeSpecifier); ok && specifier.Case == cc.TypeSpecifierTypeName {
			t.pinSpecifiers(specifier)
		}
		return true
	})
	t.pinExpansions(code(written))
}

// isOptional reports whether item i is under an #if other than an include guard.
func (s *source) isOptional(i int) bool {
	arm := s.branches()[i]
	return arm.open > 0 || arm.open == 0 && arm.close != len(s.items)-1
}

func declaredNames(f *cc.FunctionDefinition) map[string]bool {
	names := map[string]bool{}
	walk(f, func(n cc.Node) bool {
		switch n := n.(type) {
		case *cc.Declarator:
			names[n.Name()] = n != f.Declarator
		case *cc.Enumerator:
			names[n.Token.SrcStr()] = true
		}
		return true
	})
	return names
}

// pinExpansions pins all the macros in the text of a callee, the values of constants included.
func (t *translator) pinExpansions(written []piece) {
	t.pinDefinitions(written)
	for _, p := range newExpander(t.macros, t.where).expand(written) {
		if p.constant != nil {
			t.pinText([]piece{{text: p.text}}, p.constant)
		} else if t.history.mayReplace(p.text) {
			t.pinPlain(&macro{name: p.text})
		}
	}
}
