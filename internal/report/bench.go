package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"polyloop/internal/measure"
	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/perf"
)

// A benchView is a benchmark in words, for the terminal and the page alike.
type benchView struct {
	*measure.Bench
	Summary string
	Grids   []benchGrid
	Remarks []string
}

// A benchGrid is one table: metrics by variant.
type benchGrid struct {
	*measure.BenchTable
	Heads []string
	Rows  []benchRow
}

type benchRow struct {
	Metric string
	Cells  []string // none in a heading
}

const (
	benchMissing     = "n/a"
	benchMultiplexed = "*"
	benchLongestHead = 24
	benchLongestPlan = 240
)

func newBenchView(b *measure.Bench) *benchView {
	v := &benchView{Bench: b, Summary: fmt.Sprintf("median of %d interleaved rounds, on %s", b.Rounds, b.CPU)}
	if b.Work.Iterations > 0 {
		v.Summary = amount(b.Work.Iterations) + " iterations a call; " + v.Summary
	}
	if len(b.Sizes) > 0 {
		v.Summary = b.Sizes.String() + "; " + v.Summary
	}
	for _, t := range b.Tables {
		grid := benchGrid{BenchTable: t}
		for _, c := range t.Columns {
			grid.Heads = append(grid.Heads, v.head(t, c))
		}
		v.addTimes(&grid)
		v.addCounts(&grid)
		grid.addPrediction()
		v.Grids = append(v.Grids, grid)
	}
	v.Remarks = append(v.Remarks, b.Notes...)
	return v
}

func (v *benchView) remark(format string, args ...any) {
	if remark := fmt.Sprintf(format, args...); !slices.Contains(v.Remarks, remark) {
		v.Remarks = append(v.Remarks, remark)
	}
}

// head names a column. A long plan gets a number, and a remark spells it out.
func (v *benchView) head(t *measure.BenchTable, c *measure.BenchColumn) string {
	head := c.Variant
	if len(head) > benchLongestHead || strings.ContainsAny(head, "\r\n\t") {
		head = fmt.Sprint("variant ", 1+slices.IndexFunc(t.Columns, func(other *measure.BenchColumn) bool { return other.Variant == c.Variant }))
	}
	if about := cmp.Or(c.Plan, c.Variant); strings.ReplaceAll(about, " ", "") != strings.ReplaceAll(head, " ", "") {
		v.remark("%s: %s", head, text.Snip(about, benchLongestPlan, "... (--json has all of it)"))
	}
	return head
}

// add appends a row, unless no column has a value.
func (g *benchGrid) add(metric string, cell func(*measure.BenchColumn) string) bool {
	row, filled := benchRow{Metric: metric}, false
	for _, c := range g.Columns {
		value := cell(c)
		row.Cells, filled = append(row.Cells, cmp.Or(value, benchMissing)), filled || value != ""
	}
	if filled {
		g.Rows = append(g.Rows, row)
	}
	return filled
}

func (v *benchView) addTimes(g *benchGrid) {
	g.add("threads", func(c *measure.BenchColumn) string { return fmt.Sprint(c.Threads) })
	g.add("time", func(c *measure.BenchColumn) string { return seconds(c.Seconds.Median) })
	g.add("95% interval", func(c *measure.BenchColumn) string { return fmt.Sprintf("±%.1f%%", 100*c.Seconds.Spread()) })
	g.add("speed-up", func(c *measure.BenchColumn) string {
		if c.Comparison != nil && !c.Comparison.Differs {
			v.remark("noise: no difference was shown, which takes 1%% or more at p < 0.01.")
		}
		return benchSpeedup(c)
	})
	if work := v.Work; work.Iterations > 0 {
		g.add("ns/iteration", func(c *measure.BenchColumn) string { return digits(c.Seconds.Median * 1e9 / work.Iterations) })
	}
	for _, rate := range benchRates(v.Bench) {
		g.add(rate.unit, func(c *measure.BenchColumn) string { return digits(rate.amount / c.Seconds.Median) })
	}
}

type benchRate struct {
	unit   string
	amount float64 // of one call
}

func benchRates(b *measure.Bench) []benchRate {
	rates := []benchRate{{"GFLOP/s", b.Work.Flops / 1e9}, {"GB/s", b.Work.Bytes / 1e9}}
	return slices.DeleteFunc(rates, func(r benchRate) bool { return r.amount == 0 })
}

func benchSpeedup(c *measure.BenchColumn) string {
	switch {
	case c.Comparison == nil:
		return "1x"
	case !c.Comparison.Differs:
		return fmt.Sprintf("%.2fx noise", c.Comparison.Speedup)
	}
	return fmt.Sprintf("%.2fx", c.Comparison.Speedup)
}

// addCounts gives a row to each event that some column has, and names the others in a remark.
func (v *benchView) addCounts(g *benchGrid) {
	var events []perf.Count
	for _, c := range g.Columns {
		for _, count := range c.Counts {
			if _, listed := perf.Counts(events).Find(count.Event); !listed {
				events = append(events, count)
			}
		}
	}
	missing := map[string][]string{}
	for _, event := range events {
		if !g.add(event.Event, func(c *measure.BenchColumn) string { return v.count(c.Counts, event.Event) }) {
			missing[event.Missing] = append(missing[event.Missing], event.Event)
		}
		for _, ratio := range [][2]string{{perf.Instructions, "  per cycle (IPC)"}, {perf.Issued, "  per cycle"}, {perf.Stalls, "  per cycle"}} {
			if _, same := (perf.Counts{event}).Find(ratio[0]); same {
				g.add(ratio[1], func(c *measure.BenchColumn) string { return benchPerCycle(c.Counts, ratio[0]) })
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(missing)) {
		v.remark("Not counted (%s): %s.", reason, strings.Join(missing[reason], ", "))
	}
}

func (v *benchView) count(counts perf.Counts, event string) string {
	count, found := counts.Find(event)
	if !found || count.Missing != "" {
		return ""
	}
	cell := countText(count)
	if count.Multiplexed() {
		v.remark("%s: the event shared a counter, so its count is scaled up from a part of the run.", benchMultiplexed)
		cell += benchMultiplexed
	}
	return cell
}

func benchPerCycle(counts perf.Counts, event string) string {
	count, found := counts.Find(event)
	cycles, _ := counts.Find(perf.Cycles)
	if !found || count.Missing != "" || cycles.Missing != "" || cycles.Value == 0 {
		return ""
	}
	cell := fmt.Sprintf("%.2f", count.Value/cycles.Value)
	if count.Multiplexed() || cycles.Multiplexed() {
		cell += benchMultiplexed
	}
	return cell
}

func (g *benchGrid) addPrediction() {
	if !slices.ContainsFunc(g.Columns, func(c *measure.BenchColumn) bool { return c.Prediction != nil }) {
		return
	}
	g.Rows = append(g.Rows, benchRow{Metric: "llvm-mca's prediction for one trip of the hot loop"})
	add := func(metric string, cell func(*mca.Prediction) string) {
		g.add("  "+metric, func(c *measure.BenchColumn) string {
			if c.Prediction == nil {
				return ""
			}
			return cell(c.Prediction)
		})
	}
	add("cycles", func(p *mca.Prediction) string { return fmt.Sprintf("%.2f", p.Cycles) })
	add("micro-ops", func(p *mca.Prediction) string { return fmt.Sprintf("%.0f", p.MicroOps) })
	add("busiest port", func(p *mca.Prediction) string {
		if len(p.Ports) == 0 {
			return ""
		}
		return fmt.Sprintf("%s %.0f%%", p.Ports[0].Name, 100*p.Ports[0].Cycles/p.Cycles)
	})
	add("scheduler full", func(p *mca.Prediction) string { return fmt.Sprintf("%.0f%%", 100*p.SchedulerFull) })
}

// BenchText writes benchmarks as tables for the terminal.
func BenchText(w io.Writer, benches ...*measure.Bench) error {
	var parts []string
	for _, b := range benches {
		parts = append(parts, newBenchView(b).text())
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

func (v *benchView) text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n%s\n", v.Position, v.Name, v.Summary)
	for _, grid := range v.Grids {
		fmt.Fprintf(&out, "\n%s\n%s", grid.Build, indented("  ", grid.text()))
	}
	if len(v.Remarks) > 0 {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(v.Remarks, "\n"))
	}
	return out.String()
}

func (g benchGrid) text() string {
	t := newTable(tableRow(g.Heads, "")...)
	alignRight(t, 2, len(g.Heads)+1)
	for _, row := range g.Rows {
		if row.Cells != nil {
			t.AppendRow(tableRow(row.Cells, row.Metric))
		}
	}
	// A heading stands outside the table, whose first column it would widen.
	lines := strings.Split(t.Render(), "\n")
	if i := slices.IndexFunc(g.Rows, func(row benchRow) bool { return row.Cells == nil }); i >= 0 {
		lines = slices.Insert(lines, i+1, g.Rows[i].Metric+":")
	}
	return strings.Join(lines, "\n")
}
