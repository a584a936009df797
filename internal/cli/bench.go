package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/measure/profile"
	"polyloop/internal/report"
)

type benchFlags struct {
	runFlags
	measure.BenchOptions
	plans, planFiles []string
	ccs, cflags      []string
	json, goFormat   bool
	html             string

	functions []string // to compare, if there are several
	variants  []planVariant
}

// A planVariant is a plan of the user's, under its name in the table.
type planVariant struct{ name, text, file string }

func benchCommand() *cobra.Command {
	var b benchFlags
	command := &cobra.Command{
		Use:        "bench FILE",
		Short:      "Time and count variants of the loops side by side",
		SuggestFor: []string{"benchmark", "time"},
		Long: `Build variants of each region, check that their results are equal, and time them in interleaved
rounds on generated data. The file needs no main. Sizes that -p leaves open are chosen and shown.

The variants are the original and the automatic plan; or the original and each --plan and
--plan-file; or, with --func a,b,c, functions of one signature. Each --cc and --cflags gives a
table of its own. Counters come from perf and cover the region alone, on all its threads.`,
		Example: `  polyloop bench matmul.c -p n=1000 --threads 1,2
  polyloop bench sum.c -p n=100000000 --plan 'unroll(i,4)' --plan 'accumulators(i,4)' --cflags=-O0 --cflags=-O2
  polyloop bench by_hand.c --func plain,unrolled --cc gcc --cc clang --html bench.html
  polyloop bench sum.c -e cpu/event=0x0e,umask=0x01,cmask=1,inv=1/`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := b.check(args[0])
			if err != nil {
				return err
			}
			return runSession(command, args[0], options, func(ctx context.Context, s *harness.Session) error {
				return b.run(ctx, s, command.OutOrStdout(), command.ErrOrStderr())
			})
		},
	}
	flags := command.Flags()
	b.addSizes(command)
	flags.StringArrayVar(&b.plans, "plan", nil, "add a variant with these `STEPS`")
	flags.StringArrayVar(&b.planFiles, "plan-file", nil, "add a variant with the plan in `FILE`")
	flags.StringVar(&b.given.Func, "func", "", "look only at the function `NAME`; or, given a,b,c, compare these functions")
	flags.StringArrayVar(&b.ccs, "cc", nil, ccUsage)
	flags.StringArrayVar(&b.cflags, "cflags", nil, cflagsUsage)
	flags.IntSliceVar(&b.Threads, "threads", nil, "run on these `NUMBERS` of threads (default: all)")
	flags.StringArrayVarP(&b.Events, "event", "e", nil, "count this `EVENT` of perf's too")
	flags.IntVar(&b.Rounds, "rounds", 15, "time each variant this `NUMBER` of times")
	flags.BoolVar(&b.json, "json", false, "print JSON")
	flags.BoolVar(&b.goFormat, "benchfmt", false, "print Go's benchmark format, for benchstat")
	flags.StringVar(&b.html, "html", "", "also write a page with charts to `FILE`")
	command.MarkFlagsMutuallyExclusive("json", "benchfmt")
	b.addSettings(command)
	return command
}

// check completes the options from the flags, and reads the plans.
func (b *benchFlags) check(source string) (options harness.Options, err error) {
	if strings.Contains(b.given.Func, ",") {
		b.functions, b.given.Func = strings.Split(strings.ReplaceAll(b.given.Func, " ", ""), ","), ""
	}
	if b.Threads == nil {
		b.Threads = []int{b.defaultThreads()}
	}
	switch {
	case slices.Contains(b.functions, ""):
		return options, errors.New("--func has an empty name")
	case b.functions != nil && len(b.plans)+len(b.planFiles) > 0:
		return options, errors.New("compare either functions or plans, not both")
	case b.Rounds < measure.MinRounds:
		return options, fmt.Errorf("--rounds must be at least %d, to give an interval", measure.MinRounds)
	}
	if err := cmp.Or(b.listToolchains(), checkOutput(b.html, append(b.planFiles, source)...)); err != nil {
		return options, err
	}
	for _, plan := range b.plans {
		b.variants = append(b.variants, planVariant{name: plan, text: plan})
	}
	for _, file := range b.planFiles {
		text, err := readPlan(file)
		if err != nil {
			return options, err
		}
		b.variants = append(b.variants, planVariant{file, text, file})
	}
	return b.sessionOptions(b.Threads, b.Toolchains...)
}

func (b *benchFlags) listToolchains() error {
	orDefault := func(values []string) []string {
		if len(values) == 0 {
			return []string{""}
		}
		return values
	}
	for _, cc := range orDefault(b.ccs) {
		for _, cflags := range orDefault(b.cflags) {
			toolchain, err := toolchainOf(cc, cflags)
			if err != nil {
				return err
			}
			b.Toolchains = append(b.Toolchains, toolchain)
		}
	}
	return nil
}

func (b *benchFlags) run(ctx context.Context, s *harness.Session, stdout, stderr io.Writer) error {
	subjects, err := b.subjects(s, stderr)
	if err != nil {
		return err
	}
	var benches []*measure.Bench
	for _, subject := range subjects {
		opts := b.BenchOptions
		opts.Variants = b.variantsOf(subject)
		bar := newProgress(stderr, "measuring "+subject.Name, opts.Steps())
		opts.Progress, opts.Predict = bar.step, profile.Predict
		bench, err := measure.RunBench(ctx, subject, opts)
		if bar.end(); err != nil {
			return err
		}
		benches = append(benches, bench)
	}
	return b.write(benches, stdout)
}

func (b *benchFlags) subjects(s *harness.Session, stderr io.Writer) ([]*harness.Subject, error) {
	if b.functions != nil {
		subject, err := s.Function(b.functions...)
		return []*harness.Subject{subject}, err
	}
	if len(b.variants) > 0 { // the regions are those that the first plan applies to
		s.Pipeline.Plan, s.Pipeline.PlanFile = b.variants[0].text, b.variants[0].file
	}
	return regionsToMeasure(s, stderr)
}

func (b *benchFlags) variantsOf(subject *harness.Subject) []harness.Variant {
	var variants []harness.Variant
	for _, name := range b.functions {
		variants = append(variants, harness.Variant{Name: name, Func: name})
	}
	if variants != nil {
		return variants
	}
	variants = []harness.Variant{{Name: "original"}}
	for _, plan := range b.variants {
		options := subject.Options
		options.Plan, options.PlanFile = plan.text, plan.file
		variants = append(variants, harness.Variant{Name: plan.name, Options: &options})
	}
	if len(variants) > 1 {
		return variants
	}
	options, name := subject.Options, "automatic"
	if subject.Outcome.FastPath == nil || options.Force {
		options.Force, name = true, "forced"
	}
	return append(variants, harness.Variant{Name: name, Options: &options})
}

// write prints the results even if the page cannot be written, since they took long to get.
func (b *benchFlags) write(benches []*measure.Bench, stdout io.Writer) error {
	free, err := writePage(b.html, stdout, func(w io.Writer) error { return report.BenchHTML(w, benches) })
	switch {
	case !free:
		return err
	case b.json:
		return errors.Join(err, report.JSON(stdout, benches))
	case b.goFormat:
		return errors.Join(err, report.BenchGo(stdout, benches))
	}
	return errors.Join(err, report.BenchText(stdout, benches...))
}
