package c

import (
	"slices"

	"polyloop/internal/frontend/c/cpp"

	"modernc.org/cc/v4"
)

// definitionOf returns the user's function that a call is sure to reach, or nil.
func (t *translator) definitionOf(call *cc.PostfixExpression) *cc.FunctionDefinition {
	d := declaratorOf(call.PostfixExpression)
	if d == nil || d.Type().Kind() != cc.Function {
		return nil
	}
	f := t.definition(d.Name())
	if f == nil || t.sourceOf(f) == nil || t.sourceOf(f).System {
		return nil
	}
	if t.libraryFunction(d.Name()).arity > 0 && !d.IsStatic() { // a compiler may use its own
		return nil
	}
	return f
}

func (u *unit) sourceOf(f *cc.FunctionDefinition) *cpp.Source {
	if name := f.CompoundStatement.Token.Position().Filename; name != u.Name {
		return u.headers[name]
	}
	return u.Source
}

// admit makes sure that the text of a function means at the region what it does where it stands, and pins that.
func (t *translator) admit(call cc.Node, f *function) {
	if t.called[f.FunctionDefinition] {
		return
	}
	t.called[f.FunctionDefinition] = true
	file := t.sourceOf(f.FunctionDefinition)
	outline, open := file.Declarations(), file.Index(f.CompoundStatement.Token.Position().Offset)
	i := slices.IndexFunc(outline, func(d cpp.Declaration) bool { return d.Body == open })
	if i < 0 {
		refuse(t.pos(call), "write the function out", "a macro defines it")
	}
	written := file.Items[outline[i].First : outline[i].Last+1]
	t.checkLinkage(call, f)
	t.checkSettled(call, file, outline[i])
	t.checkWishes(call, f, file, outline[i])
	t.checkWords(call, f, file, written)
	walk(f.FunctionDefinition, func(n cc.Node) bool {
		if specifier, ok := n.(*cc.TypeSpecifier); ok && specifier.Case == cc.TypeSpecifierTypeName {
			t.pinSpecifiers(specifier)
		}
		return true
	})
	t.pinExpansions(withoutActiveAsserts(f, cpp.Code(written)))
}

// checkLinkage refuses a function that the linker or the loader may replace: a weak one, or
// in a shared library any that is not static.
func (t *translator) checkLinkage(call cc.Node, f *function) {
	name, static, weak := f.Declarator.Name(), false, false
	for _, n := range t.ast.Scope.Nodes[name] {
		if d, ok := n.(*cc.Declarator); ok {
			attributes := d.Type().Attributes()
			static, weak = static || d.IsStatic(), weak || attributes != nil && attributes.Weak()
		}
	}
	if static {
		return
	}
	weak = weak || slices.ContainsFunc(t.Items, func(it cpp.Item) bool { return it.Pragma() == "weak" })
	if weak || t.system.Defines("__PIC__") && !t.system.Defines("__PIE__") {
		refuse(t.pos(call), "make it static", "it may be replaced when the program is linked")
	}
	if t.options.System == nil {
		t.pin("#if !defined __PIC__ || defined __PIE__")
	}
}

// checkSettled refuses a function that another build may read or compile differently.
func (t *translator) checkSettled(call cc.Node, file *cpp.Source, d cpp.Declaration) {
	written := file.Items[d.First : d.Last+1]
	// The compiler's own flags and macros are known only in a build.
	varies := t.options.System == nil && file.IsOptional(d.Body) && (file != t.Source || !t.arms[d.Body].Holds(t.Index(t.start)))
	hasRules := file == t.Source && slices.ContainsFunc(t.hazards, func(h hazard) bool { return h.start <= written[0].Offset && written[0].Offset < h.end })
	if varies || hasRules || t.hasOwnOptions(file.Items[d.First:d.Body]) || t.hasPragmaOperator(written) ||
		slices.ContainsFunc(written, func(it cpp.Item) bool { return it.Directive() != "" && !t.isHint(it) }) {
		refuse(t.pos(call), inlineHint, "it has or is under a directive, so its meaning may change from build to build")
	}
}

// checkWishes refuses a function whose loops the user wants kept apart.
func (t *translator) checkWishes(call cc.Node, f *function, file *cpp.Source, d cpp.Declaration) {
	heading := t.history.Reach(cpp.Words(file.Items[d.First:d.Body]))
	if contains[*cc.IterationStatement](f.CompoundStatement) && (heading["noinline"] || heading["__noinline__"] || d.First > 0 && isOff(file.Items[d.First-1])) {
		refuse(t.pos(call), inlineHint, "it has loops, and is noinline or under #pragma polyloop off")
	}
}

// checkWords refuses a function with a name that means something else at the region, or nothing yet.
func (t *translator) checkWords(call cc.Node, f *function, file *cpp.Source, written []cpp.Item) {
	var unlike []string
	for k, it := range written {
		isField := k > 0 && (written[k-1].Text == "." || written[k-1].Text == "->")
		if !isField && !f.names[it.Text] && (t.fn.names[it.Text] || t.isDeclaredLater(it.Text)) {
			unlike = append(unlike, it.Text)
		}
	}
	run := file.RunAt(written[0].Offset)
	for word := range t.history.Reach(cpp.Words(written)) {
		if run == nil || !run.Macros.Lookup(word).Equal(t.macros.Lookup(word)) {
			unlike = append(unlike, word)
		}
	}
	if len(unlike) > 0 {
		refuse(t.pos(call), "rename one of them, or move the function above the region", "%s means one thing in it and another here", slices.Min(unlike))
	}
}

// isDeclaredLater reports whether the file declares a name only after the region. Functions do not count.
func (t *translator) isDeclaredLater(name string) bool {
	nodes := t.ast.Scope.Nodes[name]
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n cc.Node) bool {
		d, ok := n.(*cc.Declarator)
		return ok && d.Type().Kind() == cc.Function || t.fn.span(n).first < t.span.first
	})
}

// pinExpansions pins all the macros in the text of a callee, the values of constants included.
func (t *translator) pinExpansions(written []cpp.Piece) {
	t.pinDefinitions(written)
	for _, p := range cpp.NewExpander(t.macros, t.where).Expand(written) {
		if p.Constant != nil {
			t.pinText([]cpp.Piece{{Text: p.Text}}, p.Constant)
		} else if t.history.MayReplace(p.Text) {
			t.pinPlain(&cpp.Macro{Name: p.Text})
		}
	}
}
