package explanation

import (
	"bytes"
	"go/format"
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
		first, last = len(splitLines(file.Text[:source.Start])), len(splitLines(bytes.TrimRight(file.Text[:source.End], "\r\n")))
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

// fastPath returns a kernel's functions. One that no back end has spelled is printed in no
// particular language.
func fastPath(file *loops.File, kernel *loops.Kernel) string {
	if kernel.Code == "" {
		return loops.Format(kernel.Body)
	}
	if pipeline.IsGo(file.Name) {
		if code, err := format.Source([]byte(kernel.Code)); err == nil {
			return strings.TrimSpace(string(code)) + "\n"
		}
	}
	return kernel.Code
}
