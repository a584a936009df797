package explanation

import (
	"bytes"
	"regexp"
	"strings"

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
	return nil
}

// fastPath cuts a kernel's function out of the output, where it follows a comment that names
// the region's line. Failing that, it prints the kernel in no particular language.
func fastPath(result *pipeline.Result, kernel *loops.Kernel) string {
	heading := regexp.MustCompile(`(?m)^.*the fast path of .*:` + itoa(int64(kernel.Region.Pos.Line)) + `\b(?s:.*?)^((?:static|func) (?s:.*?)^\})`)
	if match := heading.FindStringSubmatch(strings.Join(splitLines(result.Output), "\n")); match != nil {
		return match[1] + "\n"
	}
	return loops.Format(kernel.Body)
}
