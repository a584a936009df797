package harness

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	backend "polyloop/internal/backend/c"
	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

//go:embed driver/driver.c
var cDriver []byte

// maxFixedConstant is the largest constant that tests leave alone: a plan may rely on a small
// window or channel count, and would not run with another.
const maxFixedConstant = 16

type cLanguage struct {
	*Session
	file   *frontend.File
	openMP sync.Map // by compiler: whether it has it
}

func openC(s *Session, name string, text []byte) (language, error) {
	file, err := parseC(s, name, text)
	if err != nil {
		return nil, err
	}
	s.macros = slices.DeleteFunc(slices.Sorted(maps.Keys(s.Sizes)), func(size string) bool { return file.Macro(size) == "" })
	if len(s.macros) > 0 {
		file, err = redefine(s, name, text)
	}
	return &cLanguage{Session: s, file: file}, err
}

// redefine reads the file again with the sizes that are macros, since they may shape its arrays too.
func redefine(s *Session, name string, text []byte) (*frontend.File, error) {
	for _, macro := range s.macros {
		text = frontend.Redefine(text, macro, s.Sizes[macro])
		s.Pipeline.Defines = slices.DeleteFunc(slices.Clone(s.Pipeline.Defines), func(define string) bool { return strings.HasPrefix(define+"=", macro+"=") })
		s.Pipeline.Defines = append(s.Pipeline.Defines, fmt.Sprintf("%s=%d", macro, s.Sizes[macro]))
	}
	file, err := parseC(s, name, text)
	for _, macro := range s.macros {
		if err == nil && file.Macro(macro) != fmt.Sprint(s.Sizes[macro]) {
			err = diag.At(diag.Pos{File: name}, "-p cannot change %s, which a header defines as %s", macro, file.Macro(macro)).
				WithHint("put that #define under #ifndef %s", macro)
		}
	}
	return file, err
}

func parseC(s *Session, name string, text []byte) (*frontend.File, error) {
	opts := s.Pipeline.C()
	if command, err := frontend.Compiler(s.CC); err == nil && s.CC != "" {
		opts.System, _ = frontend.Probe(command) // if it is not like gcc, the default stands in
	}
	file, err := frontend.Read(name, text, opts)
	if err == nil {
		s.File = file.File
	}
	return file, err
}

func (c *cLanguage) optimise(opts pipeline.Options) (*pipeline.Result, error) {
	return pipeline.OptimiseC(c.File, opts)
}

func (c *cLanguage) defines(function string) bool { return c.file.Defines(function) }

func (*cLanguage) nameOf(region *loops.Region) string { return region.Func }

func (c *cLanguage) region(region *loops.Region) ([]*loops.Port, builder, error) {
	stub, err := c.file.RegionStub(region, frontend.StubOptions{Detached: c.Testing, Varies: func(name string, value int64) bool {
		if given, found := c.Sizes[name]; found {
			return given != value
		}
		isPinned := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\)?( ==|, ")`).MatchString
		return c.Testing && value > maxFixedConstant && !slices.ContainsFunc(region.Pins, isPinned)
	}})
	if err != nil {
		return nil, nil, err
	}
	return stub.Ports, func(ctx context.Context, p *Program, toolchain Toolchain) error {
		text := stub.File.Text
		if p.FastPath != nil {
			kernel := *p.Kernel
			kernel.Region = stub.Region
			text = backend.Emit(stub.File, []*loops.Kernel{&kernel}, p.Options.Target)
		}
		return c.compile(ctx, p, toolchain, text)
	}, nil
}

func (c *cLanguage) function(name string, regions []*loops.Region) ([]*loops.Port, builder, error) {
	own, err := c.file.FunctionStub(name, c.file, name, regions)
	if err != nil {
		return nil, nil, err
	}
	return own.Ports, func(ctx context.Context, p *Program, toolchain Toolchain) error {
		home, isC := cmp.Or(p.Home, c.Session).language.(*cLanguage)
		if !isC {
			return fmt.Errorf("%s is not a C file, as %s is", p.Home.File.Name, c.File.Name)
		}
		c.planning.Lock()
		stub, err := c.file.FunctionStub(name, home.file, cmp.Or(p.Func, name), regions)
		c.planning.Unlock()
		if err != nil {
			return err
		}
		return home.compile(ctx, p, toolchain, stub.File.Text)
	}, nil
}

func (c *cLanguage) compile(ctx context.Context, p *Program, toolchain Toolchain, text []byte) error {
	cc, err := toolchain.Compiler()
	if err != nil {
		return err
	}
	// gcc passes the name on to the assembler with no escapes.
	name := strings.NewReplacer(`"`, "_", `\`, "_", "\n", "_").Replace(filepath.Base(c.File.Name))
	p.Source, p.Binary = filepath.Join(p.dir, name), filepath.Join(p.dir, "polyloop-run")
	driver := filepath.Join(p.dir, "polyloop-driver.c")
	if err := errors.Join(os.WriteFile(p.Source, text, 0o600), os.WriteFile(driver, cDriver, 0o600)); err != nil {
		return err
	}
	p.Serial = !c.hasOpenMP(ctx, cc) || slices.Contains(toolchain.Flags, "-fno-openmp")
	p.Command = slices.Concat(cc, c.codeFlags(toolchain.Flags, p.Serial))
	p.Exact = p.Exact && !slices.ContainsFunc(toolchain.Flags, changesRounding)

	// The linker drops what the stub does not reach, and with it the symbols that other files define.
	collect := "-Wl,--gc-sections"
	if runtime.GOOS == "darwin" {
		collect = "-Wl,-dead_strip"
	}
	libraries := slices.DeleteFunc(slices.Clone(toolchain.Flags), func(flag string) bool { return !strings.HasPrefix(flag, "-l") })
	args := slices.Concat(p.Command, c.sourceFlags(), []string{"-x", "c", p.Source, driver, "-o", p.Binary, collect, "-lm"}, libraries)
	return p.buildError(ctx, c.File.Name, runTool(command(ctx, p.dir, args...)))
}

// codeFlags returns the flags that decide the code. The user's come last, and so prevail.
func (c *cLanguage) codeFlags(given []string, serial bool) []string {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(given, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	var flags []string
	if !has("-O") {
		flags = append(flags, "-O3")
	}
	if !has("-march=", "-mcpu=") && runtime.GOARCH == "amd64" {
		flags = append(flags, "-march="+archOf(c.Pipeline.Target))
	}
	if !serial {
		flags = append(flags, "-fopenmp")
	}
	if c.Testing {
		flags = append(flags, "-fwrapv")
	}
	return slices.Concat(flags, []string{"-ffp-contract=off"}, given)
}

func archOf(t target.Target) string {
	if native, _ := target.Lookup("native"); t == native || !strings.HasPrefix(t.Name, "x86-64") {
		return "native"
	}
	return t.Name
}

func changesRounding(flag string) bool {
	return slices.Contains([]string{"-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-fassociative-math",
		"-freciprocal-math", "-ffp-contract=fast", "-ffp-contract=on", "-ffp-model=fast"}, flag)
}

// sourceFlags returns the flags that let the stub stand in for the user's file. Aligned functions
// keep a loop's place in its cache lines from depending on unrelated code.
func (c *cLanguage) sourceFlags() []string {
	flags := []string{"-g", "-w", "-ffunction-sections", "-fdata-sections", "-falign-functions=64",
		"-Dmain=polyloop_users_main", "-iquote", filepath.Dir(c.File.Name)}
	for _, dir := range c.Pipeline.Includes {
		flags = append(flags, "-I", dir)
	}
	for _, define := range c.Pipeline.Defines {
		flags = append(flags, "-D"+define)
	}
	return flags
}

// Compiler returns the command of the C compiler: the one that is named, $CC, or else cc, gcc or clang.
func (t Toolchain) Compiler() ([]string, error) {
	command, err := frontend.Compiler(t.CC)
	if missing, found := errors.AsType[*diag.Diagnostic](err); found {
		return nil, missing.WithHint("install gcc or clang, or name one with --cc")
	}
	return command, err
}

func (c *cLanguage) hasOpenMP(ctx context.Context, cc []string) bool {
	key := strings.Join(cc, " ")
	if has, known := c.openMP.Load(key); known {
		return has.(bool)
	}
	const probe = "int omp_get_max_threads(void); int main(void) { return omp_get_max_threads(); }\n"
	cmd := command(ctx, c.Dir, slices.Concat(cc, []string{"-fopenmp", "-x", "c", "-", "-o", os.DevNull})...)
	cmd.Stdin = strings.NewReader(probe)
	err := cmd.Run()
	c.openMP.Store(key, err == nil)
	return err == nil
}
