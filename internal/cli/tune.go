package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"polyloop/internal/harness"
	"polyloop/internal/report"
	"polyloop/internal/tune"
)

type tuneFlags struct {
	buildFlags
	output, budget string
	json           bool
}

func tuneCommand() *cobra.Command {
	var t tuneFlags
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
			budget, err := t.check(args[0])
			if err != nil {
				return err
			}
			end := time.Now().Add(budget)
			return t.withRegions(command, args[0], func(ctx context.Context, session *harness.Session, subjects []*harness.Subject, toolchain harness.Toolchain) error {
				var results []*tune.Result
				for i, subject := range subjects {
					// What one region leaves of its share goes to the others.
					result, err := tuneWithProgress(ctx, subject, command.ErrOrStderr(), tune.Options{Toolchain: toolchain, Threads: t.threads,
						Budget: time.Until(end) / time.Duration(len(subjects)-i), LeftAlone: subject.Options.Force && !session.Pipeline.Force})
					if err != nil {
						return err
					}
					results = append(results, result)
				}
				return t.write(results, command.OutOrStdout(), command.ErrOrStderr())
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&t.output, "output", "o", "", "write the plan to `FILE` and not to standard output")
	flags.StringVar(&t.budget, "budget", "60s", "stop after this `TIME`, as in 20s or 5m")
	flags.BoolVar(&t.json, "json", false, "print the summary and the plan as JSON")
	t.addTo(command, runtime.GOMAXPROCS(0))
	return command
}

// check returns the budget, and refuses an output that would fail only after it is spent.
func (t *tuneFlags) check(input string) (time.Duration, error) {
	text := t.budget
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	budget, err := time.ParseDuration(text)
	if err != nil || budget <= 0 {
		return 0, fmt.Errorf("--budget needs a time such as 20s or 5m, not %q", t.budget)
	}
	if sameFile(t.output, input) {
		return 0, fmt.Errorf("the output %s is also an input; choose another name", t.output)
	}
	if info, err := os.Stat(t.output); err == nil && info.IsDir() {
		return 0, failed(fileError("write", t.output, errors.New("is a directory")))
	}
	_, err = os.Stat(filepath.Dir(t.output))
	return budget, failed(fileError("write", t.output, err))
}

// tuneWithProgress counts off the seconds of the budget.
func tuneWithProgress(ctx context.Context, subject *harness.Subject, stderr io.Writer, options tune.Options) (result *tune.Result, err error) {
	bar, clock, done := newProgress(stderr, "tuning "+subject.Name+", seconds", int(options.Budget.Seconds())+1), time.NewTicker(time.Second), make(chan struct{})
	defer bar.end()
	defer clock.Stop()
	go func() {
		defer close(done)
		result, err = tune.Region(ctx, subject, options)
	}()
	for {
		select {
		case <-clock.C:
			bar.step()
		case <-done:
			return result, err
		}
	}
}

func (t *tuneFlags) write(results []*tune.Result, stdout, stderr io.Writer) error {
	plans, toFile := tune.PlanFile(results...), t.output != "" && t.output != "-"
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
