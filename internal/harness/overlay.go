package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	backend "polyloop/internal/backend/golang"
	frontend "polyloop/internal/frontend/golang"
)

// overlayOf returns the files that are to be seen in the package's directory. Those that are nil are hidden.
func (g *goLanguage) overlayOf(stub *frontend.File, twins *backend.Twins) (map[string][]byte, error) {
	shared, err := g.standIns()
	if err != nil {
		return nil, err
	}
	files := maps.Clone(shared)
	files[filepath.Clean(stub.Name)] = stub.Text
	addDriver(files, stub)
	return files, addTwins(files, stub, twins)
}

// standInsBeside returns the part of an overlay that all stubs of a source share. It hides the package's
// tests and what was generated from the source. The package may call twins of other files that
// have not been generated yet; copies stand in for them.
func standInsBeside(source string) (map[string][]byte, error) {
	dir, files := filepath.Dir(source), map[string][]byte{}
	found, err := frontend.Scan(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if slices.Contains(found.Generated[filepath.Clean(source)], path) || isTest(path) && !isTest(source) {
			files[path] = nil
		}
	}
	for _, path := range found.Marked {
		text, unread := os.ReadFile(path)
		if unread != nil || filepath.Base(path) == filepath.Base(source) || found.Generated[path] != nil || isTest(path) {
			continue
		}
		if sibling, refused := frontend.Parse(path, text); refused == nil {
			err = cmp.Or(err, addTwins(files, sibling, backend.NewTwins(sibling)))
		}
	}
	return files, err
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func addTwins(files map[string][]byte, source *frontend.File, twins *backend.Twins) error {
	if len(source.Functions) == 0 {
		return nil
	}
	generated, err := twins.Files()
	for _, file := range generated {
		files[filepath.Clean(file.Path)] = file.Text
	}
	return err
}

// addDriver adds what makes a test binary of the stub's package.
func addDriver(files map[string][]byte, stub *frontend.File) {
	beside := func(name string) string { return filepath.Join(filepath.Dir(stub.Name), name) }
	driver := bytes.Replace(goDriver, []byte("PACKAGE"), []byte(stub.Package), 1)
	if isTest(stub.Name) {
		files[beside("zzz_polyloop_test.go")] = driver
	} else {
		files[beside("zzz_polyloop_driver.go")], files[beside("zzz_polyloop_test.go")] = driver, []byte("package "+stub.Package+"\n")
	}
	if !frontend.InModule(stub.Name) {
		files[beside("go.mod")] = []byte("module polyloop.test\n\ngo 1.24\n")
	}
}

// writeOverlay stores the files in dir, and returns the name of their list for the go command.
func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, text := range files {
		path, err := filepath.Abs(path)
		if replace[path] = ""; err == nil && text != nil {
			replace[path] = overlayPath(dir, path)
			err = os.WriteFile(replace[path], text, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	list, err := json.Marshal(struct{ Replace map[string]string }{replace})
	name := filepath.Join(dir, "overlay.json")
	return name, errors.Join(err, os.WriteFile(name, list, 0o600))
}

func overlayPath(dir, name string) string { return filepath.Join(dir, "overlay-"+filepath.Base(name)) }
