package measure

import (
	"context"
	"os/exec"

	"polyloop/internal/harness"
	"polyloop/internal/measure/perf"
)

// Count runs a program under a counter, and returns the counts for one call.
func Count(ctx context.Context, counter *perf.Counter, program *harness.Program, w *harness.Workload, run harness.Run) (result *harness.Result, counts perf.Counts, err error) {
	run.Through = func(cmd *exec.Cmd) (err error) {
		if counts, err = counter.Count(cmd); err == nil && cmd.Process == nil { // there is nothing to count
			return cmd.Run()
		}
		return err
	}
	result, err = program.Run(ctx, w, run)
	for i := range counts {
		counts[i].Value /= float64(run.Samples * run.Calls)
	}
	return result, counts, err
}
