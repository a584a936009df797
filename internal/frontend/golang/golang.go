// Package golang reads the functions of a Go file that carry a directive,
//
//	//polyloop:optimize MatMul
//	func matMul(m, n, k int, a, b, c []float64) {
//
// and turns their loops into the neutral loop tree. Slices, structs and small functions
// dissolve on the way, and whatever may panic leaves a loops.Require behind.
package golang

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A File is a Go source file with what a file of twins must know about its package.
type File struct {
	*loops.File
	Package    string
	Constraint constraint.Expr // under which it is built, its name included; nil for always
	Language   string          // the version of Go that its module asks for, as in "go1.21"; may be empty
	Cgo        bool            // whether any file of the package uses cgo
	Functions  []*Function

	// Prefix begins every generated name. Sources and pins may call functions that the twins must
	// bring: Prefix+"Bit" makes a bool a uint8, Prefix+"Text" makes a string a []byte,
	// Prefix+"Longest" measures the rows of a slice of slices, and Prefix+"Like" compares two types.
	Prefix string

	unit *unit // which has types only if there are Functions
}

// A Function is one that has a directive.
type Function struct {
	Directive
	Name  string // as it is declared
	Label string // its name in nests and plans, which tells methods of one name apart
	Pos   diag.Pos

	Start, NameStart, End int      // byte offsets of "func", of its name, and after its body
	Imports               []Import // those that it uses

	decl *ast.FuncDecl
}

// Answers reports whether a name from the command line stands for f. The empty one stands for all.
func (f *Function) Answers(name string) bool {
	return slices.Contains([]string{"", f.Name, f.Twin, f.Label}, name)
}

// An Import is a package under the name that a file gives it.
type Import struct{ Name, Path string }

// Parse reads a file in the context of its package, which need not compile yet: generated
// files are ignored, and the twins that directives ask for are taken to exist.
func Parse(name string, text []byte) (*File, error) {
	u, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	file := &File{File: &loops.File{Name: name, Text: text}, Package: u.file.Name.Name, Constraint: u.constraint, Prefix: u.prefix, unit: u}
	marked, err := u.directives(u.file)
	if err != nil || len(marked) == 0 {
		return file, err
	}
	if err := u.check(); err != nil {
		return nil, err
	}
	file.Language, file.Cgo, file.Taken = languageOf(name), u.cgo, u.taken()
	for _, m := range marked {
		f, err := u.function(m, marked)
		if err != nil {
			return nil, err
		}
		file.Functions = append(file.Functions, f)
		file.Nests = append(file.Nests, u.nestsOf(m.decl, f.Label)...)
		for _, imported := range f.Imports {
			file.Taken[imported.Name] = file.Taken[imported.Name] || imported.Name != imported.Path
		}
	}
	return file, nil
}

func (u *unit) function(m markedFunc, all []markedFunc) (*Function, error) {
	if err := u.checkTwin(m); err != nil {
		return nil, err
	}
	d := m.decl
	f := &Function{Directive: m.Directive, Name: d.Name.Name, Label: asciiName(d.Name.Name), Pos: u.pos(d.Name.Pos()),
		Start: u.offset(d.Type.Func), NameStart: u.offset(d.Name.Pos()), End: u.offset(d.End()), decl: d}
	namesake := func(other markedFunc) bool { return other.decl != d && asciiName(other.decl.Name.Name) == f.Label }
	if slices.ContainsFunc(all, namesake) {
		f.Label = asciiName(receiverName(d) + "." + m.Twin)
	}
	var err error
	if f.Imports, err = u.importsOf(d); err != nil {
		return nil, err
	}
	return f, u.errorIn(d)
}

// importsOf returns the imports that a copy of a function needs.
func (u *unit) importsOf(d *ast.FuncDecl) ([]Import, error) {
	var imports []Import
	selected := map[*ast.Ident]bool{}
	for n := range ast.Preorder(d) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			selected[selector.Sel] = true
		}
		id, _ := n.(*ast.Ident)
		var imported Import
		switch object := u.info.Uses[id].(type) {
		case nil:
		case *types.PkgName:
			imported = Import{id.Name, object.Imported().Path()}
		default:
			if from := object.Pkg(); !selected[id] && from != nil && from != u.pkg && object.Parent() == from.Scope() {
				imported = Import{".", from.Path()}
			}
		}
		if imported.Path == "C" {
			return nil, diag.At(u.pos(id.Pos()), "%s uses cgo, so it cannot be copied to another file", d.Name.Name).
				WithHint("move its loops to a function that does not mention C")
		}
		if err := u.missing[imported.Path]; err != nil {
			return nil, diag.At(u.pos(id.Pos()), "cannot load %s: %v", imported.Path, err)
		}
		if imported.Path != "" && !slices.Contains(imports, imported) {
			imports = append(imports, imported)
		}
	}
	return imports, nil
}

// taken returns the names that generated code must not declare.
func (u *unit) taken() map[string]bool {
	taken := map[string]bool{}
	for _, file := range u.everyFile {
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && strings.HasPrefix(id.Name, u.prefix) {
				taken[id.Name] = true
			}
		}
		for id := range declaredIn(file) {
			taken[id.Name] = true
		}
	}
	return taken
}

// declaredIn yields the names at the top level of a file, methods aside, with their declarations.
func declaredIn(file *ast.File) func(yield func(*ast.Ident, ast.Node) bool) {
	return func(yield func(*ast.Ident, ast.Node) bool) {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				if f.Recv == nil && !yield(f.Name, f) {
					return
				}
				continue
			}
			group, ok := decl.(*ast.GenDecl)
			for i := 0; ok && i < len(group.Specs); i++ {
				var names []*ast.Ident
				var node ast.Node = group.Specs[i]
				switch spec := node.(type) {
				case *ast.TypeSpec:
					names = []*ast.Ident{spec.Name}
				case *ast.ValueSpec:
					if names = spec.Names; group.Tok == token.CONST && spec.Values == nil {
						node = group // it repeats an earlier expression
					}
				}
				if slices.ContainsFunc(names, func(name *ast.Ident) bool { return !yield(name, node) }) {
					return
				}
			}
		}
	}
}

// asciiName returns an identifier that resembles text, such as m_rows for m.rows.
func asciiName(text string) string {
	text = strings.ReplaceAll(text, "[int64(", "[")
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isASCIIWord(r) }), "_")
	if name == "" || name == "_" || name[0] <= '9' {
		return "v" + name
	}
	return name
}

func isASCIIWord(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
