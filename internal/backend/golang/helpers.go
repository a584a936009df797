package golang

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

//go:embed support/scalar.go support/scratch.go support/apart.go support/team.go support/stack.go support/site.go
var supportFiles embed.FS

// A helper is a declaration of package support. A method has the name of its type.
type helper struct{ name, text string }

// readHelpers returns the declarations of package support, with the prefix on their names.
func readHelpers(prefix string) []helper {
	var helpers []helper
	var names []string
	entries, _ := supportFiles.ReadDir("support") // the files are compiled and embedded, so nothing fails
	for _, entry := range entries {
		text, _ := supportFiles.ReadFile("support/" + entry.Name())
		file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments)
		for _, d := range file.Decls {
			if name, start := declared(d); name != "" {
				names = append(names, name)
				helpers = append(helpers, helper{prefix + name, string(text[start-file.FileStart : d.End()-file.FileStart])})
			}
		}
	}
	mention := regexp.MustCompile(`([^.\w]|\.\.\.)(` + strings.Join(names, "|") + `)\b`)
	for i, h := range helpers {
		helpers[i].text = mention.ReplaceAllString(h.text, "${1}"+prefix+"${2}")
	}
	return helpers
}

// declared returns the name of a declaration, or "" for imports, and the start of its comment.
func declared(d ast.Decl) (name string, start token.Pos) {
	var doc *ast.CommentGroup
	switch d := d.(type) {
	case *ast.FuncDecl:
		if name, doc = d.Name.Name, d.Doc; d.Recv != nil {
			name = d.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name
		}
	case *ast.GenDecl:
		switch spec := d.Specs[0].(type) {
		case *ast.TypeSpec:
			name, doc = spec.Name.Name, d.Doc
		case *ast.ValueSpec:
			name, doc = spec.Names[0].Name, d.Doc
		}
	}
	if doc != nil {
		return name, doc.Pos()
	}
	return name, d.Pos()
}

// helper returns the generated name of a declaration of package support.
func (l *Library) helper(name string) string { return l.Prefix + name }

// helpersFor returns the declarations that some code needs, directly or not.
func (l *Library) helpersFor(code string) string {
	needed, word := map[string]bool{}, regexp.MustCompile(regexp.QuoteMeta(l.Prefix)+`\w+`)
	var need func(code string)
	need = func(code string) {
		for _, name := range word.FindAllString(code, -1) {
			if needed[name] {
				continue
			}
			needed[name] = true
			for _, h := range l.helpers {
				if h.name == name {
					need(l.withBuiltins(h.text))
				}
			}
		}
	}
	need(code)
	var text string
	for _, h := range l.helpers {
		if needed[h.name] {
			text += h.text + "\n\n"
		}
	}
	return text
}

// withBuiltins replaces the calls of min and max if the package has its own.
func (l *Library) withBuiltins(code string) string {
	for _, pair := range [][2]string{{"min", "Least"}, {"max", "Greatest"}} {
		if l.Taken[pair[0]] {
			code = regexp.MustCompile(`\b`+pair[0]+`\(`).ReplaceAllString(code, l.helper(pair[1])+"(")
		}
	}
	return code
}

// importPaths lists the packages that generated code may use.
func importPaths() []string {
	return []string{"cmp", "math", "math/bits", "os", "runtime", "slices", "sort", "strings", "sync", "sync/atomic", "unsafe"}
}

// goPart finds the imports of some code, and renames those whose names the package has taken.
func (l *Library) goPart(suffix, constraint, code string) Part {
	imports := map[string]string{}
	selector := regexp.MustCompile(`//.*|"(\\.|[^"\\])*"|\b\w+\.\b`) // comments and strings are passed over
	code = selector.ReplaceAllStringFunc(l.withBuiltins(code), func(match string) string {
		for _, imported := range importPaths() {
			if name := path.Base(imported); match == name+"." {
				if l.Taken[name] {
					name = l.Prefix + "_" + name
				}
				imports[imported] = name
				return name + "."
			}
		}
		return match
	})
	part := Part{Suffix: suffix, Constraint: constraint, Text: code}
	for _, imported := range slices.Sorted(maps.Keys(imports)) {
		part.Imports = append(part.Imports, Import{Name: imports[imported], Path: imported})
	}
	return part
}
