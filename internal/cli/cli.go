// Package cli is the command line: flags in, results out. Each command has a file of its name.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"polyloop/internal/diag"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// A failure is an error of a command that was invoked properly. Any other error is wrong usage.
type failure struct{ error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Run carries out a command line, given without the program's name, and returns the exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	root := Command()
	refuseUnknownTopics(root)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteC()
	if err == nil {
		return exitDone
	}
	f, ran := errors.AsType[failure](err)
	if !ran {
		if command == root && len(args) > 0 {
			err = wordCommandError(args[0], err)
		}
		fmt.Fprintf(stderr, "polyloop: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return exitUsage
	}
	// An editor finds a position only at the start of a line.
	if d, found := errors.AsType[*diag.Diagnostic](f.error); !found || d.Pos.File == "" {
		fmt.Fprint(stderr, "polyloop: ")
	}
	fmt.Fprintln(stderr, f.error)
	return exitFailed
}

// Command returns the tree of commands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "polyloop",
		Short: "Optimise loop nests",
		Long: `polyloop rewrites plain loop nests in C or Go as tiled, vectorised, parallel code with the same results.

Results go to standard output and diagnostics to standard error.
The exit status is 0 if done, 1 if failed and 2 for wrong usage.`,
		Example: `  polyloop opt kernel.c -o fast.c
  gcc -O3 -march=native -fopenmp -c fast.c
  polyloop opt ./...
  polyloop explain kernel.c
  polyloop bench kernel.c -p n=1000`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(*cobra.Command, []string) error { return errors.New("no command given") },
	}
	root.SetFlagErrorFunc(wordFlagError)
	root.AddCommand(optCommand(), ccCommand(), explainCommand(), verifyCommand(), benchCommand(), profileCommand(), tuneCommand(), calcCommand())
	return root
}

// version returns what the go command recorded: a tag, or a commit and its date.
func version() string {
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
