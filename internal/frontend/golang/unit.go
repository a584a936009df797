package golang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"polyloop/internal/diag"
)

// A unit is a file together with the rest of its package. Once it is checked nothing changes
// it, so regions may be read concurrently.
type unit struct {
	name       string
	text       []byte
	prefix     string
	fset       *token.FileSet
	file       *ast.File
	constraint constraint.Expr

	everyFile []*ast.File // of the package, whatever its constraint
	cgo       bool
	pkg       *types.Package
	info      *types.Info
	errors    []types.Error
	imported  map[string]*types.Package
	missing   map[string]error // the imports that failed

	declarations map[types.Object]ast.Node // at the top level, with methods
	unsettled    map[types.Object]bool     // those of them that another build may declare differently
}

const parseMode = parser.ParseComments | parser.SkipObjectResolution

func parse(name string, text []byte) (*unit, error) {
	if source := SourceOf(text); source != "" {
		return nil, diag.At(diag.Pos{File: name}, "the file is generated").WithHint("name its source, %s", source)
	}
	u := &unit{name: name, text: text, prefix: prefixFor(name), fset: token.NewFileSet()}
	var err error
	if u.file, err = parser.ParseFile(u.fset, name, text, parseMode); err != nil {
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			return nil, diag.At(diag.Pos{File: name, Line: list[0].Pos.Line, Column: list[0].Pos.Column}, "%s", list[0].Msg)
		}
		return nil, err
	}
	u.constraint = constraintOf(name, u.file)
	return u, nil
}

// prefixFor returns polyloopBoxBlur_ for box_blur.go. No prefix begins with another, so a name
// that the capitals would not tell from its like, such as boxBlur.go or conv_2d.go, adds a checksum.
func prefixFor(name string) string {
	stem, prefix := strings.TrimSuffix(filepath.Base(name), ".go"), "polyloop"
	for word := range strings.SplitSeq(asciiName(stem), "_") {
		if word != "" {
			prefix += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	if !regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*$`).MatchString(stem) {
		prefix += fmt.Sprintf("%08X", crc32.ChecksumIEEE([]byte(stem)))
	}
	return prefix + "_"
}

// check finds the types in the package. Errors count only within marked functions.
func (u *unit) check() error {
	ctx := buildFor(u.constraint)
	files, stubs, err := u.readPackage(ctx)
	if err != nil {
		return err
	}
	u.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{}}
	u.declarations, u.unsettled = map[types.Object]ast.Node{}, map[types.Object]bool{}
	if err := u.loadImports(files, ctx); err != nil {
		return err
	}
	config := types.Config{Importer: u, FakeImportC: true, Sizes: types.SizesFor("gc", "amd64"), Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			u.errors = append(u.errors, e)
		}
	}}
	slices.Reverse(stubs) // so that it is this file's twin that clashes with another's
	u.pkg, _ = config.Check(u.file.Name.Name, u.fset, slices.Concat(files, stubs), u.info)
	u.index(files)
	return nil
}

// readPackage returns the files that are built together with the unit's, which comes first,
// and stubs that declare the twins of them all.
func (u *unit) readPackage(ctx build.Context) (files, stubs []*ast.File, err error) {
	add := func(path string, text []byte, file *ast.File) {
		u.everyFile = append(u.everyFile, file)
		u.cgo = u.cgo || slices.Contains(importPaths(file), "C")
		if file == u.file || (isTest(u.name) || !isTest(path)) && admits(ctx, "x.go", constraintOf(path, file)) {
			files, stubs = append(files, file), append(stubs, u.stubs(path, text, file)...)
		}
	}
	add(u.name, u.text, u.file)
	err = eachFile(filepath.Dir(u.name), func(path string, text []byte) {
		if filepath.Ext(path) != ".go" || filepath.Base(path) == filepath.Base(u.name) || SourceOf(text) != "" {
			return
		}
		if file, _ := parser.ParseFile(u.fset, path, text, parseMode); file.Name.Name == u.file.Name.Name {
			add(path, text, file)
		}
	})
	return files, stubs, err
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// stubs returns a second copy of a file, if it needs one, that has only the signatures of its twins.
func (u *unit) stubs(path string, text []byte, file *ast.File) []*ast.File {
	if marked, _ := u.directives(file); len(marked) == 0 {
		return nil
	}
	stub, _ := parser.ParseFile(u.fset, path, text, parseMode)
	marked, _ := u.directives(stub)
	stub.Decls = slices.DeleteFunc(stub.Decls, func(decl ast.Decl) bool {
		group, ok := decl.(*ast.GenDecl)
		return !ok || group.Tok != token.IMPORT
	})
	for _, m := range marked {
		m.decl.Name.Name, m.decl.Body = m.Twin, nil
		stub.Decls = append(stub.Decls, m.decl)
	}
	return []*ast.File{stub}
}

func (u *unit) index(files []*ast.File) {
	for _, file := range files {
		c := constraintOf(u.pos(file.Package).File, file)
		note := func(id *ast.Ident, node ast.Node) {
			if object := u.info.Defs[id]; object != nil {
				u.declarations[object] = node
				u.unsettled[object] = c != nil && (u.constraint == nil || c.String() != u.constraint.String())
			}
		}
		for id, node := range declaredIn(file) {
			note(id, node)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				note(f.Name, f)
			}
		}
	}
}

// errorIn returns the first type error within n.
func (u *unit) errorIn(n ast.Node) error {
	for _, e := range u.errors {
		if spans(n, e.Pos) {
			return diag.At(u.pos(e.Pos), "%s", e.Msg)
		}
	}
	return nil
}

func (u *unit) pos(p token.Pos) diag.Pos {
	at := u.fset.PositionFor(p, false)
	return diag.Pos{File: at.Filename, Line: at.Line, Column: at.Column}
}

func (u *unit) offset(p token.Pos) int { return u.fset.PositionFor(p, false).Offset }
