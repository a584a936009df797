package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/c"
)

// readInput reads a file, but gives up on a huge or endless one.
func readInput(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fileError("read", name, err)
	}
	text, err := io.ReadAll(io.LimitReader(file, frontend.MaxFileBytes+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fileError("read", name, err)
	}
	if len(text) > frontend.MaxFileBytes {
		return nil, diag.At(diag.Pos{File: name}, "the file is larger than %d MiB", frontend.MaxFileBytes>>20).
			WithHint("move the loops to a smaller file")
	}
	return text, nil
}

// checkOutput refuses, before any work is done, an output that is one of the inputs or has no place to go.
func checkOutput(name string, inputs ...string) error {
	if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(name, input) }) {
		return fmt.Errorf("the output %s is also an input; choose another name", name)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() && name != "-" {
		return failed(fileError("write", name, errors.New("is a directory")))
	}
	_, err := os.Stat(filepath.Dir(name))
	return failed(fileError("write", name, err))
}

// writeOutput writes to the named file, or to stdout if the name is empty or "-".
// A regular file is replaced in one step, so a failure leaves it as it was.
func writeOutput(name string, text []byte, stdout io.Writer) error {
	if name == "" || isStdout(name) {
		_, err := stdout.Write(text)
		return fileError("write", "standard output", err)
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fileError("write", name, os.WriteFile(name, text, 0o666))
	}
	path, err := filepath.EvalSymlinks(name) // replace the file, not a link to it
	if err != nil {
		path = name
	}
	return fileError("write", name, maybe.WriteFile(path, text, 0o666))
}

// writePage writes a page whole or not at all, if it has a name. It reports whether standard output is still free.
func writePage(name string, stdout io.Writer, render func(io.Writer) error) (free bool, err error) {
	if name == "" {
		return true, nil
	}
	var page bytes.Buffer
	if err = render(&page); err == nil {
		err = writeOutput(name, page.Bytes(), stdout)
	}
	return !isStdout(name), err
}

func isStdout(name string) bool { return name == "-" || isFile(name, os.Stdout.Stat) }

// isFile reports whether name leads to the file that stat describes.
func isFile(name string, stat func() (fs.FileInfo, error)) bool {
	a, errA := os.Stat(name)
	b, errB := stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func sameFile(a, b string) bool {
	return isFile(a, func() (fs.FileInfo, error) { return os.Stat(b) })
}

// fileError reports err, if any, under the user's name for a file and not a temporary one.
func fileError(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if detail, found := errors.AsType[*fs.PathError](err); found {
		err = detail.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
