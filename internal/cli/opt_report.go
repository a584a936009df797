package cli

import (
	"fmt"
	"io"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/pipeline"
)

// reportFound sums up a file without marked regions.
func (o *optFlags) reportFound(name, function string, nests []pipeline.Outcome, stderr io.Writer) error {
	reportNests(nests, o.verbose, stderr)
	optimised := len(pipeline.Optimised(nests...))
	note := diag.At(diag.Pos{File: name}, "%s optimised, %d left alone", diag.Count(optimised, "region"), len(nests)-optimised)
	switch {
	case len(nests) == 0 && function != "":
		note.Cause = "no loop to optimise in " + function
	case len(nests) == 0:
		note.Cause = "no loop to optimise"
	case optimised < len(nests) && !o.verbose:
		note.Cause += " (--verbose says why)"
	}
	if optimised == 0 {
		if o.strict {
			return note
		}
		note.Cause += "; the file is copied unchanged"
	}
	fmt.Fprintln(stderr, note)
	return nil
}

func (o *optFlags) reportMarked(regions []pipeline.Outcome, stderr io.Writer) error {
	refused := 0
	for _, region := range regions {
		optimised := len(pipeline.Optimised(region))
		if optimised == 0 {
			refused++
		}
		switch {
		case region.Refusal == nil, region.Divided && len(region.Nests) > 0:
		case optimised == 0:
			reportRefusal(region, "left alone", stderr)
		default:
			reportRefusal(region, "optimised only in "+diag.Count(optimised, "part"), stderr)
		}
		reportNests(region.Nests, o.verbose || region.Divided, stderr)
	}
	if refused > 0 && o.strict {
		return fmt.Errorf("--strict: %d of %d regions left alone; nothing was written", refused, len(regions))
	}
	return nil
}

func reportNests(nests []pipeline.Outcome, reasons bool, stderr io.Writer) {
	for _, nest := range nests {
		if nest.Refusal != nil && reasons {
			reportRefusal(nest, "left alone", stderr)
		}
	}
}

func reportRefusal(outcome pipeline.Outcome, verdict string, stderr io.Writer) {
	refusal := *outcome.Refusal
	refusal.Cause = verdict + ": " + refusal.Cause
	if refusal.Pos.File == "" {
		refusal.Pos = outcome.Pos
	}
	fmt.Fprintln(stderr, &refusal)
}

// reportGo says why a function gained nothing, and with --verbose why each nest did not.
func (o *optFlags) reportGo(result *pipeline.GoResult, only string, stdout, stderr io.Writer) error {
	for _, f := range result.Source.Functions {
		if !f.Answers(only) {
			continue
		}
		nests := slices.DeleteFunc(slices.Clone(result.Nests), func(nest pipeline.Outcome) bool { return nest.Func != f.Label })
		gains := len(pipeline.Optimised(nests...)) > 0
		told := map[diag.Diagnostic]bool{} // the instances of a generic function have the same reasons
		for _, nest := range nests {
			if nest.Refusal != nil && (o.verbose || !gains) && !told[*nest.Refusal] {
				told[*nest.Refusal] = true
				reportRefusal(nest, "left alone", stderr)
			}
		}
		if gains {
			continue
		}
		note := diag.At(f.Pos, "%s has no loop that could be optimised", f.Name)
		if o.strict {
			return note
		}
		fmt.Fprintf(stderr, "%v; %s is a plain copy\n", note, f.Twin)
	}
	for i := 0; o.verbose && i < len(result.Dropped); i++ {
		fmt.Fprintln(stderr, result.Dropped[i])
	}
	if o.printPlan {
		return writeOutput("", []byte(result.PlanFile()), stdout)
	}
	return nil
}
