package harness

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	backend "polyloop/internal/backend/golang"
	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

//go:embed driver/driver.go.txt
var goDriver []byte

// goLanguage builds the user's package as a test, with an overlay, so its directory is never written.
type goLanguage struct {
	*Session
	file *frontend.Stubber
	// Each stub and each neighbouring file takes a load of the package, so they are read once.
	stubs    map[regionKey]regionStubs
	standIns func() (map[string][]byte, error)
}

// A regionKey tells the regions of a file apart, also in the instances of a generic function.
type regionKey struct {
	function   string
	start, end int
}

type regionStubs struct{ own, fast *frontend.Stub }

// A NoKernel says that a Go region has none for a target. There the twin runs a slower one.
type NoKernel struct{ *diag.Diagnostic }

func (n *NoKernel) Unwrap() error { return n.Diagnostic }

// GoTargets returns those for which a twin has kernels and that this machine can run, the best first.
func GoTargets() []target.Target {
	native, _ := target.Lookup("native")
	var targets []target.Target
	for _, name := range []string{"x86-64-v4", "x86-64-v3"} {
		if t, _ := target.Lookup(name); native.ISA == t.ISA || native.ISA == target.AVX512 {
			targets = append(targets, t)
		}
	}
	return append(targets, target.Portable())
}

func openGo(s *Session, name string, text []byte) (language, error) {
	g := &goLanguage{Session: s, standIns: sync.OnceValues(func() (map[string][]byte, error) { return standInsBeside(name) })}
	return g, g.use(frontend.NewStubber(name, text))
}

func (g *goLanguage) use(file *frontend.Stubber, err error) error {
	if err == nil && file != g.file {
		g.file, g.File, g.stubs = file, file.File.File, map[regionKey]regionStubs{}
	}
	return err
}

// optimise gives the function that is asked for a directive, if it has none.
func (g *goLanguage) optimise(opts pipeline.Options) (*pipeline.Result, error) {
	if err := g.use(g.file.Marking(opts.Func)); err != nil {
		return nil, err
	}
	if len(g.file.Functions) == 0 && opts.Func == "" {
		return nil, pipeline.NoDirective(g.File.Name)
	}
	result, err := pipeline.OptimiseParsedGo(g.file.File, opts)
	if err != nil {
		return nil, err
	}
	return result.Result, nil
}

func (g *goLanguage) defines(function string) bool {
	_, declared := g.file.Declaration(function)
	return declared
}

func (g *goLanguage) nameOf(region *loops.Region) string { return g.file.NameOf(region) }

func (g *goLanguage) stubsOf(region *loops.Region) (stubs regionStubs, err error) {
	key := regionKey{g.nameOf(region), region.Start, region.End}
	if known, found := g.stubs[key]; found {
		return known, nil
	}
	if stubs.own, err = g.file.RegionStub(region, false); err != nil {
		return stubs, err
	}
	if stubs.fast, err = g.file.RegionStub(region, true); err == nil {
		g.stubs[key] = stubs
	}
	return stubs, err
}

func (g *goLanguage) region(region *loops.Region) ([]*loops.Port, builder, error) {
	stubs, err := g.stubsOf(region)
	if err != nil {
		return nil, nil, err
	}
	own, fast := stubs.own, stubs.fast
	return own.Ports, func(ctx context.Context, p *Program, toolchain Toolchain) error {
		if p.FastPath == nil {
			return g.compile(ctx, p, toolchain, own.File, backend.NewTwins(own.File))
		}
		kernel, twins, t := *p.Kernel, backend.NewTwins(fast.File), p.Options.Target
		if kernel.Region = fast.Region; !backend.HoldsAssembly(g.file.File) || t.ISA != target.AVX2 && t.ISA != target.AVX512 {
			t = target.Portable()
		}
		if _, err := twins.Add(backend.Variant{Target: t, Kernel: &kernel, Fuse: p.Settings.Reassociate}); err != nil {
			return &NoKernel{diag.At(region.Pos, "there is no kernel for %v", err).WithHint("choose another --target; arm64 stands for the portable kernel")}
		}
		return g.compile(ctx, p, toolchain, fast.File, twins)
	}, nil
}

func (g *goLanguage) function(name string, regions []*loops.Region) ([]*loops.Port, builder, error) {
	file := g.file
	own, err := file.FunctionStub(regions, file, name)
	if err != nil {
		return nil, nil, err
	}
	return own.Ports, func(ctx context.Context, p *Program, toolchain Toolchain) error {
		home, isGo := cmp.Or(p.Home, g.Session).language.(*goLanguage)
		if !isGo {
			return fmt.Errorf("%s is not a Go file, as %s is", p.Home.File.Name, file.Name)
		}
		callee := cmp.Or(p.Func, name)
		if !home.defines(callee) {
			return pipeline.NoFunction(home.File, callee)
		}
		stub, err := file.FunctionStub(regions, home.file, callee)
		if err != nil {
			return err
		}
		return home.compile(ctx, p, toolchain, stub.File, backend.NewTwins(stub.File))
	}, nil
}

func (g *goLanguage) compile(ctx context.Context, p *Program, toolchain Toolchain, stub *frontend.File, twins *backend.Twins) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("running Go needs the go command; install Go from https://go.dev/dl")
	}
	files, err := g.overlayOf(stub, twins)
	if err != nil {
		return err
	}
	overlay, err := writeOverlay(p.dir, files)
	if err != nil {
		return err
	}
	p.Binary, p.Source = filepath.Join(p.dir, "polyloop-run"), stub.Name
	p.Command = append([]string{"go", "build"}, toolchain.Flags...)
	p.Exact = p.Exact && runtime.GOARCH == "amd64" // elsewhere Go fuses multiplications and additions
	cmd := command(ctx, p.dir, slices.Concat([]string{"go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", p.Binary}, toolchain.Flags)...)
	cmd.Dir, cmd.Env = filepath.Dir(stub.Name), append(cmd.Env, "GOAMD64=v1")
	return p.buildError(ctx, stub.Name, runTool(cmd))
}
