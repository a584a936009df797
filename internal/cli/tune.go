package cli

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"polyloop/internal/harness"
	"polyloop/internal/plan"
	"polyloop/internal/report"
	"polyloop/internal/tune"
)

type tuneFlags struct {
	buildFlags
	output  string
	budget  timeFlag
	threads int
	json    bool
}

func tuneCommand() *cobra.Command {
	t := tuneFlags{budget: timeFlag(time.Minute)}
	command := &cobra.Command{
		Use:   "tune FILE",
		Short: "Search for the fastest plan on this machine",
		Long: `Search for a faster plan than the automatic one, or than the one you give: other tile, register
and vector sizes, orders, fusion, packing and threads. Every candidate's results are checked. The
best must beat the default again in a fresh comparison, or the default stays.

The result is a plan file for "opt --plan-file". Without -o it goes to standard output, and the
summary to standard error. Tune with the sizes, threads and compiler that you will use.`,
		Example: `  polyloop tune kernel.c -p n=2000 -o kernel.plan
  polyloop opt kernel.c --plan-file kernel.plan -o fast.c
  polyloop tune kernel.c --func blur --budget 5m --threads 8 --cc clang`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			if !command.Flags().Changed("threads") {
				t.threads = t.defaultThreads()
			}
			options, err := t.sessionOptions(t.threads)
			if err := cmp.Or(err, checkOutput(t.output, args[0])); err != nil {
				return err
			}
			end := time.Now().Add(time.Duration(t.budget))
			return runSession(command, args[0], options, func(ctx context.Context, s *harness.Session) error {
				return t.run(ctx, s, end, command.OutOrStdout(), command.ErrOrStderr())
			})
		},
	}
	flags := command.Flags()
	flags.StringVarP(&t.output, "output", "o", "", "write the plan to `FILE` and not to standard output")
	flags.Var(&t.budget, "budget", "stop after this `TIME`, as in 20s or 5m")
	flags.BoolVar(&t.json, "json", false, "print the summary and the plan as JSON")
	flags.IntVar(&t.threads, "threads", 0, "run on this `NUMBER` of threads (default: all)")
	t.addTo(command)
	return command
}

func (t *tuneFlags) run(ctx context.Context, s *harness.Session, end time.Time, stdout, stderr io.Writer) error {
	subjects, err := regionsToMeasure(s, stderr)
	if err != nil {
		return err
	}
	var results []*tune.Result
	for i, subject := range subjects {
		share := time.Until(end) / time.Duration(len(subjects)-i) // what one region leaves goes to the others
		stop := countSeconds(stderr, "tuning "+subject.Name, share)
		result, err := tune.Region(ctx, subject, tune.Options{Toolchain: t.toolchain, Threads: t.threads,
			Budget: share, LeftAlone: subject.Options.Force && !s.Pipeline.Force})
		if stop(); err != nil {
			return err
		}
		results = append(results, result)
	}
	given, err := plan.Parse(s.Pipeline.PlanFile, s.Pipeline.Plan)
	if err != nil {
		return err
	}
	return t.write(tune.PlanFile(given, results...), results, stdout, stderr)
}

func (t *tuneFlags) write(plans string, results []*tune.Result, stdout, stderr io.Writer) error {
	toFile := t.output != "" && !isStdout(t.output)
	if toFile || !t.json {
		if err := writeOutput(t.output, []byte(plans), stdout); err != nil {
			return err
		}
	}
	if t.json {
		return report.JSON(stdout, struct {
			Regions  []*tune.Result `json:"regions"`
			PlanFile string         `json:"planFile"`
		}{results, plans})
	}
	if !toFile {
		stdout = stderr
	}
	for _, result := range results {
		if err := report.Tuning(stdout, result); err != nil {
			return err
		}
	}
	return nil
}
