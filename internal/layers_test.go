// Package internal_test checks the structure of the module as a whole.
package internal_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package may import those of its own
// layer and below; a name stands for the packages beneath it too.
func layers() [][]string {
	return [][]string{
		{"cmd", "internal/cli", "bench"},
		{"internal/report"},
		{"internal/tune", "internal/measure", "internal/harness", "internal/launcher", "internal/calc"},
		{"internal/pipeline"},
		{"internal/frontend", "internal/backend"},
		{"internal/codegen", "internal/lower", "internal/guard"},
		{"internal/planner"},
		{"internal/plan", "internal/legal"},
		{"internal/extract", "internal/deps"},
		{"internal/model", "internal/schedule", "internal/index"},
		{"internal/loops", "internal/target", "internal/diag"},
		{"presburger"},
	}
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(path string) int {
	return slices.IndexFunc(layers(), func(layer []string) bool {
		return slices.ContainsFunc(layer, func(name string) bool { return strings.HasPrefix(path+"/", name+"/") })
	})
}

// imports returns what each package of the module imports, tests aside.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	t.Chdir("..")
	all := map[string][]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == "." {
			return err
		}
		if name := entry.Name(); name == "testdata" || name == "examples" || name[0] == '.' {
			return fs.SkipDir
		}
		// A directory that holds no Go package is an error to ImportDir, but none here.
		if found, _ := build.ImportDir(path, 0); len(found.GoFiles) > 0 {
			all[filepath.ToSlash(path)] = found.Imports
		}
		return nil
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("found %d packages: %v", len(all), err)
	}
	return all
}

func TestImportsPointDown(t *testing.T) {
	for path, imported := range imports(t) {
		// A package that serves tests is in no layer, so nothing else may import it.
		if slices.Contains(imported, "testing") {
			continue
		}
		if layerOf(path) < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, other := range imported {
			if other, ours := strings.CutPrefix(other, "polyloop/"); ours && layerOf(other) < layerOf(path) {
				t.Errorf("%s imports %s, which is not in its layer or below", path, other)
			}
		}
	}
}
