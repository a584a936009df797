package c

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
	"modernc.org/cc/v4"

	"polyloop/internal/diag"
)

// A System is what a C compiler, with some flags, brings to every file.
type System struct {
	command    []string
	predefined string
	// The directories in which headers are looked for: quoted ones in both lists, others in the second.
	quotePaths, paths []string
}

// Probe asks a compiler for its macros and search paths. The command is the program and its flags.
func Probe(command []string) (*System, error) {
	probe := exec.Command(command[0], append(slices.Clone(command[1:]), "-w", "-E", "-dM", "-v", "-x", "c", "-")...)
	probe.Env = append(SilentEnvironment(), "LC_ALL=C")
	var report bytes.Buffer
	probe.Stderr = &report
	macros, err := probe.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot get the predefined macros from %s: %w", command[0], err)
	}
	s := &System{command: command, predefined: "\n" + string(macros)}
	var list *[]string
	for line := range strings.Lines(report.String()) {
		switch {
		case strings.HasPrefix(line, `#include "..."`):
			list = &s.quotePaths
		case strings.HasPrefix(line, "#include <...>"):
			list = &s.paths
		case line[0] != ' ':
			list = nil
		case list != nil:
			*list = append(*list, filepath.Clean(strings.TrimSpace(line)))
		}
	}
	if !s.Defines("__GNUC__") && !s.Defines("__clang__") {
		return nil, errors.New(command[0] + " is neither gcc nor clang")
	}
	return s, nil
}

// SilentEnvironment returns the environment without what has a compiler write dependency files.
func SilentEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "DEPENDENCIES_OUTPUT=") || strings.HasPrefix(setting, "SUNPRO_DEPENDENCIES=")
	})
}

// Defines reports whether all the given macros are predefined.
func (s *System) Defines(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(s.predefined, "\n#define "+name+" ") })
}

// Number returns the value of a predefined macro, or 0 if it is not a plain integer.
func (s *System) Number(name string) int {
	_, rest, _ := strings.Cut(s.predefined, "\n#define "+name+" ")
	n, _ := strconv.Atoi(firstLine(rest))
	return n
}

// accepts reports whether the compiler finds no error in a file.
func (s *System) accepts(name string, text []byte, opts Options) bool {
	args := slices.Concat([]string{"-iquote", filepath.Dir(name)}, s.command[1:])
	for _, given := range []struct {
		flag   string
		values []string
	}{{"-I", opts.Includes}, {"-D", opts.Defines}, {"-include", opts.Forced}} {
		for _, value := range given.values {
			args = append(args, given.flag, value)
		}
	}
	check := exec.Command(s.command[0], append(args, "-w", "-Wfatal-errors", "-fsyntax-only", "-x", "c", "-")...)
	check.Env, check.Stdin = SilentEnvironment(), bytes.NewReader(text)
	return check.Run() == nil
}

// Compiler returns the command of a C compiler: the one that is named, else $CC, else cc, gcc or clang.
// A name may have flags after it, but is first tried whole, as a path with spaces.
func Compiler(name string) ([]string, error) {
	candidates := []string{"cc", "gcc", "clang"}
	if name = cmp.Or(name, os.Getenv("CC")); strings.TrimSpace(name) != "" {
		candidates = []string{name}
	}
	for _, candidate := range candidates {
		words, _ := shellwords.Parse(filepath.ToSlash(candidate))
		for _, command := range [][]string{{candidate}, words} {
			if len(command) > 0 && isInstalled(command[0]) {
				return command, nil
			}
		}
	}
	return nil, diag.At(diag.Pos{}, "the C compiler %s was not found", candidates[0]).WithHint(compilerHint)
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// defaultSystem probes the compiler that is used if the caller names none.
func defaultSystem(pos diag.Pos) *System {
	command, err := Compiler("")
	if missing, ok := errors.AsType[*diag.Diagnostic](err); ok {
		refuse(pos, compilerHint, "%s; it supplies the system's headers and macros", missing.Cause)
	}
	system, err := Probe(command)
	if err != nil {
		refuse(pos, compilerHint, "%v", err)
	}
	return system
}

const compilerHint = "install gcc or clang, or name one in the variable CC"

// config returns the settings under which cc/v4 reads a file as the compiler does.
func (s *System) config(includes []string) (*cc.Config, error) {
	arch := runtime.GOARCH
	if s.Defines("__aarch64__") {
		arch = "arm64"
	} else if s.Defines("__x86_64__") {
		arch = "amd64"
	}
	abi, err := cc.NewABI(runtime.GOOS, arch)
	if err != nil {
		return nil, err
	}
	abi.Types[cc.Float16] = abi.Types[cc.Short]
	abi.SignedChar = !s.Defines("__CHAR_UNSIGNED__")

	// Compilers ignore an -I that names a directory of the system, or one that was named before.
	var paths []string
	for _, dir := range includes {
		if dir = filepath.Clean(dir); !slices.Contains(s.paths, dir) && !slices.Contains(paths, dir) {
			paths = append(paths, dir)
		}
	}
	paths = append(paths, s.paths...)
	config := &cc.Config{
		ABI: abi, Predefined: s.predefined, HostSysIncludePaths: s.paths, SysIncludePaths: paths,
		// "" is the directory of the including file. The root makes absolute paths work.
		IncludePaths:  slices.Concat([]string{""}, s.quotePaths, paths, []string{"/"}),
		UnsignedEnums: true, IgnoreStaticAssert: true, ExpansionLimit: maxExpansion, FSOnly: true,
	}
	return config, config.ApplyOptions(s.command[1:]...)
}
