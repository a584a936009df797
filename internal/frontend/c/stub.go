package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A stub lets a harness run a region, or a function, by itself. It defines
//
//	int polyloop_enter(int phase, void **port, const long *bytes);
//
// Phase 0 runs the code, and returns whether the user's own statements ran. Phase 1 copies data
// into the arrays that the program owns, and phase 2 copies it out again.

func orError[T any](pos diag.Pos, read func() T) (T, error) {
	result, problem := attempt(pos, read)
	if problem != nil {
		return result, problem
	}
	return result, nil
}

// StubOptions say how far a stub may depart from the program as it is written.
type StubOptions struct {
	// Varies reports whether the harness may choose another value for an integer constant.
	Varies func(name string, value int64) bool
	// Detached puts the harness's arrays, which have guard pages, in the place of global ones.
	Detached bool
}

// RegionStub returns the file up to the region's function, and in its place a function that has the
// region's variables as parameters and its text as body. Of what followed, only the functions that it calls remain.
func (f *File) RegionStub(region *loops.Region, opts StubOptions) (*loops.Stub, error) {
	return orError(region.Pos, func() *loops.Stub {
		u, fn := f.unit, f.function(region.Func)
		tokens := slices.DeleteFunc(slices.Clone(fn.tokens), func(t cc.Token) bool {
			return u.offset(t) < region.Start || region.End <= u.offset(t)
		})
		b := newBinder(u, fn, opts, region)
		b.inside = span{tokens[0].Seq(), tokens[len(tokens)-1].Seq()}
		b.bindPaths()
		b.bindInputs()
		b.markResults(region.Body)

		moved := *region
		heading := u.gaps[u.gapCount[fn.FunctionDefinition]-1]
		start := u.Items[(&site{unit: u}).declarationStart(heading.first, heading.last)].Offset
		text := u.Text[:start] + "\n" + u.MacroDirectives(start, region.Start) + b.localTypes()
		moved.FuncStart = len(text)
		text += b.opening()
		moved.Start = len(text)
		text += fmt.Sprintf("polyloop_own = 1;\n#line %d %s\n%s\n", u.Pos(region.Start).Line, cpp.Quote(u.Name), u.Text[region.Start:region.End])
		moved.End = len(text)
		text += "#line 1 \"generated\"\n" + b.closing() + f.laterCallees(tokens, region.End) + strings.Repeat("#endif\n", u.OpenConditionals(region.End))
		return &loops.Stub{Ports: b.ports, Region: &moved, File: f.withText(text)}
	})
}

// laterCallees returns the definitions, from an offset on, of the functions that some tokens lead to.
func (f *File) laterCallees(tokens []cc.Token, offset int) string {
	var text strings.Builder
	seen := map[string]bool{}
	for pending := slices.Clone(tokens); len(pending) > 0; pending = pending[1:] {
		name := pending[0].SrcStr()
		if seen[name] {
			continue
		}
		if seen[name] = true; f.Defines(name) {
			callee := f.function(name)
			pending = append(pending, callee.tokens...)
			if f.unit.offset(callee.FunctionDefinition) >= offset {
				text.WriteString(spellTokens(callee.DeclarationSpecifiers) + " " + spellTokens(callee.Declarator) + "\n")
				start, end := f.unit.offset(callee.CompoundStatement.Token), f.unit.offset(callee.CompoundStatement.Token2)+1
				fmt.Fprintf(&text, "#line %d %s\n%s\n", f.unit.Pos(start).Line, cpp.Quote(f.unit.Name), f.unit.Text[start:end])
			}
		}
	}
	return text.String()
}

// FunctionStub returns a stub that calls the function callee of another file, which may be this one.
// Its ports are those of this file's function name, and the two must have one signature.
func (f *File) FunctionStub(name string, other *File, callee string, regions []*loops.Region) (*loops.Stub, error) {
	return orError(diag.Pos{File: f.Name}, func() *loops.Stub {
		fn, called := f.function(name), other.function(callee)
		if got, want := signature(called), signature(fn); got != want {
			refuse(other.unit.Pos(other.unit.offset(called.Declarator)), "give both the same parameters and result",
				"%s is %s, but %s in %s is %s", callee, got, name, f.Name, want)
		}
		b := newBinder(f.unit, fn, StubOptions{Varies: func(string, int64) bool { return false }}, regions...)
		b.calls, b.inside = true, fn.span(fn.CompoundStatement)
		call := b.bindCall(callee)
		b.bindPaths()
		b.bindInputs()
		text := other.unit.Text + "\n\n" + b.opening() + "polyloop_own = 1;\n" + call + b.closing()
		return &loops.Stub{Ports: b.ports, File: other.withText(text)}
	})
}

// Macro returns what an object-like macro stands for at the end of the file, or "".
func (f *File) Macro(name string) string {
	var texts []string
	if m := f.unit.ast.Macros[name]; m != nil && !m.IsFnLike {
		for _, t := range m.ReplacementList() {
			texts = append(texts, t.SrcStr())
		}
	}
	return strings.Join(texts, " ")
}

// Defines reports whether the file itself defines a function.
func (f *File) Defines(name string) bool {
	d := f.unit.definition(name)
	return d != nil && f.unit.offset(d) >= 0
}

func (f *File) function(name string) *function {
	if !f.Defines(name) {
		refuse(diag.Pos{File: f.Name}, "", "the file defines no function %s", name)
	}
	return f.unit.function(f.unit.definition(name))
}

func (f *File) withText(text string) *loops.File {
	file := *f.File
	file.Text = []byte(text)
	return &file
}

// signature spells the type of a function, without what its callers do not notice.
func signature(fn *function) string {
	var spell func(cc.Type) string
	spell = func(typ cc.Type) string {
		switch element := elementOf(typ); {
		case typ.Kind() == cc.Ptr:
			return spell(element) + "*"
		case element != nil && typ.(*cc.ArrayType).IsVLA():
			return spell(element) + "[]"
		case element != nil:
			return fmt.Sprintf("%s[%d]", spell(element), typ.(*cc.ArrayType).Len())
		case basicName(typ) != "":
			return basicName(typ)
		}
		return typ.Kind().String()
	}
	typ := fn.Declarator.Type().(*cc.FunctionType)
	var params []string
	for _, p := range typ.Parameters() {
		params = append(params, spell(p.Type().Decay()))
	}
	return fmt.Sprintf("%s(%s)", spell(typ.Result()), strings.Join(params, ", "))
}

// Redefine returns text with another value in each #define of an object-like macro.
func Redefine(text []byte, name string, value int64) []byte {
	for _, it := range slices.Backward(slices.Collect(cpp.Lex(string(text)))) {
		if it.Directive() != "define" || len(it.Words) < 3 || it.Words[1].Text != name || !it.Words[2].Spaced {
			continue
		}
		last := it.Words[len(it.Words)-1]
		text = slices.Concat(text[:it.Words[2].Offset], fmt.Append(nil, value), text[last.Offset+len(last.Text):])
	}
	return text
}

// localTypes returns the declarations of the types and enumerators that the function makes
// before the region, in the blocks around it.
func (b *binder) localTypes() string {
	var blocks []*cc.CompoundStatement
	walk(b.fn.CompoundStatement, func(n cc.Node) bool {
		if block, ok := n.(*cc.CompoundStatement); ok && b.fn.span(block).holds(b.inside.first) {
			blocks = append(blocks, block)
		}
		return true
	})
	var text strings.Builder
	for _, block := range blocks {
		for _, item := range blockItems(block) {
			d, ok := item.(*cc.Declaration)
			if !ok || b.fn.span(d).last >= b.inside.first {
				continue
			}
			declared := initDeclarators(d)
			switch {
			case len(declared) > 0 && declared[0].Declarator.IsTypename() && !mentionsVariable(d):
				text.WriteString(spellTokens(d) + "\n")
			case contains[*cc.EnumeratorList](d.DeclarationSpecifiers) || contains[*cc.StructDeclarationList](d.DeclarationSpecifiers):
				text.WriteString(spellTokens(d.DeclarationSpecifiers) + ";\n")
			}
		}
	}
	return text.String()
}

func spellTokens(n cc.Node) string {
	var texts []string
	for _, t := range cc.NodeTokens(n) {
		texts = append(texts, t.SrcStr())
	}
	return strings.Join(texts, " ")
}

// opening returns the stub's own text up to the code under test.
func (b *binder) opening() string {
	params := append([]string{"int polyloop_phase", "void **polyloop_port", "const long *polyloop_bytes"}, b.parameters...)
	return lines(b.before...) +
		"static __attribute__((__noinline__)) int polyloop_region(" + strings.Join(params, ", ") + ") {\n" +
		lines("int polyloop_own = 0;") + lines(b.setup...) +
		lines("if (polyloop_phase) {") + lines(b.copies...) + lines("return 0;", "}")
}

// closing returns the stub's own text after the code under test.
func (b *binder) closing() string {
	args := append([]string{"polyloop_phase", "polyloop_port", "polyloop_bytes"}, b.arguments...)
	return lines(b.results...) + lines("return polyloop_own;", "}",
		"int polyloop_enter(int polyloop_phase, void **polyloop_port, const long *polyloop_bytes) {",
		"return polyloop_region("+strings.Join(args, ", ")+");", "}")
}

func lines(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, "\n") + "\n"
}
