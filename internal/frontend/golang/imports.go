package golang

import (
	"errors"
	"go/ast"
	"go/build"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"polyloop/internal/diag"
)

func importPaths(files ...*ast.File) []string {
	var paths []string
	for _, file := range files {
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (u *unit) loadImports(files []*ast.File, ctx build.Context) error {
	u.imported, u.missing = map[string]*types.Package{"unsafe": types.Unsafe}, map[string]error{}
	paths := slices.DeleteFunc(importPaths(files...), func(path string) bool { return path == "C" || path == "unsafe" })
	if len(paths) == 0 {
		return nil
	}
	config := &packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedModule | packages.NeedTypes,
		Dir: filepath.Dir(u.name), Fset: u.fset}
	if usual := usualBuild(); ctx.GOOS != usual.GOOS || ctx.GOARCH != usual.GOARCH {
		config.Env = append(os.Environ(), "GOOS="+ctx.GOOS, "GOARCH="+ctx.GOARCH)
	}
	loaded, err := load(config, paths...)
	if slices.ContainsFunc(loaded, isInlined) {
		config.Mode, config.Overlay = config.Mode|packages.NeedSyntax|packages.NeedTypesInfo, withTwins(loaded)
		loaded, err = load(config, paths...)
	}
	if err != nil {
		return diag.At(diag.Pos{File: u.name}, "cannot load the imports: %s", strings.TrimSpace(err.Error()))
	}
	for _, p := range loaded {
		// A package may have errors and yet declare all that is needed.
		if len(p.Errors) > 0 && (p.Types == nil || p.Types.Scope().Len() == 0) {
			u.missing[p.ID] = errors.New(p.Errors[0].Msg)
		} else {
			u.imported[p.ID] = p.Types
		}
		if isInlined(p) && len(p.Errors) == 0 {
			u.adopt(p)
		}
	}
	return nil
}

func isOwn(p *packages.Package) bool { return p.Module != nil && p.Module.Main }

// isInlined reports whether the functions of a package may be inlined. Those of another module
// could change with its version, and leave the twins behind.
func isInlined(p *packages.Package) bool { return isOwn(p) || p.ID == "image" || p.ID == "image/color" }

// adopt makes the declarations of another package known like those of the unit's own.
func (u *unit) adopt(p *packages.Package) {
	maps.Copy(u.info.Types, p.TypesInfo.Types)
	maps.Copy(u.info.Defs, p.TypesInfo.Defs)
	maps.Copy(u.info.Uses, p.TypesInfo.Uses)
	maps.Copy(u.info.Selections, p.TypesInfo.Selections)
	maps.Copy(u.info.Instances, p.TypesInfo.Instances)
	u.index(p.Syntax)
}

// Import makes a unit a types.Importer.
func (u *unit) Import(path string) (*types.Package, error) {
	if p := u.imported[path]; p != nil {
		return p, nil
	}
	return nil, errors.New("the package did not load")
}

// withTwins returns an overlay in which the packages of the main module declare their twins,
// whatever the state of their generated files. It is empty if they have none.
func withTwins(loaded []*packages.Package) map[string][]byte {
	overlay := map[string][]byte{}
	for _, p := range loaded {
		if !isOwn(p) {
			continue
		}
		_ = eachFile(p.Dir, func(path string, text []byte) { // if that fails, so has loading
			if SourceOf(text) != "" {
				overlay[path] = []byte("//go:build ignore\n\npackage ignored\n")
			} else if stubs := stubsFor(path, text); stubs != "" {
				overlay[path] = append(text, stubs...)
			}
		})
	}
	return overlay
}

// stubsFor returns the signatures of the twins that a file asks for.
func stubsFor(path string, text []byte) string {
	u, err := parse(path, text)
	if err != nil {
		return ""
	}
	marked, _ := u.directives(u.file)
	var stubs strings.Builder
	for _, m := range marked {
		d := m.decl
		stubs.WriteString("\n" + string(text[u.offset(d.Type.Func):u.offset(d.Name.Pos())]) + m.Twin +
			string(text[u.offset(d.Name.End()):u.offset(d.Body.Pos())]) + "{ for {} }\n")
	}
	return stubs.String()
}
