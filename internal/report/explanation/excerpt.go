package explanation

import (
	"bytes"
	"go/format"
	"regexp"
	"sort"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
)

// A listing is a file with its lines, and its regions and nests by where they start.
type listing struct {
	*loops.File
	lines   []string
	starts  []int // the offset of each line
	sources map[diag.Pos]func() *loops.Region
}

func newListing(file *loops.File) *listing {
	l := &listing{File: file, starts: []int{0}, sources: map[diag.Pos]func() *loops.Region{}}
	lineEnd := regexp.MustCompile(`\r\n?|\n`)
	l.lines = lineEnd.Split(strings.TrimPrefix(string(file.Text), "\ufeff"), -1)
	for _, match := range lineEnd.FindAllIndex(file.Text, -1) {
		l.starts = append(l.starts, match[1])
	}
	l.addNests(file.Nests)
	for _, region := range file.Regions {
		l.addNests(region.Nests)
		l.sources[region.Pos] = func() *loops.Region { return region }
	}
	return l
}

func (l *listing) addNests(nests []*loops.Nest) {
	for _, nest := range nests {
		l.addNests(nest.Inner)
		l.sources[nest.Pos] = func() *loops.Region { return nest.ReadThrough(nest) }
	}
}

// lineAt returns the number of the line that holds an offset.
func (l *listing) lineAt(offset int) int { return sort.SearchInts(l.starts, offset+1) }

// excerpt returns the lines of a region. Where a refused nest has no known end, they run
// to just past the cause.
func (l *listing) excerpt(outcome pipeline.Outcome) Excerpt {
	first, last := outcome.Pos.Line, outcome.Pos.Line
	if source := l.sourceOf(outcome); source != nil && source.Start < source.End {
		first, last = l.lineAt(source.Start), l.lineAt(len(bytes.TrimRight(l.Text[:source.End], "\r\n")))
	} else if outcome.Refusal != nil && outcome.Refusal.Pos.File == outcome.Pos.File {
		last = max(last, outcome.Refusal.Pos.Line) + 1
	}
	last = min(last, len(l.lines))
	first = min(max(first, 1), last)
	return Excerpt{first, l.lines[first-1 : last]}
}

func (l *listing) sourceOf(outcome pipeline.Outcome) *loops.Region {
	if outcome.Model != nil {
		return outcome.Model.Source
	}
	if read := l.sources[outcome.Pos]; read != nil {
		return read()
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
