package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	backend "polyloop/internal/backend/golang"
	frontend "polyloop/internal/frontend/golang"
)

// overlayOf returns the files that are to be seen in the package's directory. Those that are nil are hidden.
func overlayOf(stub *frontend.File, twins *backend.Twins) (map[string][]byte, error) {
	dir, files := filepath.Dir(stub.Name), map[string][]byte{}
	found, err := frontend.Scan(dir)
	if err != nil {
		return nil, err
	}
	// The package may call twins that have not been generated yet, or no longer fit. Copies stand in for them.
	all := map[*frontend.File]*backend.Twins{stub: twins}
	for _, path := range found.Marked {
		text, err := os.ReadFile(path)
		if err != nil || filepath.Base(path) == filepath.Base(stub.Name) || found.Generated[path] != nil || strings.HasSuffix(path, "_test.go") {
			continue
		}
		if sibling, err := frontend.Parse(path, text); err == nil {
			all[sibling] = backend.NewTwins(sibling)
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isStale := slices.Contains(found.Generated[filepath.Clean(stub.Name)], path)
		if isStale || strings.HasSuffix(path, "_test.go") && !strings.HasSuffix(stub.Name, "_test.go") {
			files[path] = nil
		}
	}
	for source, twins := range all {
		if len(source.Functions) == 0 {
			continue
		}
		generated, failure := twins.Files()
		for _, file := range generated {
			files[filepath.Clean(file.Path)] = file.Text
		}
		err = cmp.Or(err, failure)
	}
	files[filepath.Clean(stub.Name)] = stub.Text
	addDriver(files, stub)
	return files, err
}

// addDriver adds what makes a test binary of the stub's package.
func addDriver(files map[string][]byte, stub *frontend.File) {
	beside := func(name string) string { return filepath.Join(filepath.Dir(stub.Name), name) }
	driver := bytes.Replace(goDriver, []byte("PACKAGE"), []byte(stub.Package), 1)
	if strings.HasSuffix(stub.Name, "_test.go") {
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
