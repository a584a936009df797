package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/perf"
)

// BenchOptions say what to compare. Each variant is built with each toolchain and run on each number of threads.
type BenchOptions struct {
	Variants   []harness.Variant // the first is the baseline
	Toolchains []harness.Toolchain
	Threads    []int
	Rounds     int
	Events     []string // to count besides the standard ones
	// Predict, if not nil, stands in for the hardware counters where there are none.
	Predict  func(context.Context, *perf.Perf, *harness.Program, *harness.Workload, harness.Run) (*mca.Prediction, error)
	Progress func() // is called Steps times
}

// Steps returns the length of the work: each rival is built, checked, raced and counted.
func (o BenchOptions) Steps() int {
	return len(o.Variants) * len(o.Toolchains) * (1 + len(o.Threads)*(o.Rounds+2))
}

// A Bench is the variants of one piece of code, side by side.
type Bench struct {
	Name     string        `json:"name"`
	Position string        `json:"position"`
	CPU      string        `json:"cpu"`
	Sizes    harness.Sizes `json:"sizes"`
	Work     harness.Work  `json:"work"`
	Rounds   int           `json:"rounds"`
	Tables   []*BenchTable `json:"tables"`
	Notes    []string      `json:"notes"`
}

// A BenchTable holds the variants that one compiler has built with one set of flags.
type BenchTable struct {
	Build   string         `json:"build"`
	Columns []*BenchColumn `json:"variants"`
}

// A BenchColumn is one variant on one number of threads.
type BenchColumn struct {
	Variant string `json:"variant"`
	Plan    string `json:"plan,omitempty"`
	Threads int    `json:"threads"`
	// Optimised says whether the fast path ran. It is nil for the user's own code.
	Optimised *bool     `json:"fastPath,omitempty"`
	Calls     int       `json:"callsPerRound"`
	Rounds    []float64 `json:"rounds"`  // the seconds of one call, in each
	Seconds   Summary   `json:"seconds"` // of one call
	// Comparison is with the first variant on as many threads. It is nil for that one.
	Comparison *Comparison     `json:"comparison,omitempty"`
	Counts     perf.Counts     `json:"counts"` // of one call
	Prediction *mca.Prediction `json:"prediction,omitempty"`

	program  *harness.Program
	baseline *BenchColumn
	run      harness.Run
}

type bencher struct {
	*Bench
	opts     BenchOptions
	subject  *harness.Subject
	columns  []*BenchColumn
	workload *harness.Workload
}

// RunBench builds the variants, checks that their results are equal, and only then measures them.
func RunBench(ctx context.Context, subject *harness.Subject, opts BenchOptions) (*Bench, error) {
	b := &bencher{opts: opts, subject: subject, Bench: &Bench{Name: subject.Name, Position: subject.Pos.String(),
		CPU: cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH), Rounds: opts.Rounds, Notes: []string{}}}
	for _, stage := range []func(context.Context) error{b.build, b.check, b.race, b.count} {
		if err := stage(ctx); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, err
		}
	}
	b.workload.Discard()
	return b.Bench, nil
}

func (b *bencher) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.Notes, note) {
		b.Notes = append(b.Notes, note)
	}
}

func (b *bencher) build(ctx context.Context) error {
	for _, toolchain := range b.opts.Toolchains {
		programs, err := b.subject.BuildAll(ctx, toolchain, b.opts.Variants...)
		if err != nil {
			return err
		}
		b.addTable(programs)
	}
	return nil
}

func (b *bencher) addTable(programs []*harness.Program) {
	table := &BenchTable{Build: strings.Join(programs[0].Command, " ")}
	for _, threads := range b.opts.Threads {
		var baseline *BenchColumn
		for _, program := range programs {
			column := &BenchColumn{Variant: program.Name, Threads: threads, program: program, baseline: baseline}
			if program.FastPath != nil {
				column.Plan = program.Plan.String()
			}
			table.Columns, baseline = append(table.Columns, column), cmp.Or(baseline, column)
		}
	}
	for range programs {
		b.opts.Progress()
	}
	if programs[0].Serial {
		b.note("%s builds no OpenMP, so its variants run on one thread. For more, %s.", table.Build, harness.OpenMPHint)
	}
	b.Tables, b.columns = append(b.Tables, table), append(b.columns, table.Columns...)
}

// check takes the results of a baseline as right, and if it can of one whose flags keep to the source.
func (b *bencher) check(ctx context.Context) (err error) {
	reference := b.columns[max(0, slices.IndexFunc(b.columns, func(c *BenchColumn) bool { return c.baseline == nil && c.program.Exact }))]
	if b.workload, err = b.subject.Workload(ctx, reference.program, harness.Request{}); err != nil {
		return err
	}
	if b.Sizes, b.Work = b.workload.Sizes, b.workload.Work; b.workload.Decayed {
		b.note("On all data some results are NaN, infinite or subnormal, which may hide a fault or slow the loops.")
	}
	for _, c := range b.columns {
		if err := c.program.Check(ctx, b.workload, c.Threads); err != nil {
			return b.refusal(c, err)
		}
		if !c.program.Exact {
			b.note("Where rounding may change, results were compared to a relative tolerance of %g.", c.program.Tolerance())
		}
		b.opts.Progress()
	}
	return nil
}

func (b *bencher) refusal(c *BenchColumn, err error) error {
	d := diag.At(b.subject.Pos, "nothing was timed: %v\n  built with %s", err, strings.Join(c.program.Command, " "))
	if _, differs := errors.AsType[*harness.Mismatch](err); differs && c.program.Func != "" {
		return d.WithHint("if it only regroups floating-point sums, pass --reassociate")
	}
	return d
}

func (b *bencher) race(ctx context.Context) error {
	var rivals []Rival
	for _, c := range b.columns {
		rivals = append(rivals, Rival{c.program, c.Threads})
	}
	timings, err := Race(ctx, b.workload, rivals, b.opts.Rounds, b.opts.Progress)
	if err != nil {
		return err
	}
	for i, c := range b.columns {
		t := timings[i]
		c.Rounds, c.Seconds, c.run, c.Calls = t.Seconds, Summarise(t.Seconds), t.Run, t.Run.Samples*t.Run.Calls
		if c.Seconds.Unsteady() {
			b.note("%s", UnsteadyNote)
		}
		if c.baseline != nil {
			c.Comparison = new(Compare(c.baseline.Rounds, c.Rounds))
		}
		if c.program.FastPath != nil {
			c.Optimised = &t.Optimised
		}
		if c.Optimised != nil && !t.Optimised {
			b.note("%s fell back to the original loops: the sizes are too small to gain (--force ignores that), or a run-time check fails.", c.Variant)
		}
	}
	return nil
}

// count runs each rival once more, so that perf does not disturb the timings.
func (b *bencher) count(ctx context.Context) error {
	p := perf.Open(ctx)
	counter := p.Counter(ctx, uniqueEvents(append(perf.Standard(p.CPU), b.opts.Events...)))
	if p.Problem != nil {
		b.note("No hardware counters (%s). To get them, %s.", p.Problem.Cause, p.Problem.Hint)
	}
	for _, c := range b.columns {
		var err error
		if _, c.Counts, err = Count(ctx, counter, c.program, b.workload, c.run); err != nil {
			c.Counts = nil
			b.note("Counting failed: %v", err)
		}
		if p.Problem != nil && b.opts.Predict != nil {
			if c.Prediction, err = b.opts.Predict(ctx, p, c.program, b.workload, c.run); err != nil {
				b.note("No prediction: %s.", strings.ReplaceAll(err.Error(), "\n  hint:", ";"))
			}
		}
		b.opts.Progress()
	}
	return nil
}

func uniqueEvents(events []string) []string {
	var unique []string
	for _, event := range events {
		if !slices.Contains(unique, event) {
			unique = append(unique, event)
		}
	}
	return unique
}
