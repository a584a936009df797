package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/pipeline"
	"polyloop/internal/plan"
)

// A bench is the lab that builds and runs real programs. It keeps the counts of its Result.
type bench struct {
	*Result
	subject  *harness.Subject
	opts     Options
	workload *harness.Workload
	run      harness.Run
	// threshold is set if small sizes should still take the user's loops, as they do by default.
	threshold bool
	counting  sync.Mutex
}

// briefly is how long a candidate runs for one timing.
const briefly = 30 * time.Millisecond

func (b *bench) entry(fast *pipeline.FastPath) Entry {
	return Entry{Plan: fast.Plan.String(), section: &plan.Section{Region: b.subject.Outcome.Name, Settings: fast.Settings, Steps: fast.Plan}}
}

// prepare builds and times the default. It also returns how long one timing takes, with its overheads.
func (b *bench) prepare(ctx context.Context) (start *candidate, turn time.Duration, err error) {
	original, err := b.subject.Build(ctx, harness.Variant{}, b.opts.Toolchain)
	if err != nil {
		return nil, 0, err
	}
	if original.Serial && b.Threads > 1 {
		b.Notes = append(b.Notes, fmt.Sprintf("%s builds no OpenMP, so all plans ran on one thread. For more, %s.", original.Command[0], harness.OpenMPHint))
	}
	start = &candidate{program: original}
	if b.Default.section != nil {
		if start.program, err = b.subject.Build(ctx, harness.Variant{Name: "the default plan", Options: &b.subject.Options}, b.opts.Toolchain); err != nil {
			return nil, 0, err
		}
		start.steps, start.tree = start.program.Plan, start.program.Tree
	}
	if err := b.load(ctx, original, start.program); err != nil {
		return nil, 0, err
	}
	if b.run, err = start.program.Calibrate(ctx, b.workload, b.Threads, briefly); err != nil {
		return nil, 0, err
	}
	b.run.Samples = min(b.run.Samples, 25) // restoring the data for each takes time too
	begun := time.Now()
	result, err := start.program.Run(ctx, b.workload, b.run)
	if err != nil {
		return nil, 0, err
	}
	turn = time.Since(begun)
	b.Default.Seconds = new(measure.Summarise(result.Seconds))
	b.run.Timeout = time.Second + 10*turn // so slow a candidate is of no interest
	// If these sizes are below the threshold, a plan can only help by dropping it.
	b.threshold = start.tree != nil && start.program.Settings.Threshold && result.Optimised
	if start.tree != nil && !result.Optimised {
		b.Notes = append(b.Notes, "With these sizes and threads, the default plan leaves the work to your own loops.")
	}
	return start, turn, nil
}

// load makes the data, and the results that all candidates must match.
func (b *bench) load(ctx context.Context, original, standard *harness.Program) (err error) {
	patience := b.opts.Budget / 3
	if standard == original {
		patience = b.opts.Budget
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if b.workload, err = b.subject.Workload(limited, original, harness.Request{}); err == nil && standard != original {
		err = standard.Check(ctx, b.workload, b.Threads)
	} else if err != nil && limited.Err() != nil && ctx.Err() == nil {
		b.Notes = append(b.Notes, "Your own loops took over a third of the budget, so results were compared with the default plan's.")
		b.workload, err = b.subject.Workload(ctx, standard, harness.Request{})
	}
	if err == nil {
		b.Sizes = b.workload.Sizes
	}
	return err
}

func (b *bench) build(ctx context.Context, steps plan.Plan) *candidate {
	opts, settings := b.subject.Options, plan.Settings{}
	if fast := b.subject.Outcome.FastPath; fast != nil {
		settings = fast.Settings
	}
	settings.Threshold = b.threshold
	opts.Plan, opts.PlanFile = plan.Format(plan.Section{Region: b.subject.Outcome.Name, Settings: settings, Steps: steps}), ""
	program, err := b.subject.Build(ctx, harness.Variant{Name: "the plan " + steps.String(), Options: &opts}, b.opts.Toolchain)
	if err == nil && len(program.Plan) > 0 {
		return &candidate{steps: program.Plan, tree: program.Tree, program: program}
	}
	if ctx.Err() == nil {
		b.counting.Lock()
		defer b.counting.Unlock()
		b.Refused++
	}
	return nil
}

func (b *bench) verify(ctx context.Context, c *candidate) bool {
	limited, cancel := context.WithTimeout(ctx, 2*b.run.Timeout)
	defer cancel()
	err := c.program.Check(limited, b.workload, b.Threads)
	_, differs := errors.AsType[*harness.Mismatch](err)
	_, faults := errors.AsType[*harness.Fault](err)
	if differs || faults {
		b.Wrong = append(b.Wrong, fmt.Sprint(err))
	} else if err == nil {
		b.Tried++
	}
	return err == nil
}

func (b *bench) time(ctx context.Context, c *candidate) float64 {
	result, err := c.program.Run(ctx, b.workload, b.run)
	if err != nil {
		return math.Inf(1)
	}
	return slices.Min(result.Seconds)
}
