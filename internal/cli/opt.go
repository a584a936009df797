package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"polyloop/internal/pipeline"
)

type optFlags struct {
	sharedFlags
	output                     string
	strict, verbose, printPlan bool
	check                      bool
}

func optCommand() *cobra.Command {
	var o optFlags
	command := &cobra.Command{
		Use:        "opt FILE | PACKAGES",
		Short:      "Optimise the loops of a C file, or of Go files and packages",
		SuggestFor: []string{"optimise", "optimize"},
		Long: `Optimise the loops between "#pragma scop" and "#pragma endscop" in a C file. If it has
no such region, find the loop nests that gain; "#pragma polyloop off" above a nest keeps it as it is.

The output is the file with a fast path added for each region. The original loops stay, and
run whenever a check fails. A marked region that cannot be optimised as a whole is reported
with the reason, and the nests inside it are tried.
Build the output with -march=native and -fopenmp for vectors and threads, and with
-DPOLYLOOP_TRACE to see which code runs.

In Go, write "//polyloop:optimize NAME" above a function. A faster function with that name and
the same signature is generated in files beside the source, for all CPUs. The options "serial",
"reassociate" and "plan=STEPS" may follow the name.`,
		Example: `  polyloop opt kernel.c -o fast.c
  polyloop opt -I include -D N=2000 --target x86-64-v3 --strict kernel.c -o fast.c
  polyloop opt matmul.go
  polyloop opt --check ./...
  polyloop opt --func matmul --plan 'interchange(j,k); parallel(i)' kernel.c
  polyloop opt --print-plan kernel.c > kernel.plan`,
		Args: o.checkArgs,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := o.options()
			if err != nil {
				return err
			}
			if namesGo(args[0]) {
				return failed(o.runGo(args, options, command.OutOrStdout(), command.ErrOrStderr()))
			}
			if err := checkOutput(o.output, args[0], options.PlanFile); err != nil {
				return err
			}
			return failed(o.run(args[0], options, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "write to `FILE` and not to standard output")
	o.addTo(command)
	flags.BoolVar(&o.strict, "strict", false, "fail, and write nothing, if a marked region or the whole file is left alone")
	flags.BoolVar(&o.check, "check", false, "write nothing, and fail if generated Go files are out of date")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "say why each nest that is not marked was left alone")
	flags.BoolVar(&o.printPlan, "print-plan", false, "print the plans as a plan file; C is then written only if -o names a file")
	return command
}

func (o *optFlags) run(name string, options pipeline.Options, stdout, stderr io.Writer) error {
	result, err := optimiseC(name, options)
	if err != nil {
		return err
	}
	if len(result.Regions) == 0 {
		err = o.reportFound(name, options.Func, result.Nests, stderr)
	} else {
		err = o.reportMarked(result.Regions, stderr)
	}
	if err != nil {
		return err
	}
	if !o.printPlan {
		return writeOutput(o.output, result.Output, stdout)
	}
	if o.output != "" && !isStdout(o.output) {
		if err := writeOutput(o.output, result.Output, stdout); err != nil {
			return err
		}
	}
	return writeOutput("", []byte(result.PlanFile()), stdout)
}

// checkArgs accepts one C file, or any number of Go files and packages, with the flags that suit them.
func (o *optFlags) checkArgs(command *cobra.Command, args []string) error {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool { return !namesGo(arg) }) {
		if o.check {
			return errors.New("--check is for Go files and packages")
		}
		if len(args) == 0 {
			return errors.New("opt takes a C file, or Go files and packages")
		}
		return oneFile(command, args)
	}
	if command.Flags().Changed("output") {
		return errors.New("--output is for C; from Go, opt generates files beside the source")
	}
	noteUnused(command)
	return nil
}
