package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"polyloop/internal/measure/profile"
	"polyloop/internal/measure/topdown"
)

// Profile writes a profile as text: the evidence first, then what follows from it.
// Unless whole is set, the cold stretches of a long loop are left out.
func Profile(w io.Writer, p *profile.Profile, whole bool) error {
	var out strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&out, "\n%s\n%s", title, indented("  ", body))
		}
	}
	fmt.Fprintf(&out, "%s: %s\n%s", p.Position, p.Region, indented("  ", profileHeading(p)))
	section(hotTitle(p), hotListing(p, whole))
	if p.Recorded {
		section("Counters, as recorded", profileCounts(p))
	} else {
		section("Counters, for one call", profileCounts(p))
	}
	section(fmt.Sprintf("Top-down (%s)", p.CPU.Core), topDown(p.TopDown))
	section("Prediction by llvm-mca, not a measurement", prediction(p))
	section("Roofline, measured on this machine", rooflineText(p))
	section("Experiments", experiments(p))
	section("Not available", gaps(p.Gaps))
	section("Verdict: "+verdictTitle(p.Verdict), sentence(p.Verdict.Summary)+"\n"+bullets(p.Verdict.Reasons))
	section("What to try", trials(p))
	_, err := io.WriteString(w, out.String())
	return err
}

func profileHeading(p *profile.Profile) string {
	t := newTable()
	code := "your own loops (--optimised profiles polyloop's)"
	if p.Plan != "" {
		code = "optimised by " + p.Plan
	}
	t.AppendRows([]table.Row{{"code", code}, {"build", p.Build}, {"sizes", p.Sizes}, {"threads", p.Threads},
		{"time", fmt.Sprintf("%s a call, %s an iteration", seconds(p.Seconds), seconds(p.Seconds/p.Iterations))}})
	return t.Render()
}

func profileCounts(p *profile.Profile) string {
	t := newTable()
	alignRight(t, 2, 2)
	for _, count := range p.Counts {
		switch {
		case count.Missing != "":
			t.AppendRow(table.Row{count.Event, "missing", count.Missing})
		case count.Multiplexed():
			t.AppendRow(table.Row{count.Event, countText(count), "multiplexed: counted " + percent(count.Running) + " of the time"})
		default:
			t.AppendRow(table.Row{count.Event, countText(count), ""})
		}
	}
	return t.Render()
}

func topDown(level topdown.Level) string {
	t := newTable()
	alignRight(t, 2, 2)
	for depth := 0; len(level) > 0; depth++ {
		var inside topdown.Level
		for _, share := range level {
			mark, value, events := "  ", "missing", share.Missing+" was not counted"
			if share.Followed {
				mark, inside = "> ", share.Inside
			}
			if share.Value != nil {
				value, events = percent(*share.Value), strings.Join(share.Events, ", ")
			}
			if share.AtLeast {
				value = "≥ " + value
			}
			if share.Multiplexed {
				events += " (multiplexed)"
			}
			t.AppendRow(table.Row{strings.Repeat("  ", depth) + mark + share.Name, value, "of " + share.Of, events})
		}
		level = inside
	}
	return t.Render()
}

func prediction(p *profile.Profile) string {
	predicted := p.Prediction
	if predicted == nil {
		return ""
	}
	var ports []string
	for _, port := range predicted.Ports[:min(len(predicted.Ports), 4)] {
		ports = append(ports, fmt.Sprintf("%s %.2f", port.Name, port.Cycles))
	}
	t := newTable()
	t.AppendRows([]table.Row{
		{"model", predicted.CPU + ", with all data in L1 and all branches foreseen"},
		{"one trip", fmt.Sprintf("%.2f cycles, %.0f micro-ops", predicted.Cycles, predicted.MicroOps)},
		{"port pressure", strings.Join(ports, ", ") + " cycles"},
		{"scheduler full", percent(predicted.SchedulerFull) + " of cycles"},
	})
	return t.Render()
}

func rooflineText(p *profile.Profile) string {
	place := p.Roofline
	if place == nil {
		return ""
	}
	t := newTable("", "this nest", "ceiling", "")
	row := func(name string, achieved, ceiling float64, unit string) {
		const cells = 20
		filled := min(int(cells*achieved/ceiling+0.5), cells)
		t.AppendRow(table.Row{name, fmt.Sprintf("%.2f %s", achieved/1e9, unit), fmt.Sprintf("%.1f %s", ceiling/1e9, unit),
			fmt.Sprintf("%s%s %.0f%%", strings.Repeat("█", filled), strings.Repeat("·", cells-filled), 100*achieved/ceiling)})
	}
	note := "The nest has no floating-point operations."
	if p.Flops > 0 {
		row("arithmetic", place.Achieved, place.Peak, "GFLOP/s")
		limit := "arithmetic"
		if place.Roof() < place.Peak {
			limit = "bandwidth"
		}
		note = fmt.Sprintf("At %.3g flops a byte, %s sets the roof: %.1f GFLOP/s.", place.Intensity, limit, place.Roof()/1e9)
	}
	row("memory", place.Moved, place.Bandwidth, "GB/s")
	return fmt.Sprintf("%s\n%s The clock runs at %.2f GHz.", t.Render(), note, p.Machine.Hertz/1e9)
}

func experiments(p *profile.Profile) string {
	t := newTable()
	if p.Uniform != nil {
		t.AppendRow(table.Row{"the same value in every cell", fmt.Sprintf("%.2fx the speed", p.Uniform.Speedup)})
	}
	if p.Cached != nil {
		t.AppendRow(table.Row{fmt.Sprintf("%sB of data in place of %sB", scaled(p.Cached.Bytes), scaled(p.Bytes)), fmt.Sprintf("%.2fx the speed of an iteration", p.Cached.Speedup)})
	}
	return t.Render()
}

func gaps(all []profile.Gap) string {
	var lines []string
	for _, gap := range all {
		if lines = append(lines, gap.What+": "+gap.Why); gap.Remedy != "" {
			lines = append(lines, "  hint: "+gap.Remedy)
		}
	}
	return strings.Join(lines, "\n")
}

func verdictTitle(v profile.Verdict) string {
	if v.Counted == "" {
		return string(v.Cause)
	}
	return fmt.Sprintf("%s; %s", v.Counted, v.Cause)
}

func sentence(words string) string { return strings.ToUpper(words[:1]) + words[1:] + "." }

func bullets(items []string) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString("- " + item + "\n")
	}
	return out.String()
}

func trials(p *profile.Profile) string {
	var lines []string
	for _, trial := range p.Trials {
		lines = append(lines, fmt.Sprintf("%s: %s", trial.Flags(), trial.Why), "  "+trialOutcome(trial))
	}
	return strings.Join(append(lines, p.Advice...), "\n")
}

func trialOutcome(t profile.Trial) string {
	if t.Failure != "" {
		return "failed: " + t.Failure
	}
	outcome := fmt.Sprintf("measured: %.2fx the speed", t.Speedup)
	if t.Threads > 1 {
		outcome += fmt.Sprintf(" on %d threads", t.Threads)
	}
	if t.Noise {
		outcome += ", which is within the noise"
	}
	if t.Regroups {
		return outcome + "; the rounding changes"
	}
	return outcome + "; same results"
}
