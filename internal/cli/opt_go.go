package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/golang"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// A change brings one generated file up to date.
type change struct {
	path string
	text []byte // nil to remove the file
}

// runGo generates all files before it writes any.
func (o *optFlags) runGo(args []string, options pipeline.Options, stdout, stderr io.Writer) error {
	sources, existing, err := findGo(args)
	if err != nil {
		return err
	}
	if o.target == "native" {
		options.Target.ISA = target.AVX512 // report on the same kernels on every machine
	}
	wanted, marked := map[string][]byte{}, false
	for _, name := range sources {
		text, err := readInput(name)
		if err != nil {
			return err
		}
		result, err := pipeline.OptimiseGo(name, text, options)
		if err != nil {
			return err
		}
		if err := o.reportGo(result, options.Func, stdout, stderr); err != nil {
			return err
		}
		for _, file := range result.Files {
			wanted[file.Path] = file.Text
		}
		marked = marked || result.Source.IsMarked(options.Func)
	}
	if !marked {
		note := diag.At(diag.Pos{File: strings.Join(args, " ")}, "no function has a directive").WithHint("write //polyloop:optimize NAME above one")
		if options.Func != "" {
			note.Cause = fmt.Sprintf("no function %s has a directive", options.Func)
		}
		if o.strict || options.Func != "" {
			return note
		}
		fmt.Fprintln(stderr, note)
	}
	changes, err := changesFor(wanted, existing)
	if err != nil {
		return err
	}
	if o.check {
		return reportStale(changes, args, stderr)
	}
	return apply(changes)
}

// findGo returns the sources that the arguments name, and the files that were generated from
// them or from neighbours that are gone.
func findGo(args []string) (sources, generated []string, err error) {
	for _, arg := range args {
		dirs := []string{filepath.Dir(arg)}
		if pipeline.IsGo(arg) {
			if _, err := os.Stat(arg); err != nil {
				return nil, nil, fileError("read", arg, err)
			}
			sources = append(sources, filepath.Clean(arg))
		} else if dirs, err = golang.Directories(arg); err != nil {
			return nil, nil, err
		}
		for _, dir := range dirs {
			found, err := golang.Scan(dir)
			if err != nil {
				return nil, nil, fileError("read", dir, err)
			}
			if !pipeline.IsGo(arg) {
				sources = append(sources, found.Marked...)
			}
			for source, files := range found.Generated {
				if _, err := os.Stat(source); !pipeline.IsGo(arg) || source == filepath.Clean(arg) || errors.Is(err, fs.ErrNotExist) {
					generated = append(generated, files...)
				}
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources), generated, nil
}

// changesFor compares the wanted files with those on disk. Line ends do not count, since git may change them.
func changesFor(wanted map[string][]byte, existing []string) ([]change, error) {
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		old, err := os.ReadFile(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, fileError("read", path, err)
		case err == nil && golang.SourceOf(old) == "":
			return nil, diag.At(diag.Pos{File: path}, "polyloop did not generate this file, and will not overwrite it").WithHint("rename it")
		case !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), wanted[path]):
			changes = append(changes, change{path, wanted[path]})
		}
	}
	slices.Sort(existing)
	for _, path := range slices.Compact(existing) {
		if wanted[path] == nil {
			changes = append(changes, change{path: path})
		}
	}
	return changes, nil
}

func reportStale(changes []change, args []string, stderr io.Writer) error {
	for _, c := range changes {
		state := "out of date"
		if _, err := os.Stat(c.path); err != nil {
			state = "missing"
		} else if c.text == nil {
			state = "no longer needed"
		}
		fmt.Fprintf(stderr, "%s: %s\n", c.path, state)
	}
	if len(changes) > 0 {
		return fmt.Errorf("%s to update; run go generate, or polyloop opt %s", diag.Count(len(changes), "generated file"), strings.Join(args, " "))
	}
	return nil
}

func apply(changes []change) error {
	for _, c := range changes {
		var err error
		if c.text == nil {
			err = fileError("remove", c.path, os.Remove(c.path))
		} else {
			err = writeOutput(c.path, c.text, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
