package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
	"polyloop/internal/pipeline"
)

type verifyFlags struct {
	buildFlags
	against string
	harness.Verification

	stdout, stderr io.Writer
}

func verifyCommand() *cobra.Command {
	var v verifyFlags
	command := &cobra.Command{
		Use:   "verify FILE",
		Short: "Run the original and the optimised loops, and compare bits",
		Long: `Build each region that "polyloop opt" would optimise, as you wrote it and with its fast path.
Run both on generated data, at awkward sizes and on several numbers of threads, and compare
the results bit by bit. The file needs no main, and nothing else in it is run.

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
			return runTrials(command, args[0], options, func(ctx context.Context, s *harness.Session) error {
				if v.against != "" {
					return v.functions(ctx, s)
				}
				if pipeline.IsGo(args[0]) && !command.Flags().Changed("target") {
					return v.everyTarget(ctx, s)
				}
				return v.regions(ctx, s, "")
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&v.against, "against", "", "check the functions of `OTHER`, and not polyloop's output")
	flags.Uint64Var(&v.Seed, "seed", 1, "the `NUMBER` that decides the sizes and the data")
	flags.IntVar(&v.Trials, "trials", 40, "try this `NUMBER` of sets of sizes")
	flags.IntSliceVar(&v.Threads, "threads", []int{1, 2, 3, 7}, "the `NUMBERS` of threads to try")
	flags.Var((*timeFlag)(&v.Timeout), "timeout", "take a run that lasts this `TIME` to hang (default: 20s, and more for long loops)")
	v.addTo(command)
	command.MarkFlagsMutuallyExclusive("against", "plan")
	command.MarkFlagsMutuallyExclusive("against", "plan-file")
	return command
}

// everyTarget verifies all the kernels of a Go file that this machine can run.
func (v *verifyFlags) everyTarget(ctx context.Context, s *harness.Session) error {
	for _, t := range harness.GoTargets() {
		s.Pipeline.Target = t
		if err := v.regions(ctx, s, " ("+t.Name+")"); err != nil {
			return err
		}
	}
	return nil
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
	return errors.Join(failures...)
}

// functions verifies those that have loops with a model, and a namesake in the other file.
func (v *verifyFlags) functions(ctx context.Context, s *harness.Session) error {
	return withSession(v.against, harness.Options{Pipeline: s.Pipeline, Sizes: s.Sizes, Testing: true}, func(other *harness.Session) error {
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
		return errors.Join(failures...)
	})
}

func (v *verifyFlags) compare(ctx context.Context, subject *harness.Subject, variant harness.Variant) error {
	bar := newProgress(v.stderr, "verifying "+subject.Name, v.Trials)
	defer bar.end()
	var original, program *harness.Program
	var builds errgroup.Group
	builds.Go(func() (err error) {
		original, err = subject.Build(ctx, harness.Variant{Name: "the original"}, v.toolchain)
		return err
	})
	program, err := subject.Build(ctx, variant, v.toolchain)
	if err := cmp.Or(builds.Wait(), err); err != nil {
		return err
	}
	v.Progress = bar.step
	verdict, err := subject.Verify(ctx, original, program, v.Verification)
	bar.end()
	if failure, found := errors.AsType[*harness.Failure](err); found {
		return diag.At(subject.Pos, "%s: %v\n  on %s, with --seed %d", subject.Name, failure, count(failure.Threads, "thread"), v.Seed)
	} else if _, placed := errors.AsType[*diag.Diagnostic](err); err != nil && !placed {
		return diag.At(subject.Pos, "%s: %v", subject.Name, err)
	} else if err != nil {
		return err
	}
	v.warn(subject, program, verdict)
	return v.report(subject, program, verdict)
}

func (v *verifyFlags) report(subject *harness.Subject, program *harness.Program, verdict *harness.Verdict) error {
	line := "identical"
	if !program.Exact {
		line = fmt.Sprintf("equal to a relative tolerance of %g", program.Tolerance())
	}
	line += " in " + count(verdict.Trials, "trial")
	if program.FastPath != nil {
		line += fmt.Sprintf(" (%d on the fast path)", verdict.Optimised)
	}
	line += "; threads " + strings.ReplaceAll(strings.Trim(fmt.Sprint(verdict.Threads), "[]"), " ", ", ")
	if len(verdict.Largest) > 0 {
		line += "; largest " + verdict.Largest.String()
	}
	return writeOutput("", fmt.Appendln(nil, diag.At(subject.Pos, "%s: %s", subject.Name, line)), v.stdout)
}

// warn says what makes the trials weaker evidence than usual.
func (v *verifyFlags) warn(subject *harness.Subject, program *harness.Program, verdict *harness.Verdict) {
	if verdict.Idle {
		fmt.Fprintln(v.stderr, diag.At(subject.Pos, "warning: the loops did nothing in any trial"))
	}
	if verdict.Decayed {
		fmt.Fprintln(v.stderr, diag.At(subject.Pos, "warning: on all data some results are NaN, infinite or subnormal, which may hide a fault"))
	}
	if verdict.Skipped > verdict.Trials/4 {
		fmt.Fprintln(v.stderr, diag.At(subject.Pos, "warning: %s skipped; in the last, %v", count(verdict.Skipped, "trial"), verdict.Obstacle))
	}
	if program.Serial {
		fmt.Fprintln(v.stderr, diag.At(subject.Pos, "warning: %s builds no OpenMP, so only one thread was tried", program.Command[0]).WithHint(harness.OpenMPHint))
	}
}
