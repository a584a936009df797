package c

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"polyloop/internal/loops"
)

// reservedWords are the keywords of C up to C23 and of GNU C, the macros that compilers
// predefine, and the names that the prelude may bring in.
const reservedWords = `
	alignas alignof asm auto bool break case char const constexpr continue default do double
	else enum extern false float for goto if inline int long nullptr register restrict return
	short signed sizeof static static_assert struct switch thread_local true typedef typeof
	typeof_unqual union unsigned void volatile while
	i386 linux unix main
	BUFSIZ EOF FILENAME_MAX FOPEN_MAX L_ctermid L_cuserid L_tmpnam NULL P_tmpdir SEEK_CUR
	SEEK_DATA SEEK_END SEEK_HOLE SEEK_SET TMP_MAX stderr stdin stdout`

// A namer chooses identifiers that mean nothing else in the user's file.
type namer struct {
	taken    map[string]bool // macros and names at file scope
	reserved map[string]bool
	// globals are the generated names at file scope, and every word of the file that
	// looks like one: it may be a local that would hide it, or stand under another #if.
	globals   map[string]bool
	generated *regexp.Regexp // matches what looks like a generated name at file scope
}

func newNamer(file *loops.File) *namer {
	n := &namer{
		taken: file.Taken, reserved: map[string]bool{}, globals: map[string]bool{},
		generated: regexp.MustCompile(`\b(pl|polyloop|POLYLOOP|omp)_\w*`),
	}
	for _, word := range strings.Fields(reservedWords) {
		n.reserved[word] = true
	}
	for _, word := range n.generated.FindAll(file.Text, -1) {
		n.globals[string(word)] = true
	}
	return n
}

// global claims a name at file scope.
func (n *namer) global(wish string) string {
	name := numbered(wish, func(name string) bool { return n.taken[name] || n.globals[name] })
	n.globals[name] = true
	return name
}

// local returns a name for a variable: wish if it is free, wish_ if the file has
// taken it, and with a number if an enclosing scope has.
func (n *namer) local(wish string, inScope func(string) bool) string {
	wish = cmp.Or(strings.TrimLeft(wish, "_"), "v")
	if wish[0] <= '9' || n.generated.MatchString(wish+"_") {
		wish = "v" + wish
	}
	if n.taken[wish] || n.reserved[wish] {
		wish += "_"
	}
	return numbered(wish, func(name string) bool { return n.taken[name] || inScope(name) })
}

func numbered(wish string, used func(string) bool) string {
	name := wish
	for number := 2; used(name); number++ {
		name = fmt.Sprintf("%s_%d", strings.TrimSuffix(wish, "_"), number)
	}
	return name
}

// identifier drops the characters of name that not every C compiler accepts in one.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return -1
	}, name)
}

// A binding is how a function refers to a variable.
type binding struct {
	name     string
	indirect bool   // a scalar that is reached through the pointer name
	part     string // for a buffer per thread, the variable that holds the length of one part
}

// A scope is one block of a generated function.
type scope struct {
	outer    *scope
	bindings map[*loops.Var]binding
	names    map[string]bool
}

func newScope(outer *scope) *scope {
	return &scope{outer, map[*loops.Var]binding{}, map[string]bool{}}
}

func (s *scope) has(name string) bool { return s != nil && (s.names[name] || s.outer.has(name)) }

func (s *scope) lookup(v *loops.Var) binding {
	for ; s != nil; s = s.outer {
		if b, found := s.bindings[v]; found {
			return b
		}
	}
	panic(fmt.Sprintf("c: %s is used outside its scope and has no source", v.Name))
}
