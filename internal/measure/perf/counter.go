package perf

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Counter counts a fixed list of events.
type Counter struct {
	perf     *Perf
	accepted []string
	rejected Counts
}

// Counter prepares to count events, each of which is anything that perf's -e takes. One event
// that perf rejects would spoil the run, so such events are set aside and reported as missing.
func (p *Perf) Counter(ctx context.Context, events []string) *Counter {
	c := &Counter{perf: p}
	if p.Usable() {
		if _, err := p.try(ctx, events...); err == nil {
			c.accepted = events
			return c
		}
	}
	for _, event := range events {
		if reason := p.objection(ctx, event); reason != "" {
			c.rejected = append(c.rejected, Count{Event: Name(event), Missing: reason})
		} else {
			c.accepted = append(c.accepted, event)
		}
	}
	return c
}

// objection returns why perf rejects an event, or "".
func (p *Perf) objection(ctx context.Context, event string) string {
	if !p.Usable() || p.Problem != nil && strings.HasPrefix(event, p.CPU.PMU+"/") {
		return p.lack()
	}
	_, err := p.try(ctx, event)
	if err == nil {
		return ""
	}
	if reason := gist(err.Error()); reason != "parser error" {
		return "perf: " + reason
	}
	return "perf knows no such event here; see `perf list`"
}

// lack is the short form of the Problem.
func (p *Perf) lack() string {
	short, _, _ := strings.Cut(p.Problem.Cause, ":")
	return short
}

// Count runs cmd, which has not been started, and counts the events in its region on all its
// threads. If no event can be counted, it does not run cmd.
func (c *Counter) Count(cmd *exec.Cmd) (counts Counts, err error) {
	if len(c.accepted) == 0 {
		return slices.Clone(c.rejected), nil
	}
	err = withTempFile(func(name string) error {
		if err := c.perf.supervise(cmd, eventFlags([]string{"stat", "-j", "-o", name}, c.accepted)); err != nil {
			return err
		}
		text, err := os.ReadFile(name)
		if err == nil {
			counts, err = ParseCounts(text)
		}
		return err
	})
	return append(c.perf.explain(counts), c.rejected...), err
}

// explain blames the machine, and not the CPU, for unsupported events if it has no counters at all.
func (p *Perf) explain(counts Counts) Counts {
	for i, count := range counts {
		if count.Missing == notSupported && p.Problem != nil {
			counts[i].Missing = p.lack()
		}
	}
	return counts
}
