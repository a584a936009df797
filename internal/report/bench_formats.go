package report

import (
	"fmt"
	"html/template"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"polyloop/internal/measure"
)

// BenchGo writes benchmarks in Go's format, one line for each round, as benchstat reads it.
func BenchGo(w io.Writer, benches []*measure.Bench) error {
	out := benchfmt.NewWriter(w)
	for _, b := range benches {
		for _, t := range b.Tables {
			result := &benchfmt.Result{}
			for _, pair := range [][2]string{{"goos", runtime.GOOS}, {"goarch", runtime.GOARCH}, {"cpu", b.CPU}, {"region", b.Position}, {"build", t.Build}} {
				result.Config = append(result.Config, benchfmt.Config{Key: pair[0], Value: []byte(strings.Join(strings.Fields(pair[1]), " ")), File: true})
			}
			for _, c := range t.Columns {
				result.Name, result.Iters = benchName(b, c), c.Calls
				for round := range c.Rounds {
					result.Values = benchValues(b, c, round)
					if err := out.Write(result); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// benchName is as in Matmul/n=100/variant=original-2. What follows "Benchmark" may not be in lower case.
func benchName(b *measure.Bench, c *measure.BenchColumn) benchfmt.Name {
	name := []rune(benchWord(b.Name))
	name[0] = unicode.ToUpper(name[0])
	parts := slices.Concat([]string{string(name)}, strings.Fields(b.Sizes.String()), []string{"variant=" + benchWord(c.Variant)})
	return fmt.Appendf(nil, "%s-%d", strings.Join(parts, "/"), c.Threads)
}

// benchWord drops what would end a name, a part of one, or a unit.
func benchWord(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "/", "_")
}

// benchValues gives the counts with the first round only, since they were taken once.
func benchValues(b *measure.Bench, c *measure.BenchColumn, round int) []benchfmt.Value {
	seconds := c.Rounds[round]
	values := []benchfmt.Value{{Value: seconds * 1e9, Unit: "ns/op"}}
	for _, rate := range benchRates(b) {
		values = append(values, benchfmt.Value{Value: rate.amount / seconds, Unit: rate.unit})
	}
	for _, count := range c.Counts {
		if round == 0 && count.Missing == "" {
			values = append(values, benchfmt.Value{Value: count.Value, Unit: strings.TrimSuffix(benchWord(count.Event)+"-"+count.Unit, "-") + "/op"})
		}
	}
	return values
}

// BenchHTML writes benchmarks as one page, with a chart beside each table.
func BenchHTML(w io.Writer, benches []*measure.Bench) error {
	var views []*benchView
	for _, b := range benches {
		views = append(views, newBenchView(b))
	}
	return page{Name: "bench", Title: "polyloop bench: " + benches[0].Name, Data: views, Funcs: template.FuncMap{
		"seconds": seconds,
		"speedup": benchSpeedup,
		"series":  func(i int) int { return i % 8 },
		"along":   benchAlong,
	}}.write(w)
}

// benchAlong returns the place of a time on the axis of a table's chart, which starts at 0.
func benchAlong(t *measure.BenchTable, seconds float64) string {
	longest := 0.0
	for _, c := range t.Columns {
		longest = max(longest, slices.Max(c.Rounds))
	}
	return fmt.Sprintf("%.2f%%", 98*seconds/longest)
}
