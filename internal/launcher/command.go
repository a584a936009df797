package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An argument is a file, or a flag with its value.
type argument struct {
	role  role
	words []string
	value string // of a flag that takes one; of a file, its language
}

// A command is a compiler's command line.
type command struct {
	words     []string    // as given
	compiler  []string    // the program, after a wrapper such as ccache if there is one
	arguments []*argument // with response files read
	responds  bool        // there were response files
	unread    error       // why one of them is not in arguments
}

func parseCommand(words []string) *command {
	c := &command{words: words, compiler: words[:1]}
	if slices.Contains([]string{"ccache", "sccache", "distcc"}, filepath.Base(words[0])) && len(words) > 1 {
		c.compiler = words[:2]
	}
	rest := words[len(c.compiler):]
	c.responds = slices.ContainsFunc(rest, isResponseFile)
	rest, c.unread = expandResponseFiles(rest)
	for named := "none"; len(rest) > 0; {
		a := readArgument(rest)
		switch {
		case a.role == language:
			named = a.value
		case a.role == input && named == "none":
			a.value = strings.TrimPrefix(filepath.Ext(rest[0]), ".")
		case a.role == input:
			a.value = named
		}
		c.arguments, rest = append(c.arguments, a), rest[len(a.words):]
	}
	return c
}

// readArgument reads the argument that words begin with.
func readArgument(words []string) *argument {
	if words[0] == "-" || !strings.HasPrefix(words[0], "-") {
		return &argument{role: input, words: words[:1]}
	}
	r, name := classify(words[0])
	if name == words[0] && len(words) > 1 {
		return &argument{r, words[:2], words[1]}
	}
	return &argument{r, words[:1], words[0][len(name):]}
}

func (c *command) with(r role) []*argument {
	return slices.DeleteFunc(slices.Clone(c.arguments), func(a *argument) bool { return a.role != r })
}

func (c *command) values(r role) []string {
	var values []string
	for _, a := range c.with(r) {
		values = append(values, a.value)
	}
	return values
}

// last returns the last flag that has one of the given prefixes, which is the one that counts.
func (c *command) last(prefixes ...string) string {
	for _, a := range slices.Backward(c.arguments) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(a.words[0], prefix) }) {
			return a.words[0]
		}
	}
	return ""
}

// wraps reports whether signed overflow may have a meaning. Compilers differ in how a later flag
// takes that back, and it is never wrong to allow for it.
func (c *command) wraps() bool { return c.last("-fwrapv", "-fno-strict-overflow") != "" }

// probe returns the compiler with the flags that decide its macros and search paths.
func (c *command) probe() []string {
	words := []string{c.compiler[len(c.compiler)-1]}
	for _, a := range c.with(dialect) {
		words = append(words, a.words...)
	}
	return words
}

// obstacle returns why the command must pass through, or nil.
func (c *command) obstacle() error {
	if c.unread != nil {
		return c.unread
	}
	for _, a := range c.arguments {
		if err := a.obstacle(); err != nil {
			return err
		}
	}
	level := strings.TrimPrefix(c.last("-O"), "-O")
	if n, _ := strconv.Atoi(level); n < 2 && level != "fast" {
		return errors.New("the build is not at -O2 or above")
	}
	if strings.Contains(filepath.Base(c.probe()[0]), "++") {
		return errors.New("the compiler reads it as C++")
	}
	return nil
}

func (a *argument) obstacle() error {
	switch first := a.words[0]; {
	case a.role == unknown:
		return fmt.Errorf("polyloop does not know what %s means for loops", first)
	case a.role == noCode:
		return fmt.Errorf("%s makes no code", first)
	case a.role == checked:
		return fmt.Errorf("%s is meant for the code as written", first)
	case a.role == input && isStream(first):
		return fmt.Errorf("the input %s can be read only once", first)
	case a.role == output && isStream(a.value):
		return fmt.Errorf("the output %s can be written only once", a.value)
	}
	return nil
}

// isStream reports whether a name stands for a pipe, a device or a standard stream.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.Mode().IsRegular() ||
		strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/")
}
