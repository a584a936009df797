package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
)

// The help for flags that bench repeats, and the other commands take once.
const (
	ccUsage     = "build C with this `COMPILER` (default: $CC, or cc)"
	cflagsUsage = "add these `FLAGS` to the compiler's, which for C are -O3 -march=native -fopenmp"
)

// runFlags are the flags of every command that runs the user's loops.
type runFlags struct {
	sharedFlags
	sizes sizesFlag
}

func (r *runFlags) addSizes(command *cobra.Command) {
	command.Flags().VarP(&r.sizes, "param", "p", "set a size or another integer input as `NAME=VALUE`, such as n=1000")
}

// sessionOptions checks the flags. The file is read by the first toolchain's compiler, with the -I and -D that all have.
func (r *runFlags) sessionOptions(threads []int, toolchains ...harness.Toolchain) (harness.Options, error) {
	if err := checkThreads(threads); err != nil {
		return harness.Options{}, err
	}
	options, err := r.options()
	options.Includes = slices.Concat(options.Includes, commonValues("-I", toolchains))
	options.Defines = slices.Concat(options.Defines, commonValues("-D", toolchains))
	return harness.Options{Pipeline: options, CC: toolchains[0].CC, Sizes: r.sizes.Sizes}, err
}

// commonValues returns the values that all toolchains give a flag such as -D.
func commonValues(flag string, toolchains []harness.Toolchain) []string {
	common := valuesOf(flag, toolchains[0].Flags)
	for _, toolchain := range toolchains[1:] {
		values := valuesOf(flag, toolchain.Flags)
		common = slices.DeleteFunc(common, func(value string) bool { return !slices.Contains(values, value) })
	}
	return common
}

func valuesOf(flag string, words []string) (values []string) {
	for i, word := range words {
		if value, found := strings.CutPrefix(word, flag); found && value != "" {
			values = append(values, value)
		} else if found && i+1 < len(words) {
			values = append(values, words[i+1])
		}
	}
	return values
}

func checkThreads(counts []int) error {
	const most = 4096
	if len(counts) == 0 || slices.Min(counts) < 1 || slices.Max(counts) > most {
		return fmt.Errorf("--threads takes numbers from 1 to %d", most)
	}
	return nil
}

func (r *runFlags) defaultThreads() int {
	if r.given.Serial {
		return 1
	}
	if threads, err := strconv.Atoi(os.Getenv("OMP_NUM_THREADS")); err == nil && threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// buildFlags are the flags of the commands that use one compiler.
type buildFlags struct {
	runFlags
	cc, cflags string
	toolchain  harness.Toolchain // once sessionOptions has run
}

func (b *buildFlags) addTo(command *cobra.Command) {
	b.addSizes(command)
	command.Flags().StringVar(&b.cc, "cc", "", ccUsage)
	command.Flags().StringVar(&b.cflags, "cflags", "", cflagsUsage)
	b.sharedFlags.addTo(command)
}

func (b *buildFlags) sessionOptions(threads ...int) (options harness.Options, err error) {
	if b.toolchain, err = toolchainOf(b.cc, b.cflags); err != nil {
		return options, err
	}
	return b.runFlags.sessionOptions(threads, b.toolchain)
}

// toolchainOf splits flags as a shell would, but expands nothing.
func toolchainOf(cc, cflags string) (harness.Toolchain, error) {
	parser := shellwords.NewParser()
	flags, err := parser.Parse(cflags)
	if err != nil || parser.Position >= 0 {
		return harness.Toolchain{}, fmt.Errorf("--cflags: cannot split %q into words", cflags)
	}
	return harness.Toolchain{CC: cc, Flags: flags}, nil
}

// runSession is withSession for a whole command. Ctrl-C ends the context, so that the session can clean up.
func runSession(command *cobra.Command, name string, options harness.Options, use func(context.Context, *harness.Session) error) error {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A write to a closed pipe is then an error like any other. The pipe may be a compiler's input.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	defer signal.Stop(pipes)

	options.Warn = func(warning *diag.Diagnostic) { command.PrintErrln(warning) }
	err := withSession(name, options, func(s *harness.Session) error { return use(ctx, s) })
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return failed(err)
}

// regionsToMeasure returns those of a session, and says which functions it leaves out.
func regionsToMeasure(s *harness.Session, stderr io.Writer) ([]*harness.Subject, error) {
	subjects, err := s.Regions()
	if err == nil && len(s.PassedOver) > 0 {
		fmt.Fprintln(stderr, diag.At(diag.Pos{File: s.File.Name}, "not run, since opt leaves their loops alone: %s", strings.Join(s.PassedOver, ", ")).
			WithHint("name one with --func"))
	}
	return subjects, err
}

// withSession reads a file for the harness, and removes all that use has built from it.
func withSession(name string, options harness.Options, use func(*harness.Session) error) error {
	text, err := readInput(name)
	if err != nil {
		return err
	}
	session, err := harness.Open(name, text, options)
	if err != nil {
		return err
	}
	return errors.Join(use(session), session.Close())
}
