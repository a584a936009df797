package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"polyloop/internal/launcher"
)

func ccCommand() *cobra.Command {
	var options launcher.Options
	command := &cobra.Command{
		Use:   "cc [flags] COMPILER ARGS...",
		Short: "Stand in for the C compiler in a build",
		Long: `Run gcc or clang with the given arguments, and optimise the loops of the C files that it
compiles. Includes, defines and the target come from those arguments. Warnings, dependency
files and the exit status are the compiler's own, and the sources are not touched.

Only builds at -O2 or above are changed, and only if polyloop knows every flag. Add
-march=native for wide vectors and -fopenmp for threads. Flags for polyloop go before the compiler.

  POLYLOOP=off        runs the compiler and nothing else
  POLYLOOP_LOG=FILE   is the default of --log

"#pragma polyloop off" above a loop or a function keeps it as it is.`,
		Example: `  make CC="polyloop cc gcc" CFLAGS="-O2 -march=native -fopenmp"
  cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER_LAUNCHER="polyloop;cc"
  polyloop cc --verbose clang -O3 -c kernel.c`,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return errors.New("cc takes a compiler and its arguments, as in: polyloop cc gcc -O2 -c a.c")
			}
			options.Off = slices.Contains([]string{"off", "0", "no", "false"}, strings.ToLower(strings.TrimSpace(os.Getenv("POLYLOOP"))))
			status, err := launcher.Run(words, options)
			if err == nil && status != exitDone {
				os.Exit(status) // the compiler has said why
			}
			return failed(err)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.StringVar(&options.Log, "log", os.Getenv("POLYLOOP_LOG"), "append a line for each nest that is changed to `FILE`; - is standard error")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, "log why other nests and files are left alone, on standard error if there is no --log")
	flags.BoolVar(&options.Serial, "serial", false, "use no threads, even under -fopenmp")
	flags.BoolVar(&options.Reassociate, "reassociate", false, "let floating-point sums be regrouped, as -ffast-math does")
	flags.BoolVar(&options.Force, "force", false, "transform even where no gain is expected; the safety checks stay")
	return command
}
