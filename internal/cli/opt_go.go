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

	"github.com/spf13/cobra"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/golang"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// namesGo reports whether an argument is a Go file, a pattern or a directory of Go files.
func namesGo(arg string) bool {
	entries, _ := os.ReadDir(arg)
	return pipeline.IsGo(arg) || strings.HasSuffix(arg, "...") ||
		slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return pipeline.IsGo(entry.Name()) })
}

// checkArgs accepts one C file, or any number of Go files and packages, with the flags that suit them.
func (o *optFlags) checkArgs(command *cobra.Command, args []string) error {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool { return !namesGo(arg) }) {
		if o.check {
			return errors.New("--check is for Go files and packages")
		}
		return oneFile(command, args)
	}
	if command.Flags().Changed("output") {
		return errors.New("--output is for C; from Go, opt generates files beside the source")
	}
	noteUnused(command)
	return nil
}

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

// reportGo says why a function gained nothing, and with --verbose why each nest did not.
func (o *optFlags) reportGo(result *pipeline.GoResult, only string, stdout, stderr io.Writer) error {
	for _, f := range result.Source.Functions {
		if !f.Answers(only) {
			continue
		}
		nests := slices.DeleteFunc(slices.Clone(result.Nests), func(nest pipeline.Outcome) bool { return nest.Func != f.Label })
		gains := len(pipeline.Optimised(nests...)) > 0
		told := map[diag.Diagnostic]bool{} // the instances of a generic function have the same reasons
		for _, nest := range nests {
			if nest.Refusal != nil && (o.verbose || !gains) && !told[*nest.Refusal] {
				told[*nest.Refusal] = true
				explain(nest, "left alone", stderr)
			}
		}
		if gains {
			continue
		}
		note := diag.At(f.Pos, "%s has no loop that could be optimised", f.Name)
		if o.strict {
			return note
		}
		fmt.Fprintf(stderr, "%v; %s is a plain copy\n", note, f.Twin)
	}
	for i := 0; o.verbose && i < len(result.Dropped); i++ {
		fmt.Fprintln(stderr, result.Dropped[i])
	}
	if o.printPlan {
		return writeOutput("", []byte(result.PlanFile()), stdout)
	}
	return nil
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
