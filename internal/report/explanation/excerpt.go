package explanation

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
)

// excerpt returns the lines of a region. Where a refused nest has no known end, they run
// to just past the cause.
func excerpt(file *loops.File, outcome pipeline.Outcome) Excerpt {
	lines := splitLines(bytes.TrimPrefix(file.Text, []byte("\ufeff")))
	first, last := outcome.Pos.Line, outcome.Pos.Line
	if source := sourceOf(file, outcome); source != nil && source.Start < source.End {
		first, last = len(splitLines(file.Text[:source.Start])), len(splitLines(file.Text[:source.End-1]))
	} else if outcome.Refusal != nil && outcome.Refusal.Pos.File == outcome.Pos.File {
		last = max(last, outcome.Refusal.Pos.Line) + 1
	}
	last = min(last, len(lines))
	first = min(max(first, 1), last)
	return Excerpt{first, lines[first-1 : last]}
}

func splitLines(text []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

func sourceOf(file *loops.File, outcome pipeline.Outcome) *loops.Region {
	if outcome.Model != nil {
		return outcome.Model.Source
	}
	for _, region := range file.Regions {
		if region.Pos == outcome.Pos {
			return region
		}
	}
	if nest := nestAt(file, outcome.Pos); nest != nil {
		return nest.ReadThrough(nest)
	}
	return nil
}

func nestAt(file *loops.File, pos diag.Pos) *loops.Nest {
	nests := slices.Clone(file.Nests)
	for _, region := range file.Regions {
		nests = append(nests, region.Nests...)
	}
	for i := 0; i < len(nests); i++ {
		if nests[i].Pos == pos {
			return nests[i]
		}
		nests = append(nests, nests[i].Inner...)
	}
	return nil
}

// fastPath cuts a kernel's function out of the output, where a comment names the region's line.
// In Go that function only chooses among variants, and the one with the kernel's plan is wanted.
// Failing all that, it prints the kernel in no particular language.
func fastPath(result *pipeline.Result, kernel *loops.Kernel) string {
	const rest = `(?s:.*?)^\}\n`
	output := strings.Join(splitLines(result.Output), "\n")
	heading := `(?m)the fast path of .*:` + itoa(int64(kernel.Region.Pos.Line)) + `\b(?s:.*?)`
	match := regexp.MustCompile(heading + `^((?:static \w+|func) ([^(]+)` + rest + `)`).FindStringSubmatch(output)
	if match != nil && pipeline.IsGo(result.File.Name) {
		steps := regexp.QuoteMeta("\t" + strings.ReplaceAll(kernel.Plan, "; ", ";\n//\t"))
		match = regexp.MustCompile(`(?m)` + steps + `\n(func (` + regexp.QuoteMeta(match[2]) + `\w+)` + rest + `)`).FindStringSubmatch(output)
		if match != nil { // and the functions that it calls, which follow it
			variant := regexp.QuoteMeta(match[2])
			match = regexp.MustCompile(`(?m)^(func ` + variant + `\(` + rest + `(?:\n(?://.*\n)*func ` + variant + rest + `)*)`).FindStringSubmatch(output)
		}
	}
	if match == nil {
		return loops.Format(kernel.Body)
	}
	return match[1]
}
