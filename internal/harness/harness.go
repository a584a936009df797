// Package harness builds a region, or a function, and runs it on generated data.
//
// A front end makes a stub: the user's text with one entry point, and a port for each variable.
// From the model, this package chooses sizes, lays the arrays out between guard pages, fills them
// and compares results. A small driver in the user's language loads the data, calls the stub and
// reads the clock. Each run is a process of its own, so a crash or a hang is only a result.
//
// The way through it: a Session finds a Subject (subject.go), which builds Programs (build.go). Its
// shape (shape.go) is given sizes (scale.go, sizes.go), and so becomes a layout (layout.go) and then blocks
// of memory (block.go). Filled (data.go) and run by the original, they are a Workload.
package harness

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
)

// Sizes are the values of integer inputs, by the user's names for them.
type Sizes map[string]int64

func (s Sizes) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, fmt.Sprintf("%s=%d", name, s[name]))
	}
	return strings.Join(pairs, " ")
}

// Options are the settings of a session.
type Options struct {
	Pipeline pipeline.Options
	CC       string // the compiler whose headers and macros a C file is read with; empty for the default
	Sizes    Sizes  // that the user has fixed
	// Testing favours finding faults over true timings: large constants become sizes that vary,
	// global arrays get guard pages, and signed overflow, which random data may cause, wraps.
	Testing bool
	// Warn, if not nil, is told what the user should know before a long wait.
	Warn func(*diag.Diagnostic)
}

// A Session is one source file, and a temporary directory for what is built from it.
type Session struct {
	Options
	Dir  string
	File *loops.File
	// PassedOver holds the functions that Regions left out, since opt leaves all their loops alone.
	PassedOver []string

	language language
	macros   []string   // those of the Sizes that are
	warned   []diag.Pos // each region gets one warning
	planning sync.Mutex // a front end reads nests on demand, and caches what it learns
}

// A language is what the harness needs of a front end, a back end and a compiler.
type language interface {
	optimise(pipeline.Options) (*pipeline.Result, error)
	defines(function string) bool
	nameOf(*loops.Region) string
	// region and function return the ports of a piece of code, and the way to build it.
	region(*loops.Region) ([]*loops.Port, builder, error)
	function(name string, regions []*loops.Region) ([]*loops.Port, builder, error)
}

// Open reads a source file. The caller must close the session.
func Open(name string, text []byte, opts Options) (*Session, error) {
	s := &Session{Options: opts}
	open := openC
	if pipeline.IsGo(name) {
		open = openGo
	}
	var err error
	if s.language, err = open(s, name, text); err != nil {
		return nil, err
	}
	// Programs run in other directories, so the path must not be relative.
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		s.Dir, err = os.MkdirTemp(temporary, "polyloop-")
	}
	if err != nil {
		return nil, diag.At(diag.Pos{}, "cannot make a temporary directory: %v", err).WithHint("set TMPDIR to one that can be written")
	}
	return s, nil
}

// Close removes all that the session has built.
func (s *Session) Close() error { return os.RemoveAll(s.Dir) }

func (s *Session) warn(d *diag.Diagnostic) {
	if s.Warn != nil && !slices.Contains(s.warned, d.Pos) {
		s.warned = append(s.warned, d.Pos)
		s.Warn(d)
	}
}

func (s *Session) optimise(opts pipeline.Options) (*pipeline.Result, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	return s.language.optimise(opts)
}
