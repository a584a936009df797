// Package mca asks llvm-mca how fast a loop can run. The answer is a prediction: it comes from a
// model of the core, in which every load hits L1 and every branch is foreseen.
package mca

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"polyloop/internal/measure/asm"
)

// A Prediction describes one iteration of a loop.
type Prediction struct {
	CPU      string  `json:"cpu"` // the model, as LLVM names it
	Cycles   float64 `json:"cycles"`
	MicroOps float64 `json:"microOps"`
	// Issue is the cycles that it takes just to issue the micro-ops.
	Issue float64 `json:"issueCycles"`
	// Ports are those in use, the busiest first.
	Ports []Port `json:"ports"`
	// SchedulerFull is the share of cycles in which a full scheduler stops issue.
	SchedulerFull float64 `json:"schedulerFull"`
}

// A Port is an execution unit, and the cycles for which an iteration keeps it busy.
type Port struct {
	Name   string  `json:"name"`
	Cycles float64 `json:"cycles"`
	// Dividing is how many of those go to divisions and square roots.
	Dividing float64 `json:"dividing,omitempty"`
}

// Throughput returns the cycles that an iteration would take if no instruction waited for another.
func (p *Prediction) Throughput() float64 {
	if len(p.Ports) == 0 {
		return p.Issue
	}
	return max(p.Issue, p.Ports[0].Cycles)
}

// find returns the llvm-mca in the first directory of PATH that has one. Of several it takes
// the highest version, which knows the most CPUs.
func find() (string, error) {
	version := func(path string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(path), "llvm-mca-"))
		return n
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		var found []string
		for _, entry := range entries {
			if name := entry.Name(); filepath.IsAbs(dir) && (name == "llvm-mca" || strings.HasPrefix(name, "llvm-mca-") && version(name) > 0) {
				found = append(found, filepath.Join(dir, name))
			}
		}
		if len(found) > 0 {
			return slices.MaxFunc(found, func(a, b string) int { return version(a) - version(b) }), nil
		}
	}
	return "", errors.New("llvm-mca is not on PATH; install LLVM (Debian and Fedora: llvm)")
}

// Predict simulates a loop on the named CPU, which may be "native".
func Predict(ctx context.Context, loop []asm.Instruction, cpu string) (*Prediction, error) {
	path, err := find()
	if err != nil {
		return nil, err
	}
	// llvm-mca would charge 100 cycles for a call.
	loop = slices.DeleteFunc(slices.Clone(loop), asm.Instruction.IsCall)
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, path, "--mcpu="+cpu, "--json", "--dispatch-stats", "--iterations=300")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source(loop)), &said
	text, err := cmd.Output()
	if err != nil || strings.Contains(said.String(), "error:") {
		first, _, _ := strings.Cut(said.String(), "\n")
		return nil, fmt.Errorf("%s failed: %s", filepath.Base(path), cmp.Or(first, fmt.Sprint(err)))
	}
	return decode(text, loop)
}

func source(loop []asm.Instruction) string {
	lines := []string{"top:"}
	for _, in := range loop {
		if in.IsJump() && in.Target != 0 {
			in.Operands = append(slices.Clone(in.Operands[:len(in.Operands)-1]), "top")
		}
		lines = append(lines, in.String())
	}
	return strings.Join(lines, "\n") + "\n"
}

type output struct {
	CodeRegions []struct {
		DispatchStatistics   struct{ SCHEDQ float64 }
		SummaryView          struct{ Iterations, TotalCycles, TotaluOps, DispatchWidth float64 }
		ResourcePressureView struct {
			ResourcePressureInfo []struct {
				InstructionIndex, ResourceIndex int
				ResourceUsage                   float64
			}
		}
	}
	TargetInfo struct {
		CPUName   string
		Resources []string
	}
}

func decode(text []byte, loop []asm.Instruction) (*Prediction, error) {
	var out output
	if err := json.Unmarshal(text, &out); err != nil || len(out.CodeRegions) != 1 || out.CodeRegions[0].SummaryView.TotalCycles == 0 {
		return nil, errors.New("cannot read what llvm-mca printed; it must be version 13 or later")
	}
	region := out.CodeRegions[0]
	total := region.SummaryView
	p := &Prediction{
		CPU:           out.TargetInfo.CPUName,
		Cycles:        total.TotalCycles / total.Iterations,
		MicroOps:      total.TotaluOps / total.Iterations,
		Issue:         total.TotaluOps / total.Iterations / total.DispatchWidth,
		SchedulerFull: region.DispatchStatistics.SCHEDQ / total.TotalCycles,
	}
	for i, name := range out.TargetInfo.Resources {
		// The number of a unit within its group comes as a raw byte.
		if group, unit, found := strings.Cut(name, "."); found && len(unit) == 1 && unit[0] < ' ' {
			name = fmt.Sprint(group, ".", int(unit[0]))
		}
		port := Port{Name: name}
		for _, use := range region.ResourcePressureView.ResourcePressureInfo {
			if use.ResourceIndex != i || use.InstructionIndex >= len(loop) { // one more row holds the totals
				continue
			}
			if port.Cycles += use.ResourceUsage; loop[use.InstructionIndex].Divides() {
				port.Dividing += use.ResourceUsage
			}
		}
		if port.Cycles > 0 {
			p.Ports = append(p.Ports, port)
		}
	}
	slices.SortStableFunc(p.Ports, func(a, b Port) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return p, nil
}
