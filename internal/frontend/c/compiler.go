package c

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
)

// builtinName names the definitions that only cc/v4 needs, and that a real compiler lacks.
const builtinName = "<builtin>"

// A compiler runs cc/v4 on one file, set up like the system's C compiler.
type compiler struct {
	system  *System
	config  cc.Config
	main    *cpp.Source
	prelude []*cpp.Source // read before main
	headers map[string]*cpp.Source
	bytes   int // of all headers
	tokens  int
}

func newCompiler(main *cpp.Source, opts Options) *compiler {
	pos, system := diag.Pos{File: main.Name}, opts.System
	if system == nil {
		system = defaultSystem(pos)
	}
	config, err := system.config(opts.Includes)
	if err != nil {
		refuse(pos, "", "%v", err)
	}
	config.ABI.SignedChar = config.ABI.SignedChar && !opts.UnsignedChar
	predefined, builtin := cpp.NewSource("<predefined>", []byte(config.Predefined+"\n")), cpp.NewSource(builtinName, []byte(cc.Builtin+floatStandIns+macroStandIns))
	predefined.System, builtin.System = true, true
	return &compiler{system: system, config: *config, main: main, headers: map[string]*cpp.Source{},
		prelude: []*cpp.Source{predefined, builtin, cpp.NewSource("<command line>", []byte(commandLine(opts)))}}
}

// floatStandIns lets headers parse that mention floating types which cc/v4 lacks or which clang
// leaves to typedefs. Where a stand-in misreports a variable's type, the pin on that type fails.
const floatStandIns = `
#define _Float16 float
#define __bf16 short
#ifdef __clang__
#define _Float32 __polyloop_Float32
#define _Float64 __polyloop_Float64
#define _Float32x __polyloop_Float32x
#define _Float64x __polyloop_Float64x
#else
#define _Float32 float
#define _Float64 double
#define _Float32x double
#define _Float64x long double
#define _Float128 long double
#endif
`

// macroStandIns has the types of the built-in macros that cc/v4 lacks. No region may use them.
const macroStandIns = `
#define __BASE_FILE__ ""
#define __FILE_NAME__ ""
#define __TIMESTAMP__ ""
#define __INCLUDE_LEVEL__ 0
`

func commandLine(opts Options) string {
	var text strings.Builder
	if opts.UnsignedChar {
		text.WriteString("#define __CHAR_UNSIGNED__ 1\n")
	}
	for _, define := range opts.Defines {
		name, value, hasValue := strings.Cut(firstLine(define), "=")
		if !hasValue {
			value = "1"
		}
		fmt.Fprintf(&text, "#define %s %s\n\n", name, value)
	}
	for _, header := range opts.Forced {
		fmt.Fprintf(&text, "#include \"%s\"\n", header)
	}
	return text.String()
}

// setUp returns what one run of cc/v4 needs. It reads each file as spell gives it.
func (c *compiler) setUp(spell func(*cpp.Source) string, onPragma func([]cc.Token) error) (*cc.Config, []cc.Source) {
	config := c.config
	config.FS = opener(func(name string) (fs.File, error) {
		header, err := c.header(name)
		if err != nil {
			return nil, err
		}
		return fstest.MapFS{"header": {Data: []byte(spell(header))}}.Open("header")
	})
	config.PragmaHandler = withPragmaOnce(onPragma)
	var sources []cc.Source
	for _, s := range append(slices.Clone(c.prelude), c.main) {
		sources = append(sources, cc.Source{Name: s.Name, Value: spell(s)})
	}
	return &config, sources
}

type opener func(name string) (fs.File, error)

func (open opener) Open(name string) (fs.File, error) { return open(name) }

// withPragmaOnce adds #pragma once, which cc/v4 leaves to its user, to a pragma handler.
func withPragmaOnce(onPragma func([]cc.Token) error) func([]cc.Token) error {
	seen := map[string]bool{}
	return func(words []cc.Token) error {
		if len(words) == 0 {
			return nil
		}
		if words[0].SrcStr() != "once" {
			return onPragma(words)
		}
		name := canonicalPath(words[0].Position().Filename)
		if seen[name] {
			return cc.SkipSource
		}
		seen[name] = true
		return nil
	}
}

func canonicalPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}

// header reads a header, once.
func (c *compiler) header(name string) (*cpp.Source, error) {
	if header, ok := c.headers[name]; ok {
		return header, nil
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	if c.bytes += int(info.Size()); c.bytes > maxTotalBytes {
		refuse(diag.Pos{File: name}, cpp.SplitHint, "the headers are larger than %d MiB together", maxTotalBytes>>20)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	header := cpp.NewSource(name, text)
	if c.tokens += len(header.Items); c.tokens > cpp.MaxTokens {
		refuse(diag.Pos{File: name}, cpp.SplitHint, "the headers have more than %d tokens together", cpp.MaxTokens)
	}
	header.System = slices.ContainsFunc(c.config.HostSysIncludePaths, func(dir string) bool {
		return strings.HasPrefix(name, dir+string(filepath.Separator))
	})
	c.headers[name] = header
	return header, nil
}

// translate parses the file and checks its types.
func (c *compiler) translate() *cc.AST {
	ast, err := c.parse(func(s *cpp.Source) string { return s.Text })
	if err != nil {
		panic(explain(c.main.Name, err))
	}
	return ast
}

func (c *compiler) parse(spell func(*cpp.Source) string) (*cc.AST, error) {
	return cc.Translate(c.setUp(spell, func([]cc.Token) error { return nil }))
}
