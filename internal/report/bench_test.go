package report_test

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"polyloop/internal/harness"
	"polyloop/internal/measure"
	"polyloop/internal/measure/mca"
	"polyloop/internal/measure/perf"
	"polyloop/internal/report"
)

// benchOfTheStudy has the counts of the unrolling study's plain loop, as perf prints them.
func benchOfTheStudy(t *testing.T) *measure.Bench {
	t.Helper()
	counts, err := perf.ParseCounts([]byte(`{"counter-value" : "796895241", "event" : "cycles:u", "pcnt-running" : 100.00}
{"counter-value" : "800000000", "event" : "instructions:u", "pcnt-running" : 100.00}
{"counter-value" : "1004242933", "event" : "uops-issued", "pcnt-running" : 66.70}
{"counter-value" : "<not supported>", "event" : "cache-misses:u", "pcnt-running" : 100.00}`))
	if err != nil {
		t.Fatal(err)
	}
	column := func(name string, seconds float64, comparison *measure.Comparison) *measure.BenchColumn {
		rounds := []float64{seconds * 0.98, seconds, seconds * 1.01}
		return &measure.BenchColumn{Variant: name, Threads: 1, Calls: 1, Rounds: rounds, Seconds: measure.Summarise(rounds), Comparison: comparison}
	}
	plain, other := column("original", 0.25, nil), column("<b>a / b</b>", 0.24, &measure.Comparison{Speedup: 1.04, P: 0.3})
	plain.Counts, other.Prediction = counts, &mca.Prediction{Cycles: 4, MicroOps: 13, Ports: []mca.Port{{Name: "P2", Cycles: 3}}}
	return &measure.Bench{Name: "sum", Position: "sum.c:8:1", Sizes: harness.Sizes{"n": 1e8}, Work: harness.Work{Iterations: 1e8, Bytes: 4e8},
		Rounds: 3, Tables: []*measure.BenchTable{{Build: "gcc -O0", Columns: []*measure.BenchColumn{plain, other}}}}
}

func TestBenchText(t *testing.T) {
	var out strings.Builder
	if err := report.BenchText(&out, benchOfTheStudy(t)); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		`  time +250.0 ms +240.0 ms`, `  95% interval +±2.0% +±2.0%`, `  speed-up +1x +1.04x noise`, `  ns/iteration +2.50 +2.40`, `  GB/s +1.60 +1.67`,
		`  cycles:u +796.9M +n/a`, `    per cycle \(IPC\) +1.00 +n/a`, `  uops-issued +1.004G\* +n/a\n    per cycle +1.26\* +n/a`,
		`  llvm-mca's prediction.*:\n    cycles +n/a +4.00`, `    busiest port +n/a +P2 75%`,
		`\*: the event shared a counter.*`, `Not counted \(not supported by this CPU\): cache-misses:u.`,
	} {
		if !regexp.MustCompile(`(?m)^` + line + `$`).MatchString(out.String()) {
			t.Errorf("no line %s in\n%s", line, &out)
		}
	}
}

func TestBenchGoReadsBack(t *testing.T) {
	var out strings.Builder
	if err := report.BenchGo(&out, []*measure.Bench{benchOfTheStudy(t)}); err != nil {
		t.Fatal(err)
	}
	var results []*benchfmt.Result
	for reader := benchfmt.NewReader(strings.NewReader(out.String()), ""); reader.Scan(); {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			results = append(results, result.Clone())
		}
	}
	if len(results) != 6 {
		t.Fatalf("read %d results from\n%s", len(results), &out)
	}
	seconds, _ := results[1].Value("sec/op")
	if _, counted := results[0].Value("cache-misses:u/op"); counted || seconds != 0.25 ||
		results[1].Name.String() != "Sum/n=100000000/variant=original-1" || results[1].GetConfig("build") != "gcc -O0" {
		t.Error(&out)
	}
}

func TestBenchPageKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	if err := report.BenchHTML(&out, []*measure.Bench{benchOfTheStudy(t)}); err != nil {
		t.Fatal(err)
	}
	if page := out.String(); strings.Contains(page, "<b>a") || !strings.Contains(page, "&lt;b&gt;a") || !strings.Contains(page, `<rect width="97.03%"`) {
		t.Error(page)
	}
}
