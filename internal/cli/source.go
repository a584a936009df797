package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"polyloop/internal/frontend/golang"
	"polyloop/internal/pipeline"
)

func optimiseC(name string, options pipeline.Options) (*pipeline.Result, error) {
	text, err := readInput(name)
	if err != nil {
		return nil, err
	}
	result, err := pipeline.Optimise(name, text, options)
	if err == nil && options.Func != "" && !result.File.Taken[options.Func] && len(result.Regions)+len(result.Nests) == 0 {
		return nil, pipeline.NoFunction(result.File, options.Func)
	}
	return result, err
}

// optimiseInMemory optimises a C or Go file, and writes nothing beside it.
func optimiseInMemory(name string, options pipeline.Options, stderr io.Writer) (*pipeline.Result, error) {
	if !pipeline.IsGo(name) {
		return optimiseC(name, options)
	}
	source, err := readGo(name, options.Func)
	if err != nil {
		return nil, err
	}
	result, err := pipeline.OptimiseParsedGo(source, options)
	if err != nil {
		return nil, err
	}
	if len(source.Functions) == 0 {
		fmt.Fprintln(stderr, pipeline.NoDirective(name))
	}
	return result.Result, nil
}

// readGo reads a Go file as if the function that is asked for, if any, had a directive.
func readGo(name, function string) (*golang.File, error) {
	text, err := readInput(name)
	if err != nil {
		return nil, err
	}
	source, err := golang.NewStubber(name, text)
	if err == nil {
		source, err = source.Marking(function)
	}
	if err != nil {
		return nil, err
	}
	if function != "" && !source.IsMarked(function) {
		return nil, pipeline.NoFunction(source.File.File, function)
	}
	return source.File, nil
}

// namesGo reports whether an argument is a Go file, a pattern or a directory of Go files.
func namesGo(arg string) bool {
	entries, _ := os.ReadDir(arg)
	return pipeline.IsGo(arg) || strings.HasSuffix(arg, "...") ||
		slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return pipeline.IsGo(entry.Name()) })
}
