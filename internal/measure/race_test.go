package measure

import (
	"testing"
	"time"

	"polyloop/internal/harness"
)

func TestOnlyCloseRivalsShareAWarmUp(t *testing.T) {
	timings := []Timing{
		{Run: harness.Run{Lasts: time.Second, Samples: 1, Calls: 1}},
		{Run: harness.Run{Lasts: 210 * time.Millisecond, Samples: 1, Calls: 1}},
		{Run: harness.Run{Lasts: 190 * time.Millisecond, Warmups: 1, Samples: 1, Calls: 1}},
		{Run: harness.Run{Lasts: time.Millisecond, Warmups: 1, Samples: 15, Calls: 2}},
	}
	level(timings)
	for i, want := range [][3]int{{0, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, MaxSamples, 1}} {
		if run := timings[i].Run; [3]int{run.Warmups, run.Samples, run.Calls} != want {
			t.Errorf("rival %d has %+v, want the warm-ups, samples and calls %v", i, run, want)
		}
	}
}
