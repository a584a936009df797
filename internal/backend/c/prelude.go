package c

import (
	"fmt"
	"regexp"
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// macros is the fixed part of the prelude.
//
// The silenced warnings are about paths that the checks rule out, spare vector lanes,
// and comparisons that a type happens to decide.
const macros = `#if defined __GNUC__ && !defined __cplusplus && __STDC_VERSION__ >= 199901L && \
    __SIZEOF_LONG__ == 8 && (__FLT_EVAL_METHOD__ == 0 || __FLT_EVAL_METHOD__ == 16) && \
    !defined int && !defined long && !defined float && !defined double
#define POLYLOOP_SUPPORTED
#define POLYLOOP_RAN(where, ...) POLYLOOP_REPORT(where, (__VA_ARGS__))
#else
#define POLYLOOP_RAN(where, ...) POLYLOOP_REPORT(where, 0)
#endif
#ifdef POLYLOOP_TRACE
#include <stdio.h>
#define POLYLOOP_REPORT(where, ran) \
  (ran ? (fputs("polyloop: " where ": optimised\n", stderr), 1) \
       : (fputs("polyloop: " where ": original\n", stderr), 0))
#else
#define POLYLOOP_REPORT(where, ran) ran
#endif
#ifdef __clang__
#define POLYLOOP_QUIET \
  _Pragma("GCC diagnostic ignored \"-Wunused\"") \
  _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
  _Pragma("GCC diagnostic ignored \"-Wtautological-compare\"")
#else
#define POLYLOOP_QUIET \
  _Pragma("GCC diagnostic ignored \"-Wpragmas\"") \
  _Pragma("GCC diagnostic ignored \"-Wunused-function\"") \
  _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
  _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"") \
  _Pragma("GCC diagnostic ignored \"-Warray-bounds\"") \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overflow\"") \
  _Pragma("GCC diagnostic ignored \"-Wstringop-overread\"") \
  _Pragma("GCC diagnostic ignored \"-Wrestrict\"") \
  _Pragma("GCC diagnostic ignored \"-Waggressive-loop-optimizations\"") \
  _Pragma("GCC diagnostic ignored \"-Wtautological-compare\"") \
  _Pragma("GCC diagnostic ignored \"-Wtype-limits\"")
#endif
`

const (
	isMacro   = "#define POLYLOOP_IS(expr, type) __builtin_types_compatible_p(const __typeof__(expr) *, const __typeof__(type) *)"
	textMacro = "#define POLYLOOP_QUOTE(...) #__VA_ARGS__\n#define POLYLOOP_TEXT(...) POLYLOOP_QUOTE(__VA_ARGS__)"
	// Helpers are inlined even at -O0, and some serve only one compiler's branch of another.
	inlineMacro = "#define POLYLOOP_INLINE static __inline__ __attribute__((__always_inline__, __unused__))"
)

// A section is a part of the prelude, by what a build must support to compile it.
type section int

const (
	scalarSection section = iota
	vectorSection
)

// A library collects the definitions that the kernels of one file use, each after
// those that it uses itself.
type library struct {
	target      target.Target
	names       *namer
	defined     map[string]string // the name of each definition, by its key
	sections    [2]writer
	placeholder *regexp.Regexp
}

func newLibrary(file *loops.File, t target.Target) *library {
	return &library{
		target: t, names: newNamer(file), defined: map[string]string{},
		placeholder: regexp.MustCompile(`\$[a-z]+`),
	}
}

// define adds text to a section unless key is there already, and returns the name
// chosen for key. In text, @ stands for that name and $x for a local variable.
func (l *library) define(in section, key, text string) string {
	if name, found := l.defined[key]; found {
		return name
	}
	name := l.names.global("pl_" + key)
	l.defined[key] = name
	text = l.placeholder.ReplaceAllStringFunc(text, func(local string) string {
		return l.names.local(local[1:], func(string) bool { return false })
	})
	if strings.Contains(text, "@") { // another output in the translation unit may define it too
		text = "#ifndef @\n#define @ @\n" + text + "\n#endif"
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "@", name), "\n") {
		l.sections[in].line("%s", line)
	}
	return name
}

// helper defines an inline function with the given lines and returns its name.
func (l *library) helper(in section, result, key, params string, body ...string) string {
	l.define(scalarSection, "inline", inlineMacro)
	text := fmt.Sprintf("POLYLOOP_INLINE %s(%s) {\n", declarator(result, "@"), params)
	for _, line := range body {
		if line[0] != '#' {
			text += "  "
		}
		text += line + "\n"
	}
	return l.define(in, key, text+"}")
}

func declarator(typeName, name string) string {
	if strings.HasSuffix(typeName, "*") {
		return typeName + name
	}
	return typeName + " " + name
}

// usePins defines the macros that pins mention.
func (l *library) usePins(pins []string) {
	all := strings.Join(pins, " ")
	if strings.Contains(all, "POLYLOOP_IS") {
		l.define(scalarSection, "is", isMacro)
	}
	if strings.Contains(all, "POLYLOOP_TEXT") {
		l.define(scalarSection, "text", textMacro)
	}
}

// instructionSet returns the macro that says that a build has the target's vector
// instructions, and the condition under which the prelude defines it.
func (l *library) instructionSet() (macro, condition string) {
	switch l.target.ISA {
	case target.AVX512:
		return "POLYLOOP_AVX512", "defined __AVX512F__ && defined __AVX512VL__ && defined __AVX512BW__ && defined __AVX512DQ__"
	case target.AVX2:
		return "POLYLOOP_AVX2", "defined __AVX2__"
	case target.NEON:
		return "POLYLOOP_NEON", "defined __aarch64__ && defined __ARM_NEON"
	}
	return "POLYLOOP_SSE2", "defined __SSE2__"
}

func (l *library) prelude() string {
	text := "/* polyloop: start of the prelude. Build with -DPOLYLOOP_TRACE to see which code runs. */\n" + macros
	if scalars := l.sections[scalarSection].String(); scalars != "" {
		text += "\n#ifdef POLYLOOP_SUPPORTED\n" + scalars + "#endif\n"
	}
	if vectors := l.sections[vectorSection].String(); vectors != "" {
		macro, condition := l.instructionSet()
		text += fmt.Sprintf("\n#if defined POLYLOOP_SUPPORTED && defined __has_builtin && \\\n    %s\n#define %s\n%s#endif\n",
			condition, macro, quietly(vectors))
	}
	return text + "/* polyloop: end of the prelude. */\n"
}

// quietly turns off, for the given definitions, the warnings that POLYLOOP_QUIET lists.
func quietly(definitions string) string {
	return "#pragma GCC diagnostic push\nPOLYLOOP_QUIET\n" + definitions + "#pragma GCC diagnostic pop\n"
}
