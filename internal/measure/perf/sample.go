package perf

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// A Sample is where a thread stood when an event had occurred Weight more times.
type Sample struct {
	File   string // the executable or library
	Symbol string // empty if unknown
	Offset uint64 // from the symbol
	Weight float64
}

// Clock is the event to sample on where there are no hardware counters.
const Clock = "cpu-clock"

// Sample runs cmd, which has not been started, and samples its region on an event.
func (p *Perf) Sample(ctx context.Context, cmd *exec.Cmd, event string) (samples []Sample, err error) {
	if reason := p.objection(ctx, event); reason != "" {
		return nil, errors.New(reason)
	}
	if counts, err := p.try(ctx, event); err == nil && counts[0].Missing == notSupported {
		return nil, errors.New(p.explain(counts)[0].Missing) // `perf record` would quietly take the clock instead
	}
	err = withTempFile(func(name string) error {
		// The rate is a prime, so as not to keep step with the program or the scheduler.
		if err := p.supervise(cmd, []string{"record", "--quiet", "--no-buildid", "--no-buildid-cache", "-F", "4999", "-e", event, "-o", name}); err != nil {
			return fmt.Errorf("perf record: %w", err)
		}
		text, err := p.command(ctx, "script", "--no-demangle", "--hide-call-graph", "-F", "period,ip,sym,symoff,dso", "-i", name).Output()
		if err != nil {
			return fmt.Errorf("perf script: %w", err)
		}
		samples = parseSamples(string(text))
		return nil
	})
	return samples, err
}

// parseSamples reads lines such as "200040  55d0c1a01139 kernel+0x19 (/tmp/a.out)".
func parseSamples(text string) []Sample {
	format := regexp.MustCompile(`^\s*(\d+)\s+[[:xdigit:]]+ (?:\[unknown\]|(.+?)\+0x([[:xdigit:]]+)) \((.*)\)\s*$`)
	var samples []Sample
	for line := range strings.Lines(text) {
		if fields := format.FindStringSubmatch(line); fields != nil {
			weight, _ := strconv.ParseFloat(fields[1], 64)
			offset, _ := strconv.ParseUint(fields[3], 16, 64)
			samples = append(samples, Sample{fields[4], fields[2], offset, weight})
		}
	}
	return samples
}
