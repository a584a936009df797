package harness

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"polyloop/internal/diag"
	"polyloop/internal/pipeline"
)

// A Variant is one form of a subject. Apart from its name, the zero value is the user's own code.
type Variant struct {
	Name string
	// Options, for a region, are those to optimise it with.
	Options *pipeline.Options
	// Func and Home, for a function, name another of its signature and the session that has it.
	Func string
	Home *Session
}

// A Toolchain is a compiler with the user's flags. The zero value is the default one, optimising.
type Toolchain struct {
	CC    string
	Flags []string
}

// A Program is a variant, built with its driver.
type Program struct {
	Variant
	*pipeline.FastPath // nil for the user's own code

	Binary  string
	Source  string   // the stub, to which the debug lines of generated code refer
	Command []string // the compiler and its flags
	// Exact is set unless the plan or the flags let floating-point results change.
	Exact bool
	// Serial is set if the compiler has no threads to offer.
	Serial bool

	subject *Subject
	dir     string
}

// OpenMPHint says what to do about a program that is Serial.
const OpenMPHint = "install the compiler's OpenMP library (for clang, libomp-dev on Debian and libomp in Homebrew), or use --cc gcc"

// A builder makes the Binary of a program whose Variant and FastPath are set.
type builder func(context.Context, *Program, Toolchain) error

// Build compiles a variant. It may be called from several goroutines.
func (s *Subject) Build(ctx context.Context, variant Variant, toolchain Toolchain) (*Program, error) {
	variant.Name = cmp.Or(variant.Name, "original")
	p := &Program{Variant: variant, subject: s, Exact: !s.Options.Reassociate || !s.shape.whole || variant.Func == "" && variant.Home == nil}
	var err error
	if variant.Options != nil {
		if p.FastPath, err = s.fastPath(*variant.Options); err != nil {
			return nil, err
		}
		p.Exact = !p.Settings.Reassociate
	}
	if p.dir, err = os.MkdirTemp(s.session.Dir, ""); err != nil {
		return nil, err
	}
	return p, s.build(ctx, p, toolchain)
}

// BuildAll compiles variants side by side. Of several failures it returns the first variant's.
func (s *Subject) BuildAll(ctx context.Context, toolchain Toolchain, variants ...Variant) ([]*Program, error) {
	programs, failures := make([]*Program, len(variants)), make([]error, len(variants))
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for i, variant := range variants {
		builds.Go(func() error {
			programs[i], failures[i] = s.Build(ctx, variant, toolchain)
			return nil
		})
	}
	return programs, cmp.Or(builds.Wait(), cmp.Or(failures...))
}

// buildError explains the failure of a compiler, if err is one.
func (p *Program) buildError(ctx context.Context, file string, err error) error {
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return diag.At(diag.Pos{File: file}, "%s does not build with %s:%s", p.Name, strings.Join(p.Command, " "), tail(err.Error(), 12))
}

// tail returns the last lines of what a program has said, indented under a message.
func tail(said string, lines int) string {
	all := strings.Split(strings.TrimSpace(said), "\n")
	if all[0] == "" {
		return ""
	}
	return "\n    " + strings.Join(all[max(0, len(all)-lines):], "\n    ")
}

// SourceLines reads a file that the program's debug information names, or returns nil. What is
// generated for Go is not where its name says, but in an overlay beside the binary.
func (p *Program) SourceLines(name string) []string {
	places := []string{overlayPath(p.dir, name), name}
	if own := p.subject.Pos.File; filepath.Base(name) == filepath.Base(own) && filepath.Dir(name) != p.dir {
		places = []string{own}
	}
	for _, place := range places {
		if text, err := os.ReadFile(place); err == nil {
			return strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
		}
	}
	return nil
}
