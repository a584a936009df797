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

// fastPath cuts a kernel out of the output: the function after the comment that names the
// region's line, and those next to it whose names extend its own, as Go's variants do.
// Failing that, it prints the kernel in no particular language.
func fastPath(result *pipeline.Result, kernel *loops.Kernel) string {
	output := strings.Join(splitLines(result.Output), "\n")
	first := regexp.MustCompile(`(?m)the fast path of .*:` + itoa(int64(kernel.Region.Pos.Line)) +
		`\b(?s:.*?)^((?:static \w+|func) (\w+)(?s:.*?)^\}\n)`).FindStringSubmatchIndex(output)
	if first == nil {
		return loops.Format(kernel.Body)
	}
	variants := regexp.MustCompile(`\A(?m:\n(?://.*\n)*func ` + output[first[4]:first[5]] + `(?:Scalar|AVX)(?s:.*?)^\}\n)*`)
	return output[first[2]:first[3]] + variants.FindString(output[first[3]:])
}
