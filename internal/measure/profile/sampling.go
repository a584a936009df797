package profile

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"polyloop/internal/harness"
	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/perf"
)

// Sampling says where the samples fell.
type Sampling struct {
	Event     string     `json:"event"`
	Samples   int        `json:"samples"`
	Functions []Function `json:"functions"` // the hottest first
}

// A Function is a share of the samples.
type Function struct {
	Name    string  `json:"name,omitempty"`    // empty if it has no symbol
	Library string  `json:"library,omitempty"` // empty for the program itself
	Share   float64 `json:"share"`

	byOffset map[uint64]float64
}

func (f Function) String() string {
	if f.Name != "" && f.Library != "" {
		return f.Name + " in " + f.Library
	}
	return cmp.Or(f.Name, f.Library, "unknown code")
}

func tally(event, binary string, samples []perf.Sample) *Sampling {
	total := 0.0
	for _, sample := range samples {
		total += sample.Weight
	}
	var functions []Function
	for _, sample := range samples {
		library := filepath.Base(sample.File)
		if library == filepath.Base(binary) {
			library = ""
		}
		i := slices.IndexFunc(functions, func(f Function) bool { return f.Name == sample.Symbol && f.Library == library })
		if i < 0 {
			i, functions = len(functions), append(functions, Function{sample.Symbol, library, 0, map[uint64]float64{}})
		}
		functions[i].Share += sample.Weight / total
		functions[i].byOffset[sample.Offset] += sample.Weight / total
	}
	slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(b.Share, a.Share) })
	return &Sampling{event, len(samples), functions}
}

func (s *Sampling) measuresTime() bool {
	return strings.Contains(s.Event, "clock") || strings.HasPrefix(s.Event, "cycles")
}

// A sampler finds the hot loop of one run.
type sampler struct {
	perf     *perf.Perf
	program  *harness.Program
	workload *harness.Workload
	run      harness.Run
}

// Predict finds the hot loop of a program, and asks llvm-mca about it.
func Predict(ctx context.Context, tool *perf.Perf, program *harness.Program, w *harness.Workload, run harness.Run) (*mca.Prediction, error) {
	loop, _, err := sampler{tool, program, w, run}.findLoop(ctx, "", &Gaps{})
	if err != nil {
		return nil, err
	}
	return mca.Predict(ctx, loop.trip, "native")
}

// findLoop samples on the first event that works: the wanted one if any, cycles, the clock. Failing all, it guesses.
func (s sampler) findLoop(ctx context.Context, wanted string, gaps *Gaps) (*HotLoop, *Sampling, error) {
	events := []string{perf.Clock + ":u"}
	if s.perf.Problem == nil {
		events = slices.Insert(events, 0, perf.Cycles+":u")
	}
	if wanted != "" {
		events = slices.Insert(events, 0, wanted)
	}
	for _, event := range events {
		if samples, err := s.samples(ctx, event); !gaps.note("samples on "+event, err) {
			sampling := tally(event, s.program.Binary, samples)
			loop, err := sampledLoop(ctx, s.program.Binary, sampling)
			return loop, sampling, err
		}
	}
	loop, err := guessedLoop(ctx, s.program.Binary, s.isProfiled)
	return loop, nil, err
}

func (s sampler) samples(ctx context.Context, event string) (samples []perf.Sample, err error) {
	s.run.Through = func(cmd *exec.Cmd) (err error) {
		samples, err = s.perf.Sample(ctx, cmd, event)
		return err
	}
	if _, err = s.program.Run(ctx, s.workload, s.run); err == nil && len(samples) == 0 {
		err = errors.New("the event did not occur in the region")
	}
	return samples, err
}

// isProfiled reports whether a function holds the fast path or, if there is none, the user's loops.
func (s sampler) isProfiled(function string) bool {
	name := strings.ToLower(function)
	return strings.Contains(name, "polyloop") && strings.Contains(name, "region") == (s.program.FastPath == nil)
}
