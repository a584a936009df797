// Package roofline measures how fast this machine can compute and move data at best. A loop that
// does I operations for each byte runs no faster than min(peak, I * bandwidth). (Williams,
// Waterman and Patterson, "Roofline: an insightful visual performance model", 2009.)
package roofline

import (
	"bytes"
	"context"
	_ "embed" // for the probe
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/measure/asm"
)

//go:embed probe.c.txt
var probe string

// A Machine is what the probe measured.
type Machine struct {
	Hertz     float64       `json:"hertz"`
	Latencies asm.Latencies `json:"latencies"`
	// Separate and Fused are double-precision operations per second, in the widest vectors: as
	// many multiplications as additions, in instructions of their own or fused.
	Separate float64 `json:"separate"`
	Fused    float64 `json:"fused"`
	// Bandwidth is the bytes per second that are read and written, in order, in data of the given size.
	Bandwidth float64 `json:"bandwidth"`
}

// Peak returns the most operations per second that code of the same precision can reach.
// Code that does not fuse, as it may not if results are to stay the same, is held to its own peak.
func (m *Machine) Peak(code asm.Mix) float64 {
	peak := m.Separate
	if code.Fused {
		peak = max(peak, m.Fused)
	}
	if code.Single {
		return 2 * peak
	}
	return peak
}

// beyondCaches is a size from which on more data is no slower.
const beyondCaches = 1 << 30

// Measure builds the probe in dir with a C compiler, and runs it on data of the given size.
func Measure(ctx context.Context, compiler []string, dir string, size float64, threads int) (*Machine, error) {
	binary := filepath.Join(dir, "probe")
	flags := []string{"-O2", "-march=native", "-ffp-contract=fast", "-pthread", "-o", binary, "-x", "c", "-"}
	build := exec.CommandContext(ctx, compiler[0], slices.Concat(compiler[1:], flags)...)
	build.Stdin, build.Env = strings.NewReader(probe), append(build.Environ(), "TMPDIR="+dir)
	if said, err := build.CombinedOutput(); err != nil {
		first, _, _ := bytes.Cut(said, []byte("\n"))
		return nil, fmt.Errorf("%s cannot build the probe: %w: %s", compiler[0], err, first)
	}
	text, err := exec.CommandContext(ctx, binary, strconv.Itoa(int(min(size, beyondCaches))), strconv.Itoa(threads)).Output()
	if err != nil {
		return nil, fmt.Errorf("the probe failed: %w", err)
	}
	machine := &Machine{}
	if err := json.Unmarshal(text, machine); err != nil {
		return nil, fmt.Errorf("cannot read what the probe printed: %w", err)
	}
	return machine, nil
}
