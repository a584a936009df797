package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"polyloop/internal/diag"
	"polyloop/internal/pipeline"
)

type optFlags struct {
	sharedFlags
	output            string
	strict, printPlan bool
}

func optCommand() *cobra.Command {
	var o optFlags
	command := &cobra.Command{
		Use:   "opt FILE",
		Short: "Optimise the loops of a file",
		Long: `Optimise the loops between "#pragma scop" and "#pragma endscop" in a C file.

The output is the file with a fast path added for each region. The original loops stay, and
run whenever a check fails. A region that is left alone is reported with the reason.
Build the output with -march=native and -fopenmp for vectors and threads, and with
-DPOLYLOOP_TRACE to see which code runs.`,
		Example: `  polyloop opt kernel.c -o fast.c
  polyloop opt -I include -D N=2000 --target x86-64-v3 --strict kernel.c -o fast.c
  polyloop opt --func matmul --plan 'interchange(j,k); parallel(i)' kernel.c
  polyloop opt --print-plan kernel.c -o /dev/null`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := o.options()
			if err != nil {
				return err
			}
			if sameFile(o.output, args[0]) || sameFile(o.output, options.PlanFile) {
				return fmt.Errorf("the output %s is also an input; choose another name", o.output)
			}
			return failed(o.run(args[0], options, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.output, "output", "o", "", "write to `FILE` and not to standard output")
	o.addTo(command)
	flags.BoolVar(&o.strict, "strict", false, "fail, and write nothing, if a region is left alone")
	flags.BoolVar(&o.printPlan, "print-plan", false, "print the plan of each optimised region on standard error")
	return command
}

func (o *optFlags) run(name string, options pipeline.Options, stdout, stderr io.Writer) error {
	text, err := readInput(name)
	if err != nil {
		return err
	}
	result, err := pipeline.Optimise(name, text, options)
	if err != nil {
		return err
	}
	if len(result.Regions) == 0 {
		note := noRegions(name, options.Func)
		if o.strict {
			return note
		}
		note.Cause += "; the file is copied unchanged"
		fmt.Fprintln(stderr, note)
	}
	if refused := o.report(result.Regions, stderr); refused > 0 && o.strict {
		return fmt.Errorf("--strict: %d of %d regions left alone; nothing was written", refused, len(result.Regions))
	}
	return writeOutput(o.output, result.Output, stdout)
}

func noRegions(name, function string) *diag.Diagnostic {
	note := diag.At(diag.Pos{File: name}, "no region to optimise")
	if function != "" {
		note.Cause += " in " + function
	}
	return note.WithHint(`put "#pragma scop" before a loop nest and "#pragma endscop" after it`)
}

// report prints what became of the regions and returns how many were left alone.
func (o *optFlags) report(regions []pipeline.Outcome, stderr io.Writer) (refused int) {
	for _, region := range regions {
		switch {
		case region.Refusal != nil:
			refusal := *region.Refusal
			refusal.Cause = "left alone: " + refusal.Cause
			if refusal.Pos.File == "" {
				refusal.Pos = region.Pos
			}
			fmt.Fprintln(stderr, &refusal)
			refused++
		case o.printPlan:
			fmt.Fprintf(stderr, "%s: %s: %s\n", region.Pos, region.Func, region.Plan)
		}
	}
	return refused
}
