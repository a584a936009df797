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

// A workshop is the lab that builds and runs real programs. It keeps the counts of its Result.
type workshop struct {
	*Result
	subject  *harness.Subject
	opts     Options
	workload *harness.Workload
	run      harness.Run
	// threshold is set if small sizes should still take the user's loops, as they do by default.
	threshold bool
	counting  sync.Mutex
}

func (w *workshop) entry(fast *pipeline.FastPath) Entry {
	return Entry{Plan: fast.Plan.String(), section: &plan.Section{Region: w.subject.Outcome.Name, Settings: fast.Settings, Steps: fast.Plan}}
}

// prepare builds and times the default. It also returns how long one timing takes, with its overheads.
func (w *workshop) prepare(ctx context.Context) (start *candidate, turn time.Duration, err error) {
	original, err := w.subject.Build(ctx, harness.Variant{}, w.opts.Toolchain)
	if err != nil {
		return nil, 0, err
	}
	if original.Serial && w.Threads > 1 {
		w.Notes = append(w.Notes, fmt.Sprintf("%s builds no OpenMP, so all plans ran on one thread. For more, %s.", original.Command[0], harness.OpenMPHint))
	}
	start = &candidate{program: original}
	if w.Default.section != nil {
		if start.program, err = w.subject.Build(ctx, harness.Variant{Name: "the default plan", Options: &w.subject.Options}, w.opts.Toolchain); err != nil {
			return nil, 0, err
		}
		start.steps, start.tree = start.program.Plan, start.program.Tree
	}
	if err := w.load(ctx, original, start.program); err != nil {
		return nil, 0, err
	}
	if w.run, err = start.program.Calibrate(ctx, w.workload, w.Threads, measure.TurnTime); err != nil {
		return nil, 0, err
	}
	w.run.Samples = min(w.run.Samples, measure.MaxSamples)
	begun := time.Now()
	result, err := start.program.Run(ctx, w.workload, w.run)
	if err != nil {
		return nil, 0, err
	}
	turn = time.Since(begun)
	w.Default.Seconds = new(measure.Summarise(result.Seconds))
	w.run.Timeout = time.Second + 10*turn // so slow a candidate is of no interest
	// If these sizes are below the threshold, a plan can only help by dropping it.
	w.threshold = start.tree != nil && start.program.Settings.Threshold && result.Optimised
	if start.tree != nil && !result.Optimised {
		w.Notes = append(w.Notes, "With these sizes and threads, the default plan leaves the work to your own loops.")
	}
	return start, turn, nil
}

// load makes the data, and the results that all candidates must match.
func (w *workshop) load(ctx context.Context, original, standard *harness.Program) (err error) {
	patience := w.opts.Budget / 3
	if standard == original {
		patience = w.opts.Budget
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if w.workload, err = w.subject.Workload(limited, original, harness.Request{}); err == nil && standard != original {
		err = standard.Check(ctx, w.workload, w.Threads)
	} else if err != nil && limited.Err() != nil && ctx.Err() == nil {
		w.Notes = append(w.Notes, "Your own loops took over a third of the budget, so results were compared with the default plan's.")
		w.workload, err = w.subject.Workload(ctx, standard, harness.Request{})
	}
	if err == nil {
		w.Sizes = w.workload.Sizes
	}
	return err
}

func (w *workshop) build(ctx context.Context, steps plan.Plan) *candidate {
	opts, settings := w.subject.Options, plan.Settings{}
	if fast := w.subject.Outcome.FastPath; fast != nil {
		settings = fast.Settings
	}
	settings.Threshold = w.threshold
	opts.Plan, opts.PlanFile = plan.Format(plan.Section{Region: w.subject.Outcome.Name, Settings: settings, Steps: steps}), ""
	program, err := w.subject.Build(ctx, harness.Variant{Name: "the plan " + steps.String(), Options: &opts}, w.opts.Toolchain)
	if err == nil && len(program.Plan) > 0 {
		return &candidate{steps: program.Plan, tree: program.Tree, program: program}
	}
	if ctx.Err() == nil {
		w.counting.Lock()
		defer w.counting.Unlock()
		w.Refused++
	}
	return nil
}

func (w *workshop) verify(ctx context.Context, c *candidate) bool {
	limited, cancel := context.WithTimeout(ctx, 2*w.run.Timeout)
	defer cancel()
	err := c.program.Check(limited, w.workload, w.Threads)
	_, differs := errors.AsType[*harness.Mismatch](err)
	_, faults := errors.AsType[*harness.Fault](err)
	if differs || faults {
		w.Wrong = append(w.Wrong, fmt.Sprint(err))
	} else if err == nil {
		w.Tried++
	}
	return err == nil
}

func (w *workshop) time(ctx context.Context, c *candidate) float64 {
	result, err := c.program.Run(ctx, w.workload, w.run)
	if err != nil {
		return math.Inf(1)
	}
	return slices.Min(result.Seconds)
}
