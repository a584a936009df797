package roofline

import (
	"testing"

	"polyloop/internal/measure/asm"
	"polyloop/internal/testenv"
)

// A kernel that the compiler had optimised away would give figures that no core can reach.
func TestProbeDoesItsWork(t *testing.T) {
	cc := testenv.Tool(t, "cc", "gcc", "clang")
	m, err := Measure(t.Context(), []string{cc}, t.TempDir(), 16<<10, 1)
	if err != nil {
		t.Fatal(err)
	}
	const hertz, flopsPerCycle, bytesPerCycle = 8e9, 64, 256
	for name, share := range map[string]float64{
		"clock": m.Hertz / hertz, "separate": m.Separate / hertz / flopsPerCycle,
		"fused": m.Fused / hertz / flopsPerCycle, "bandwidth": m.Bandwidth / hertz / bytesPerCycle,
	} {
		if !(0 < share && share < 1) {
			t.Errorf("%s is impossible: %+v", name, m)
		}
	}
}

func TestPeak(t *testing.T) {
	m := &Machine{Separate: 10, Fused: 20}
	for code, want := range map[asm.Mix]float64{{}: 10, {Fused: true}: 20, {Single: true}: 20, {Single: true, Fused: true}: 40} {
		if got := m.Peak(code); got != want {
			t.Errorf("%+v: got %v, want %v", code, got, want)
		}
	}
}
