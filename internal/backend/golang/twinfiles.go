package golang

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"go/format"
	"go/version"
	"path"
	"slices"
	"strings"

	frontend "polyloop/internal/frontend/golang"
)

// leastLanguage is the version of Go that generated code is written in.
const leastLanguage = "go1.21"

// A File is a generated file.
type File struct {
	Path string // beside the source
	Text []byte
}

// Files returns the generated files. The first holds the twins.
func (t *Twins) Files() ([]File, error) {
	var twins string
	var imports []Import
	for _, f := range t.source.Functions {
		twins, imports = twins+t.twin(f), append(imports, f.Imports...)
	}
	parts := []Part{{Suffix: ".go"}}
	if len(t.sites) > 0 {
		parts = t.library.Parts(twins)
	}
	parts[0].Text, parts[0].Imports = twins+parts[0].Text, append(parts[0].Imports, imports...)
	var files []File
	for _, part := range parts {
		text, err := t.layOut(part)
		if err != nil {
			return nil, fmt.Errorf("internal error: the code for %s is not valid Go: %w", t.path(part), err)
		}
		files = append(files, File{t.path(part), text})
	}
	return files, nil
}

// path returns blur_polyloop.go for blur.go, and blur_polyloop_test.go for blur_test.go.
func (t *Twins) path(part Part) string {
	if stem, isTest := strings.CutSuffix(t.source.Name, "_test.go"); isTest {
		return stem + "_polyloop" + strings.TrimSuffix(part.Suffix, ".go") + "_test.go"
	}
	return strings.TrimSuffix(t.source.Name, ".go") + "_polyloop" + part.Suffix
}

func (t *Twins) layOut(part Part) ([]byte, error) {
	condition := t.source.Constraint
	if part.Constraint != "" {
		own, err := constraint.Parse("//go:build " + part.Constraint)
		if err != nil {
			return nil, err
		}
		condition = frontend.And(condition, own)
	}
	if language := t.source.Language; language != "" && version.Compare(language, leastLanguage) < 0 && len(t.sites) > 0 {
		condition = frontend.And(condition, &constraint.TagExpr{Tag: leastLanguage})
	}
	head := frontend.Header(t.source.Name) + "\n"
	if condition != nil {
		head += "//go:build " + condition.String() + "\n\n"
	}
	if !strings.HasSuffix(part.Suffix, ".go") {
		return []byte(head + part.Text), nil
	}
	return format.Source([]byte(head + "package " + t.source.Package + "\n\n" + importBlock(part.Imports) + part.Text))
}

func importBlock(imports []Import) string {
	if len(imports) == 0 {
		return ""
	}
	var lines []string
	for _, imported := range slices.SortedFunc(slices.Values(imports), func(a, b Import) int { return cmp.Compare(a.Path, b.Path) }) {
		line := fmt.Sprintf("%q\n", imported.Path)
		isKnown := imported.Name == imported.Path || slices.Contains(importPaths(), imported.Path) // to be named after its path
		if imported.Name != "" && (!isKnown || imported.Name != path.Base(imported.Path)) {
			line = imported.Name + " " + line
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return "import (\n" + strings.Join(lines, "") + ")\n\n"
}
