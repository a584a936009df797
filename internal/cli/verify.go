package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
	"polyloop/internal/pipeline"
	"polyloop/internal/report"
)

type verifyFlags struct {
	buildFlags
	against string
	json    bool
	harness.Verification

	stdout, stderr io.Writer
	verdicts       []*harness.Verdict
}

func verifyCommand() *cobra.Command {
	var v verifyFlags
	command := &cobra.Command{
		Use:        "verify FILE",
		Short:      "Run the original and the optimised loops, and compare bits",
		SuggestFor: []string{"check", "test"},
		Long: `Build each region that "polyloop opt" would optimise, as you wrote it and with its fast path.
Run both on generated data, at awkward sizes, on several numbers of threads and with arrays that
overlap, and compare the results bit by bit. The file needs no main, and nothing else in it is run.

With --against, compare whole functions with those of the same name in another file.
With --reassociate, floating-point results may differ by a tolerance, which is shown.
A mismatch, a crash or a hang is reported with its sizes and seed, and the exit status is 1.`,
		Example: `  polyloop verify kernel.c
  polyloop verify kernel.c --plan 'tile(i,j,32,32)' -p n=1000 --seed 7
  polyloop verify kernel.c --against by_hand.c --func matmul`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			if v.Trials < 1 {
				return errors.New("--trials must be positive")
			}
			options, err := v.sessionOptions(v.Threads...)
			if err != nil {
				return err
			}
			options.Testing = true
			v.stdout, v.stderr = command.OutOrStdout(), command.ErrOrStderr()
			return runSession(command, args[0], options, func(ctx context.Context, s *harness.Session) error {
				return v.run(ctx, s, pipeline.IsGo(args[0]) && !command.Flags().Changed("target"))
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&v.against, "against", "", "check the functions of `OTHER`, and not polyloop's output")
	flags.Uint64Var(&v.Seed, "seed", 1, "the `NUMBER` that decides the sizes and the data")
	flags.IntVar(&v.Trials, "trials", harness.UsualTrials, "try this `NUMBER` of sets of sizes")
	flags.IntSliceVar(&v.Threads, "threads", []int{1, 2, 3, 7}, "the `NUMBERS` of threads to try")
	flags.Var((*timeFlag)(&v.Timeout), "timeout", "take a run that lasts this `TIME` to hang (default: 20s, and more for long loops)")
	flags.BoolVar(&v.json, "json", false, "print JSON")
	v.addTo(command)
	command.MarkFlagsMutuallyExclusive("against", "plan")
	command.MarkFlagsMutuallyExclusive("against", "plan-file")
	return command
}

// run goes on after a failure, and returns them all. With everyTarget it verifies each kernel of a Go file
// that this machine can run, up to the first that fails.
func (v *verifyFlags) run(ctx context.Context, s *harness.Session, everyTarget bool) (err error) {
	v.verdicts = []*harness.Verdict{}
	switch {
	case v.against != "":
		err = v.functions(ctx, s)
	case everyTarget:
		for _, t := range harness.GoTargets() {
			if s.Pipeline.Target = t; err == nil {
				err = v.regions(ctx, s, " ("+t.Name+")")
			}
		}
	default:
		err = v.regions(ctx, s, "")
	}
	if v.json && ctx.Err() == nil {
		return errors.Join(err, report.JSON(v.stdout, v.verdicts))
	}
	return err
}

// regions verifies the plans that opt would apply. The suffix goes after their names.
func (v *verifyFlags) regions(ctx context.Context, s *harness.Session, suffix string) error {
	subjects, err := s.Regions()
	if err != nil {
		return err
	}
	var failures []error
	for _, subject := range subjects {
		options := subject.Replay()
		if subject.Outcome.FastPath == nil || subject.Options.Force != s.Pipeline.Force {
			fmt.Fprintln(v.stderr, diag.At(subject.Pos, "opt leaves these loops alone, so this verifies what --force makes of them"))
		}
		subject.Name += suffix
		err := v.compare(ctx, subject, harness.Variant{Name: "the optimised code", Options: &options})
		if none, found := errors.AsType[*harness.NoKernel](err); found && suffix != "" {
			fmt.Fprintln(v.stderr, diag.At(none.Pos, "%s", none.Cause))
			continue
		}
		if failures = append(failures, err); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return joinDistinct(failures)
}

// functions verifies those that have loops with a model, and a namesake in the other file.
func (v *verifyFlags) functions(ctx context.Context, s *harness.Session) error {
	return withSession(v.against, s.Options, func(other *harness.Session) error {
		names, err := s.SharedFunctions(other)
		if err != nil {
			return err
		}
		var failures []error
		for _, name := range names {
			subject, err := s.Function(name)
			if err == nil {
				err = v.compare(ctx, subject, harness.Variant{Name: v.against, Home: other})
			}
			if failures = append(failures, err); ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
		return joinDistinct(failures)
	})
}

func (v *verifyFlags) compare(ctx context.Context, subject *harness.Subject, variant harness.Variant) error {
	bar := newProgress(v.stderr, "verifying "+subject.Name, v.Trials)
	v.Progress = bar.step
	verdict, err := v.verify(ctx, subject, variant)
	if bar.end(); err != nil {
		return err
	}
	for _, warning := range verdict.Warnings {
		fmt.Fprintln(v.stderr, warning)
	}
	if v.verdicts = append(v.verdicts, verdict); v.json {
		return nil
	}
	return fileError("write", "standard output", report.Verdict(v.stdout, verdict))
}

func (v *verifyFlags) verify(ctx context.Context, subject *harness.Subject, variant harness.Variant) (*harness.Verdict, error) {
	programs, err := subject.BuildAll(ctx, v.toolchain, harness.Variant{Name: "the original"}, variant)
	if err != nil {
		return nil, err
	}
	return subject.Verify(ctx, programs[0], programs[1], v.Verification)
}

// joinDistinct says only once what stops all regions, such as a missing tool.
func joinDistinct(failures []error) error {
	return errors.Join(slices.CompactFunc(failures, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })...)
}
