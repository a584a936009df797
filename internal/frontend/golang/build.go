package golang

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// maxTags bounds the tags of a constraint whose combinations are tried.
const maxTags = 10

// constraintOf returns the condition under which a file is built, or nil.
func constraintOf(name string, file *ast.File) constraint.Expr {
	var modern, legacy constraint.Expr
	for _, group := range file.Comments {
		for _, c := range group.List {
			switch e, err := constraint.Parse(c.Text); {
			case err != nil || c.Pos() > file.Package:
			case constraint.IsGoBuild(c.Text):
				modern = e
			default:
				legacy = And(legacy, e)
			}
		}
	}
	if modern == nil {
		modern = legacy
	}
	stem, _, _ := strings.Cut(filepath.Base(name), ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	if n := len(words); n > 1 && isSystem(words[n-2]) && isArchitecture(words[n-1]) {
		modern = And(modern, &constraint.TagExpr{Tag: words[n-2]})
	}
	if n := len(words); n > 0 && (isSystem(words[n-1]) || isArchitecture(words[n-1])) {
		modern = And(modern, &constraint.TagExpr{Tag: words[n-1]})
	}
	return modern
}

// And returns the conjunction of two constraints, either of which may be nil.
func And(a, b constraint.Expr) constraint.Expr {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return &constraint.AndExpr{X: a, Y: b}
}

// go/build keeps its lists of systems and architectures to itself, but file names reveal them.
func isSystem(tag string) bool {
	return !admits(build.Context{GOARCH: "amd64"}, "x_"+strings.ReplaceAll(tag, "_", "")+"_amd64.go", nil)
}

func isArchitecture(tag string) bool {
	return !isSystem(tag) && !admits(build.Context{}, "x_"+strings.ReplaceAll(tag, "_", "")+".go", nil)
}

// admits reports whether a build includes a file with the given name and constraint.
func admits(ctx build.Context, name string, c constraint.Expr) bool {
	text := "package p\n"
	if c != nil {
		text = "//go:build " + c.String() + "\n\n" + text
	}
	ctx.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	match, _ := ctx.MatchFile("", name)
	return match
}

func usualBuild() build.Context {
	return build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true, ReleaseTags: build.Default.ReleaseTags}
}

// buildFor returns a build that meets a constraint. It does not depend on the machine at
// hand, and so neither does the generated code.
func buildFor(c constraint.Expr) build.Context {
	systems, architectures, others := []string{"linux", "windows", "darwin"}, []string{"amd64", "arm64"}, []string{"cgo"}
	if c != nil {
		c.Eval(func(tag string) bool {
			switch {
			case isSystem(tag):
				systems = append(systems, tag)
			case isArchitecture(tag):
				architectures = append(architectures, tag)
			case tag != "unix" && !slices.Contains(others, tag) && len(others) < maxTags:
				others = append(others, tag)
			}
			return true
		})
	}
	ctx := usualBuild()
	for subset := range 1 << len(others) {
		ctx.CgoEnabled, ctx.BuildTags = subset&1 == 0, nil
		for i, tag := range others[1:] {
			if subset>>(i+1)&1 == 1 {
				ctx.BuildTags = append(ctx.BuildTags, tag)
			}
		}
		for _, ctx.GOOS = range systems {
			for _, ctx.GOARCH = range architectures {
				if admits(ctx, "x.go", c) {
					return ctx
				}
			}
		}
	}
	return usualBuild()
}

// languageOf returns the version of Go in the go.mod above a file, if there is one.
func languageOf(name string) string {
	dir, _ := filepath.Abs(name)
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err != nil {
			continue
		}
		if module, err := modfile.ParseLax("go.mod", text, nil); err == nil && module.Go != nil {
			return "go" + module.Go.Version
		}
		return "go1.16" // as the go command assumes
	}
	return ""
}
