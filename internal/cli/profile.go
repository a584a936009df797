package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"polyloop/internal/harness"
	"polyloop/internal/measure/perf"
	"polyloop/internal/measure/profile"
	"polyloop/internal/report"
)

type profileFlags struct {
	buildFlags
	threads              int
	event, counts        string
	optimised, json, all bool
}

func profileCommand() *cobra.Command {
	var p profileFlags
	command := &cobra.Command{
		Use:   "profile FILE",
		Short: "Find what limits a loop, and what to try",
		Long: `Run each region of a file on generated data and find its bottleneck. The report has the hot
instructions beside their source lines, the hardware counters narrowed top-down, llvm-mca's
prediction, a roofline measured on this machine, a verdict, and the measured result of the plan
step that should help.

Your own loops are profiled, unless you give a plan or --optimised. perf, hardware counters and
llvm-mca are all optional: the report says what is missing, and how to get it.`,
		Example: `  polyloop profile kernel.c
  polyloop profile sum.c -p n=100000000 --cflags=-O0
  polyloop profile matmul.c -p n=1000 --optimised
  polyloop profile kernel.c --plan 'interchange(i,j)' -e cache-misses --json`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := p.sessionOptions(p.threads)
			if err != nil {
				return err
			}
			return runSession(command, args[0], options, func(ctx context.Context, s *harness.Session) error {
				return p.run(ctx, s, command.OutOrStdout(), command.ErrOrStderr())
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&p.optimised, "optimised", false, "profile the code of the automatic plan; --force and a plan imply it")
	flags.StringVarP(&p.event, "event", "e", "", "sample on this perf `EVENT` (default cycles, or else the clock)")
	flags.StringVar(&p.counts, "counts", "", "narrow the counts in `FILE`, written by perf stat -j, and not this machine's")
	flags.BoolVar(&p.all, "all", false, "list every instruction of a long loop")
	flags.BoolVar(&p.json, "json", false, "print JSON")
	flags.IntVar(&p.threads, "threads", 1, "run on this `NUMBER` of threads")
	p.addTo(command)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "optimized", "optimised", 1))
	})
	return command
}

func (p *profileFlags) run(ctx context.Context, s *harness.Session, stdout, stderr io.Writer) error {
	subjects, err := regionsToMeasure(s, stderr)
	if err != nil {
		return err
	}
	options := profile.Options{Toolchain: p.toolchain, Threads: p.threads, Event: p.event, Dir: s.Dir,
		Optimised: p.optimised || s.Pipeline.Force || s.Pipeline.Plan != ""}
	if options.Counts, err = p.recordedCounts(len(subjects)); err != nil {
		return err
	}
	var profiles []*profile.Profile
	for i, subject := range subjects {
		bar := newProgress(stderr, "profiling "+subject.Name, profile.Stages)
		options.Progress = bar.step
		result, err := profile.Take(ctx, subject, options)
		if bar.end(); err != nil {
			return err
		}
		if profiles = append(profiles, result); p.json {
			continue
		}
		if i > 0 {
			fmt.Fprintln(stdout)
		}
		if err := report.Profile(stdout, result, p.all); err != nil {
			return err
		}
	}
	if p.json {
		return report.JSON(stdout, profiles)
	}
	return nil
}

func (p *profileFlags) recordedCounts(regions int) (perf.Counts, error) {
	if p.counts == "" {
		return nil, nil
	}
	if regions > 1 {
		return nil, errors.New("--counts describes one region, and the file has several; choose one with --func")
	}
	text, err := readInput(p.counts)
	if err != nil {
		return nil, err
	}
	counts, err := perf.ParseCounts(text)
	return counts, fileError("read", p.counts, err)
}
