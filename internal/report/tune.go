package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"polyloop/internal/diag"
	"polyloop/internal/tune"
)

// Tuning writes what the search found for one region.
func Tuning(w io.Writer, r *tune.Result) error {
	t := newTable()
	entry := func(name string, e tune.Entry) {
		time := "not timed"
		if e.Seconds != nil {
			time = seconds(e.Seconds.Median)
		}
		if r.Confirmation != nil {
			time += fmt.Sprintf(" ± %.0f%%", 100*e.Seconds.Spread())
		}
		t.AppendRow(table.Row{name, time, cmp.Or(e.Plan, "your own loops")})
	}
	if entry("default", r.Default); r.Best != nil {
		entry("best", *r.Best)
	}
	end := "the budget ended"
	if r.Exhausted {
		end = "none was left to try"
	}
	lines := []string{t.Render(), fmt.Sprintf("Verified and timed %s, and refused %d, until %s.", diag.Count(r.Tried, "plan"), r.Refused, end)}
	for _, wrong := range r.Wrong {
		lines = append(lines, "Left out, and a bug in polyloop or the compiler: "+wrong)
	}
	lines = append(append(lines, r.Notes...), tuningOutcome(r))
	heading := strings.TrimSpace(fmt.Sprintf("%v threads=%d", r.Sizes, r.Threads))
	_, err := fmt.Fprintf(w, "%s: %s, with %s\n%s", r.Position, r.Region, heading, indented("  ", strings.Join(lines, "\n")))
	return err
}

func tuningOutcome(r *tune.Result) string {
	switch c := r.Confirmation; {
	case r.Improved:
		return fmt.Sprintf("A fresh comparison confirms the best plan: %.2fx the default's speed (p = %.1g).", c.Speedup, c.P)
	case c != nil:
		return fmt.Sprintf("A fresh comparison does not confirm the best plan (%.2fx, p = %.1g), so the default stays.", c.Speedup, c.P)
	}
	return "The default stays."
}
