package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A Stub is a file with one more function, through which a harness's driver runs some code:
//
//	func polyloopStub(polyloopPorts polyloopBinder) (run, finish func())
//
// It connects variables to the ports. Then run may be called many times, and finish stores the
// results. The user's own statements set polyloopOwn.
type Stub struct {
	Ports  []*loops.Port
	File   *File
	Region *loops.Region // where the region stands in File; nil if the code is a function
}

// A Stubber is a file that makes stubs.
type Stubber struct{ *File }

// NewStubber reads a file as Parse does.
func NewStubber(name string, text []byte) (*Stubber, error) {
	file, err := Parse(name, text)
	return &Stubber{file}, err
}

// The names of the function that holds a region, and of its twin.
const (
	stubFunction = "polyloopRegion"
	stubTwin     = "polyloopRegionFast"
)

// RegionStub copies a region into a function of its own, which has a twin. With fast set, the stub calls that.
func (f *Stubber) RegionStub(region *loops.Region, fast bool) (*Stub, error) {
	b := f.newBinder(region)
	roots, closures := b.rootsIn(b.start, b.end)
	if err := b.bind(roots, b.translator); err != nil {
		return nil, err
	}
	var params, args, results, returned, outputs []string
	for _, root := range roots {
		name, typ := root.Name(), b.spellType(root.Type())
		if _, isArray := root.Type().Underlying().(*types.Array); isArray {
			params, args = append(params, name+" *"+typ), append(args, "&"+name)
			continue
		}
		params, args = append(params, name+" "+typ), append(args, name)
		if b.results[root] {
			results, returned, outputs = append(results, typ), append(returned, name), append(outputs, "polyloopOut"+name)
			b.setup = append(b.setup, fmt.Sprintf("var polyloopOut%s %s", name, typ))
			b.finish = slices.Insert(b.finish, 0, fmt.Sprintf("%s = polyloopOut%[1]s", name))
		}
	}

	moved, lifted := *region, *b.marked
	lifted.Name, lifted.Twin = stubFunction, stubTwin
	text := string(f.Text) + "\n\n" + b.localDeclarations(token.TYPE) + "//go:noinline\n"
	lifted.Start, lifted.NameStart = len(text), len(text)+len("func ")
	typeParams, typeArgs := b.typeLists()
	text += fmt.Sprintf("func %s(%s) (%s) {\n%s", stubFunction+typeParams, strings.Join(params, ", "), strings.Join(results, ", "), b.localDeclarations(token.CONST)+closures)
	moved.Start = len(text)
	text += fmt.Sprintf("polyloopOwn = true\n//line %s:%d\n%s\n", b.lineName(), b.pos(b.start).Line, f.Text[region.Start:region.End])
	moved.End = len(text)
	text += "\nreturn " + strings.Join(returned, ", ") + "\n}"
	lifted.End = len(text)

	callee := stubFunction
	if fast {
		callee = stubTwin
	}
	var err error
	if lifted.Imports, err = b.importsIn(text[lifted.Start:]); err != nil {
		return nil, err
	}
	file := f.withText(text + b.stub(outputs, callee+typeArgs, args))
	file.Functions = append(slices.Clip(f.Functions), &lifted)
	return &Stub{Ports: b.ports, File: file, Region: &moved}, nil
}

// FunctionStub returns a stub that calls the function callee of another file, which may be this
// one. Its ports are those of the function that holds the regions.
func (f *Stubber) FunctionStub(regions []*loops.Region, other *Stubber, callee string) (*Stub, error) {
	b := f.newBinder(regions[0])
	b.calls = true
	signature := b.info.Defs[b.decl.Name].Type().(*types.Signature)
	roots := slices.Collect(signature.Params().Variables())
	var args, outputs []string
	for _, param := range roots {
		if param.Name() == "" || param.Name() == "_" {
			return nil, diag.At(b.pos(param.Pos()), "no data can be made for a parameter without a name")
		}
		args = append(args, param.Name())
	}
	if signature.Variadic() {
		args[len(args)-1] += "..."
	}
	if receiver := signature.Recv(); receiver != nil {
		roots, callee = append(roots, receiver), receiver.Name()+"."+callee
	}
	var translators []*translator
	for _, region := range regions {
		_, t := f.reread(region)
		translators = append(translators, t)
	}
	if err := b.bind(roots, translators...); err != nil {
		return nil, err
	}
	for result := range signature.Results().Variables() {
		output := fmt.Sprint("polyloopOut", len(outputs))
		b.setup, outputs = append(b.setup, fmt.Sprintf("var %s %s; _ = %[1]s", output, b.spellType(result.Type()))), append(outputs, output)
		if typ := b.storedAs(result.Type()); typ != 0 {
			p := b.newPort(loops.ResultName, typ)
			p.LiveOut = true
			b.finish = append(b.finish, b.order("keep", p, output))
		}
	}
	return &Stub{Ports: b.ports, File: other.withText(string(other.Text) + b.stub(outputs, callee, args))}, nil
}

// Declaration returns the offset of the function or method with a name, or false.
func (f *Stubber) Declaration(name string) (int, bool) {
	for _, decl := range f.unit.file.Decls {
		if d, ok := decl.(*ast.FuncDecl); ok && d.Name.Name == name && d.Body != nil {
			return f.unit.offset(d.Type.Func), true
		}
	}
	return 0, false
}

// InModule reports whether there is a go.mod above a file.
func InModule(name string) bool { return languageOf(name) != "" }

func (f *Stubber) withText(text string) *File {
	file, plain := *f.File, *f.File.File
	plain.Text, file.File = []byte(text), &plain
	if plain.Taken == nil { // as it is in a file without directives
		plain.Taken = map[string]bool{}
	}
	return &file
}

func (b *binder) stub(outputs []string, callee string, args []string) string {
	call := callee + "(" + strings.Join(args, ", ") + ")"
	if len(outputs) > 0 {
		call = strings.Join(outputs, ", ") + " = " + call
	}
	return fmt.Sprintf("\n\nfunc polyloopStub(polyloopPorts polyloopBinder) (func(), func()) {\n%s\nreturn func() { %s }, func() {\n%s\n}\n}\n",
		strings.Join(b.setup, "\n"), call, strings.Join(b.finish, "\n"))
}

// rootsIn returns the variables of the function that the code between two places uses but does not
// declare. Closures are not among them: it returns their definitions, and adds what they capture.
func (b *binder) rootsIn(start, end token.Pos) (roots []*types.Var, closures string) {
	seen := map[*types.Var]bool{}
	var visit func(start, end token.Pos)
	visit = func(start, end token.Pos) {
		for n := range ast.Preorder(b.decl.Body) {
			id, _ := n.(*ast.Ident)
			v, ok := b.info.Uses[id].(*types.Var)
			if !ok || id.Pos() < start || id.Pos() >= end || v.Pos() < b.decl.Pos() || v.Pos() >= start || v.IsField() || seen[v] {
				continue
			}
			if seen[v] = true; b.closures[v] == nil {
				roots = append(roots, v)
				continue
			}
			visit(b.closures[v].Pos(), b.closures[v].End())
			closures += v.Name() + " := " + b.textOf(b.closures[v]) + "\n"
		}
	}
	visit(start, end)
	return roots, closures
}

func (u *unit) textOf(n ast.Node) string { return string(u.text[u.offset(n.Pos()):u.offset(n.End())]) }

// localDeclarations returns the function's own constants or types that are visible at the region.
func (b *binder) localDeclarations(kind token.Token) string {
	var text strings.Builder
	for n := range ast.Preorder(b.decl.Body) {
		if d, ok := n.(*ast.GenDecl); ok && d.Tok == kind && d.End() <= b.start && b.pkg.Scope().Innermost(d.Pos()).Contains(b.start) {
			text.WriteString(b.textOf(d) + "\n")
		}
	}
	return text.String()
}

// importsIn returns those of the file's imports that the text of a function needs.
func (b *binder) importsIn(function string) ([]Import, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+function, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			used[types.ExprString(selector.X)] = true
		}
	}
	return slices.DeleteFunc(b.imports(), func(i Import) bool { return !used[i.Name] }), nil
}

func (b *binder) lineName() string {
	name, err := filepath.Abs(b.name)
	if err != nil {
		return b.name
	}
	return name
}

func (b *binder) imports() []Import {
	var imports []Import
	for _, spec := range b.file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			imports = append(imports, Import{spec.Name.Name, path})
		} else if p := b.imported[path]; p != nil {
			imports = append(imports, Import{p.Name(), path})
		}
	}
	return imports
}

func (b *binder) spellType(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		for _, imported := range b.imports() {
			if imported.Path == p.Path() {
				return strings.TrimPrefix(imported.Name, ".")
			}
		}
		return ""
	})
}
