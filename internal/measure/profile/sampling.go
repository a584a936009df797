package profile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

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
