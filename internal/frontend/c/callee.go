package c

import (
	"slices"

	"modernc.org/cc/v4"
)

// definitionOf returns the user's function that a call is sure to reach, or nil.
func (t *translator) definitionOf(call *cc.PostfixExpression) *cc.FunctionDefinition {
	d := declaratorOf(call.PostfixExpression)
	if d == nil || d.Type().Kind() != cc.Function {
		return nil
	}
	f := t.definition(d.Name())
	if f == nil || t.sourceOf(f) == nil || t.sourceOf(f).system {
		return nil
	}
	if t.libraryFunction(d.Name()).arity > 0 && !d.IsStatic() { // a compiler may use its own
		return nil
	}
	return f
}

func (u *unit) sourceOf(f *cc.FunctionDefinition) *source {
	if name := f.CompoundStatement.Token.Position().Filename; name != u.name {
		return u.headers[name]
	}
	return u.source
}

// admit makes sure that the text of a function means at the region what it does where it stands, and pins that.
func (t *translator) admit(call cc.Node, f *function) {
	if t.called[f.FunctionDefinition] {
		return
	}
	t.called[f.FunctionDefinition] = true
	file := t.sourceOf(f.FunctionDefinition)
	outline, open := file.declarations(), file.index(f.CompoundStatement.Token.Position().Offset)
	i := slices.IndexFunc(outline, func(d declaration) bool { return d.body == open })
	if i < 0 {
		refuse(t.pos(call), "write the function out", "a macro defines it")
	}
	written := file.items[outline[i].first : outline[i].last+1]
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
	t.pinExpansions(code(written))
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
	weak = weak || slices.ContainsFunc(t.items, func(it item) bool { return it.pragma() == "weak" })
	if weak || t.system.Defines("__PIC__") && !t.system.Defines("__PIE__") {
		refuse(t.pos(call), "make it static", "it may be replaced when the program is linked")
	}
	if t.options.System == nil {
		t.pin("#if !defined __PIC__ || defined __PIE__")
	}
}

// checkSettled refuses a function that another build may read or compile differently.
func (t *translator) checkSettled(call cc.Node, file *source, d declaration) {
	written := file.items[d.first : d.last+1]
	// The compiler's own flags and macros are known only in a build.
	varies := t.options.System == nil && file.isOptional(d.body) && (file != t.source || !t.arms[d.body].holds(t.index(t.start)))
	hasRules := file == t.source && slices.ContainsFunc(t.hazards, func(h hazard) bool { return h.start <= written[0].offset && written[0].offset < h.end })
	if varies || hasRules || t.hasOwnOptions(file.items[d.first:d.body]) || t.hasPragmaOperator(written) ||
		slices.ContainsFunc(written, func(it item) bool { return it.directive() != "" && !t.isHint(it) }) {
		refuse(t.pos(call), inlineHint, "it has or is under a directive, so its meaning may change from build to build")
	}
}

// checkWishes refuses a function whose loops the user wants kept apart.
func (t *translator) checkWishes(call cc.Node, f *function, file *source, d declaration) {
	heading := t.history.reach(words(file.items[d.first:d.body]))
	if contains[*cc.IterationStatement](f.CompoundStatement) && (heading["noinline"] || heading["__noinline__"] || d.first > 0 && file.items[d.first-1].isOff()) {
		refuse(t.pos(call), inlineHint, "it has loops, and is noinline or under #pragma polyloop off")
	}
}

// checkWords refuses a function with a name that means something else at the region, or nothing yet.
func (t *translator) checkWords(call cc.Node, f *function, file *source, written []item) {
	var unlike []string
	for k, it := range written {
		isField := k > 0 && (written[k-1].text == "." || written[k-1].text == "->")
		if !isField && !f.names[it.text] && (t.fn.names[it.text] || t.isDeclaredLater(it.text)) {
			unlike = append(unlike, it.text)
		}
	}
	run := file.runAt(written[0].offset)
	for word := range t.history.reach(words(written)) {
		if run == nil || !run.macros.lookup(word).equal(t.macros.lookup(word)) {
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

// isOptional reports whether item i is under an #if other than an include guard.
func (s *source) isOptional(i int) bool {
	arm := s.branches()[i]
	return arm.open > 0 || arm.open == 0 && arm.close != len(s.items)-1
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
