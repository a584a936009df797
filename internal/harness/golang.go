package harness

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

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
}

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
	g := &goLanguage{Session: s}
	return g, g.use(frontend.NewStubber(name, text))
}

func (g *goLanguage) use(file *frontend.Stubber, err error) error {
	if err == nil && file != g.file {
		g.file, g.File = file, file.File.File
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

func (g *goLanguage) region(region *loops.Region) ([]*loops.Port, builder, error) {
	own, err := g.file.RegionStub(region, false)
	if err != nil {
		return nil, nil, err
	}
	fast, err := g.file.RegionStub(region, true)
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
	}, err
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
	if toolchain.CC != "" {
		return errors.New("--cc is for C files; Go is built with the go command")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("running Go needs the go command; install Go from https://go.dev/dl")
	}
	files, err := overlayOf(stub, twins)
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
	files[filepath.Join(dir, "zzz_polyloop_driver.go")] = bytes.Replace(goDriver, []byte("PACKAGE"), []byte(stub.Package), 1)
	files[filepath.Join(dir, "zzz_polyloop_test.go")] = []byte("package " + stub.Package + "\n")
	if strings.HasSuffix(stub.Name, "_test.go") {
		files[filepath.Join(dir, "zzz_polyloop_test.go")] = files[filepath.Join(dir, "zzz_polyloop_driver.go")]
		delete(files, filepath.Join(dir, "zzz_polyloop_driver.go"))
	}
	if !frontend.InModule(stub.Name) {
		files[filepath.Join(dir, "go.mod")] = []byte("module polyloop.test\n\ngo 1.24\n")
	}
	return files, err
}

// writeOverlay stores the files in dir, and returns the name of their list for the go command.
func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, text := range files {
		path, err := filepath.Abs(path)
		if replace[path] = ""; err == nil && text != nil {
			replace[path] = filepath.Join(dir, "overlay-"+filepath.Base(path))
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
