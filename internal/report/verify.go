package report

import (
	"fmt"
	"io"

	"polyloop/internal/diag"
	"polyloop/internal/harness"
)

// Verdict writes in one line how a region was tried.
func Verdict(w io.Writer, v *harness.Verdict) error {
	line := "identical"
	if v.Tolerance > 0 {
		line = fmt.Sprintf("equal to a relative tolerance of %g", v.Tolerance)
	}
	line += " in " + diag.Count(v.Trials, "trial")
	if v.Optimised > 0 {
		line += fmt.Sprintf(" (%d on the fast path)", v.Optimised)
	}
	line += "; threads " + commaSeparated(v.Threads)
	if len(v.Largest) > 0 {
		line += "; largest " + v.Largest.String()
	}
	if v.Overlapping > 0 {
		line += "; " + diag.Count(v.Overlapping, "overlap") + " tried"
	}
	_, err := fmt.Fprintf(w, "%s: %s: %s\n", v.Position, v.Name, line)
	return err
}
