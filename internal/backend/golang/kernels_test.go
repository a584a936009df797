package golang_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

// A program is a copy of testdata/kernels with its generated files.
type program struct{ dir string }

func generate(t *testing.T) program {
	t.Helper()
	p := program{t.TempDir()}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(p.dir, os.DirFS("testdata/kernels")))
	must(os.WriteFile(filepath.Join(p.dir, "go.mod"), []byte("module kernels\n\ngo 1.22\n"), 0o600))
	for _, name := range []string{"kernels.go", "planned.go"} {
		source := filepath.Join(p.dir, name)
		text, err := os.ReadFile(source)
		must(err)
		result, err := pipeline.OptimiseGo(source, text, pipeline.Options{})
		must(err)
		if len(result.Dropped) > 0 {
			t.Errorf("variants were dropped: %v", result.Dropped)
		}
		for _, file := range result.Files {
			must(os.WriteFile(file.Path, file.Text, 0o600))
		}
	}
	return p
}

// run returns the output of a command, which must succeed. A loop that the collector
// cannot interrupt would never end.
func (p program) run(t *testing.T, environment, tool string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), strings.Fields(environment)...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s %v: %v\n%s", environment, tool, args, err, output)
	}
	return string(output)
}

func (p program) build(t *testing.T, environment string, flags ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "kernels.exe")
	p.run(t, environment, testenv.Tool(t, "go"), append([]string{"build", "-o", binary}, flags...)...)
	return binary
}

func (p program) expectOK(t *testing.T, environment, tool string, args ...string) {
	t.Helper()
	if output := p.run(t, "GOMAXPROCS=3 "+environment, tool, args...); output != "ok\n" {
		t.Errorf("%s %v:\n%s", environment, args, output)
	}
}

func TestKernelsMatchTheirOriginals(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("the builds are chosen for linux/amd64")
	}
	p := generate(t)
	native := p.build(t, "")
	t.Run("each level", func(t *testing.T) {
		for _, setting := range []string{"", "cpu.avx512f=off", "cpu.avx2=off"} {
			p.expectOK(t, "GODEBUG="+setting, native, "thoroughly")
		}
		p.expectOK(t, "GOMAXPROCS=1", native, "thoroughly")
	})
	t.Run("older CPUs", func(t *testing.T) {
		const haswell = "Nehalem,+xsave,+avx,+avx2,+fma,+bmi1,+bmi2" // qemu warns of the real one's other features
		for _, cpu := range []string{haswell, "Nehalem"} {
			p.expectOK(t, "", testenv.Tool(t, "qemu-x86_64"), "-cpu", cpu, native)
		}
	})
	t.Run("arm64", func(t *testing.T) {
		p.expectOK(t, "", testenv.Tool(t, "qemu-aarch64"), p.build(t, "GOARCH=arm64"))
	})
	t.Run("race detector", func(t *testing.T) {
		testenv.Tool(t, "gcc")
		racing := p.build(t, "CGO_ENABLED=1", "-race")
		p.expectOK(t, "", racing)
		p.expectOK(t, "GODEBUG=cpu.avx2=off", racing)
	})
	t.Run("trace", func(t *testing.T) {
		trace := p.run(t, "", p.build(t, "", "-tags=polyloop_trace"), "thoroughly")
		for _, line := range []string{
			"kernels.go:5: original", "kernels.go:5: optimised", "kernels.go:16: optimised", "kernels.go:24: optimised",
			"kernels.go:33: optimised", "planned.go:7: optimised", "planned.go:14: optimised",
		} {
			if !strings.Contains(trace, "polyloop: "+line+"\n") {
				t.Errorf("no line %s in:\n%s", line, trace)
			}
		}
	})
	t.Run("another runtime", func(t *testing.T) { checkLayoutProbe(t, p) })
	t.Run("vet", func(t *testing.T) {
		for _, environment := range []string{"", "GOFLAGS=-tags=purego", "GOARCH=386"} {
			p.run(t, environment, testenv.Tool(t, "go"), "vet")
		}
	})
}

// checkLayoutProbe makes sure that assembly runs under this runtime, but not if what it reads
// of the goroutine had moved. For that, it moves the reads.
func checkLayoutProbe(t *testing.T, p program) {
	moved := program{t.TempDir()}
	assembly, err := os.ReadFile(filepath.Join(p.dir, "kernels_polyloop_amd64.s"))
	if err != nil {
		t.Fatal(err)
	}
	_, probe, _ := strings.Cut(string(assembly), "// func polyloopKernels_DetectLevel")
	_, probe, _ = strings.Cut(probe, "\n")
	text := "#include \"textflag.h\"\n" + probe
	for name, field := range map[string]string{"low": `\b0`, "high": `\b8`, "guard": `\b16`} {
		text += strings.ReplaceAll(regexp.MustCompile(field+`\(R14\)`).ReplaceAllString(probe, "32(R14)"), "polyloopKernels_DetectLevel", name)
	}
	for name, text := range map[string]string{"go.mod": "module probe", "probe.s": text, "main.go": `package main
		func polyloopKernels_DetectLevel() int64; func low() int64; func high() int64; func guard() int64
		func main() { println(polyloopKernels_DetectLevel(), low(), high(), guard()) }`} {
		if err := os.WriteFile(filepath.Join(moved.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	native, _ := target.Lookup("native")
	want := fmt.Sprintln(map[target.ISA]int{target.AVX2: 3, target.AVX512: 4}[native.ISA], 0, 0, 0)
	if got := moved.run(t, "", moved.build(t, "")); got != want {
		t.Errorf("the levels are %q, want %q", got, want)
	}
}
