// Package perf drives Linux's perf, which brings event names, threads and multiplexing with it.
//
// Only a region of the measured program counts. perf starts with its events off, and the
// program switches them on and off through a pair of pipes; see ControlVariable.
package perf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"polyloop/internal/diag"
)

// A Perf is the perf program of this machine, or its absence.
type Perf struct {
	CPU CPU
	// Problem says why there are no hardware counters and how to get them. It is nil if there are.
	Problem *diag.Diagnostic

	path string // empty if not even software events can be counted
}

// Open finds perf on PATH and tries what it can count.
func Open(ctx context.Context) *Perf {
	p := &Perf{CPU: ThisCPU()}
	path, err := exec.LookPath("perf")
	if err != nil {
		p.Problem = notInstalled()
		return p
	}
	p.path = path
	counts, err := p.try(ctx, Cycles, TaskClock)
	if err != nil {
		p.path, p.Problem = "", whyUnusable(err.Error())
	} else if _, counted := counts.Value(Cycles); !counted {
		p.Problem = problem("no PMU: the kernel sees no hardware counters, as in most virtual machines",
			"run on bare metal, or pass the PMU to the guest (QEMU: -cpu host,pmu=on; in a cloud, an instance type with a virtual PMU)")
	}
	return p
}

// Usable reports whether perf runs here, if only for software events and clock sampling.
func (p *Perf) Usable() bool { return p.path != "" }

func problem(cause, remedy string) *diag.Diagnostic {
	return &diag.Diagnostic{Cause: cause, Hint: remedy}
}

const install = "install perf 6.0 or later (Debian: linux-perf; Ubuntu: linux-tools-$(uname -r); Fedora: perf)"

func notInstalled() *diag.Diagnostic {
	if runtime.GOOS != "linux" {
		return problem("no perf: it runs only on Linux", "measure on a Linux machine")
	}
	return problem("no perf: it is not on PATH", install)
}

// whyUnusable interprets what perf said when it could not count at all.
func whyUnusable(said string) *diag.Diagnostic {
	for _, sign := range []string{"perf_event_paranoid", "permission", "not permitted"} {
		if strings.Contains(strings.ToLower(said), sign) {
			return problem("no permission to use performance counters",
				"run `sudo sysctl kernel.perf_event_paranoid=2`; a container also needs --cap-add PERFMON")
		}
	}
	return problem("perf does not work: "+gist(said), install)
}

// gist picks the reason out of a message of perf's, which may go on to a page of usage.
func gist(said string) string {
	if _, reason, found := strings.Cut(said, `\___ `); found {
		said = reason
	}
	said = strings.TrimPrefix(strings.TrimSpace(said), "Error:")
	line, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
	return line
}

// try counts events over a program that does nothing. An error holds all that perf said.
func (p *Perf) try(ctx context.Context, events ...string) (Counts, error) {
	args := append(eventFlags([]string{"stat", "-j"}, events), "--", "true")
	said, err := p.command(ctx, args...).CombinedOutput()
	if err != nil {
		return nil, errors.New(cmp.Or(string(bytes.TrimSpace(said)), err.Error()))
	}
	return ParseCounts(said)
}

func (p *Perf) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Env = append(cmd.Environ(), plainNumbers)
	return cmd
}

// plainNumbers keeps perf from writing decimal commas into its JSON.
const plainNumbers = "LC_ALL=C"

func eventFlags(args, events []string) []string {
	for _, event := range events {
		args = append(args, "-e", event)
	}
	return args
}

// ControlVariable is set for a measured program to two file descriptors, as in "5,6". To the
// first it writes "enable\n" before its region and "disable\n" after; each time it then
// waits for perf with one read from the second.
const ControlVariable = "POLYLOOP_PERF"

// supervise runs cmd, which has not been started, under perf with the given arguments.
// Cancelling cmd should end its whole process group, or the measured program runs on.
func (p *Perf) supervise(cmd *exec.Cmd, args []string) (err error) {
	first := 3 + len(cmd.ExtraFiles)
	for range 2 {
		read, write, pipeErr := os.Pipe()
		if pipeErr != nil {
			return pipeErr
		}
		defer func() { err = errors.Join(err, read.Close(), write.Close()) }()
		cmd.ExtraFiles = append(cmd.ExtraFiles, read, write)
	}
	orders, order, answers, answer := first, first+1, first+2, first+3
	args = append(args, "--delay=-1", fmt.Sprintf("--control=fd:%d,%d", orders, answer), "--", cmd.Path)
	cmd.Path, cmd.Args = p.path, append(append([]string{p.path}, args...), cmd.Args[1:]...)
	cmd.Env = append(cmd.Environ(), plainNumbers, fmt.Sprintf("%s=%d,%d", ControlVariable, order, answers))
	return cmd.Run()
}

// withTempFile calls use with the name of a file that does not exist before or after.
func withTempFile(use func(name string) error) error {
	dir, err := os.MkdirTemp("", "polyloop-perf-")
	if err != nil {
		return err
	}
	return errors.Join(use(dir+"/out"), os.RemoveAll(dir))
}
