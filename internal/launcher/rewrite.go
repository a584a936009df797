package launcher

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	backend "polyloop/internal/backend/c"
	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// A rewrite is a C source of the command, on its way to an optimised copy.
type rewrite struct {
	argument *argument
	name     string
	text     []byte
	hasPlan  bool

	result *pipeline.Result
	clang  int // its major version, or 0 for gcc
	// elsewhere holds the quoted names of headers that are not beside the source.
	elsewhere []string
	dir       string // of the copy
}

// sourcesWithLoops returns the sources that are worth a closer look.
func (c *command) sourcesWithLoops(log *log) []*rewrite {
	var sources []*rewrite
	obstacle := sync.OnceValue(c.obstacle)
	for _, a := range c.with(input) {
		if a.value != "c" {
			continue
		}
		r := &rewrite{argument: a, name: a.words[0]}
		err := obstacle()
		if err == nil {
			err = r.read()
		}
		if log.unchanged(r.name, err); err == nil {
			sources = append(sources, r)
		}
	}
	return sources
}

func (r *rewrite) read() (err error) {
	if info, err := os.Stat(r.name); err == nil && info.Size() > frontend.MaxFileBytes {
		return fmt.Errorf("it is larger than %d MiB", frontend.MaxFileBytes>>20)
	}
	if r.text, err = os.ReadFile(r.name); err != nil {
		return err
	}
	var hasLoop bool
	if hasLoop, r.hasPlan = frontend.Glance(r.text); !hasLoop && !r.hasPlan {
		return errors.New("it has no loop")
	}
	return nil
}

// optimise returns those of the sources that have changed.
func (c *command) optimise(sources []*rewrite, log *log) []*rewrite {
	reading, options, unfit := c.settings(log.Options)
	return slices.DeleteFunc(sources, func(r *rewrite) bool {
		if unfit != nil {
			log.unchanged(r.name, unfit)
			return true
		}
		switch err := r.optimise(reading, options); {
		case err != nil && r.hasPlan:
			log.warn(r.name, err)
		case err != nil:
			log.unchanged(r.name, err)
		case len(r.result.Optimised()) == 0:
			log.nests(r.result)
		default:
			return false
		}
		return true
	})
}

// settings asks the compiler what the flags come to.
func (c *command) settings(opts Options) (reading frontend.Options, options pipeline.Options, err error) {
	system, err := frontend.Probe(c.probe())
	if err != nil {
		return reading, options, err
	}
	reading = frontend.Options{System: system, Includes: c.values(include), Forced: c.values(forced), Wraps: c.wraps(),
		LooseAliasing: c.last("-fstrict-aliasing", "-fno-strict-aliasing") == "-fno-strict-aliasing"}
	options = pipeline.Options{Force: opts.Force, Serial: opts.Serial || !system.Defines("_OPENMP"),
		// The compiler regroups sums under -ffast-math, and a kernel that did not would lose to it.
		Reassociate: opts.Reassociate || system.Defines("__FAST_MATH__")}
	options.Target, err = targetOf(system, slices.Contains([]string{"-march=native", "-mcpu=native"}, c.last("-march=", "-mcpu=")))
	return reading, options, err
}

// targetOf returns the target with the widest vectors that a build may use.
func targetOf(system *frontend.System, native bool) (target.Target, error) {
	var name string
	switch {
	case !system.Defines("__LP64__"):
		return target.Target{}, errors.New("long and pointers do not have 64 bits")
	case !system.Defines("__STDC_VERSION__"):
		return target.Target{}, errors.New("a fast path needs C99 or later")
	case system.Defines("__AVX512F__", "__AVX512VL__", "__AVX512BW__", "__AVX512DQ__"):
		name = "x86-64-v4"
	case system.Defines("__AVX2__"):
		name = "x86-64-v3"
	case system.Defines("__SSE2__"):
		name = "x86-64"
	case system.Defines("__aarch64__", "__ARM_NEON", "__AARCH64EL__"):
		name = "arm64"
	default:
		return target.Target{}, errors.New("the target has neither SSE2 nor NEON")
	}
	t, err := target.Lookup(name)
	if host, _ := target.Lookup("native"); native && host.ISA == t.ISA {
		return host, nil // with its caches
	}
	return t, err
}

func (r *rewrite) optimise(reading frontend.Options, options pipeline.Options) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // no bug of polyloop's may break a build
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	file, err := frontend.Read(r.name, r.text, reading)
	if err != nil {
		return err
	}
	if !reading.System.Defines("_OPENMP") {
		ignoreThreads(file.Nests)
		for _, region := range file.Regions {
			ignoreThreads(region.Nests)
		}
	}
	r.clang = reading.System.Number("__clang_major__")
	numbering := backend.Numbering{Layout: file, Folds: true, Edits: r.redirect(file.Quoted)}
	r.result, err = pipeline.OptimiseNumbered(file.File, numbering, options)
	return err
}

// ignoreThreads treats loops under omp parallel for as the serial ones that they are without OpenMP.
func ignoreThreads(nests []*loops.Nest) {
	for _, n := range nests {
		n.Parallel = diag.Pos{}
		ignoreThreads(n.Inner)
	}
}
