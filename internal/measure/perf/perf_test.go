package perf

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/testenv"
)

func TestParseCounts(t *testing.T) {
	got, err := ParseCounts([]byte(`# started on Monday
Events enabled
{"counter-value" : "796895241.000000", "unit" : "", "event" : "cpu_core/cycles/", "event-runtime" : 5, "pcnt-running" : 67.00, "metric-value" : -nan, "metric-unit" : "GHz"}
{"counter-value" : "12.000000", "unit" : "", "event" : "cpu_atom/cycles/", "event-runtime" : 5, "pcnt-running" : 1.00}
{"counter-value" : "2.500000", "unit" : "msec", "event" : "task-clock:u", "event-runtime" : 5, "pcnt-running" : 100.00, 
{"metric-value" : 0.500000, "metric-unit" : "stalled cycles per insn"}
{"counter-value" : "0.000000", "unit" : "", "event" : "context-switches:u", "event-runtime" : 5, "pcnt-running" : 100.00}
{"counter-value" : "<not counted>", "unit" : "", "event" : "instructions", "event-runtime" : 0, "pcnt-running" : 0.00}
`))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(got)
	want := `[{"event":"cycles","value":796895241,"running":0.67,"multiplexed":true},` +
		`{"event":"task-clock:u","value":2.5,"unit":"msec","running":1},` +
		`{"event":"context-switches:u","value":null,"missing":"no permission: it happens in the kernel"},` +
		`{"event":"instructions","value":null,"missing":"not counted: no counter was free"}]`
	if string(text) != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
	if value, ok := got.Value(TaskClock); !ok || value != 2.5 {
		t.Errorf("task-clock is %v, %v", value, ok)
	}
	for _, bad := range []string{"", "1,,cycles", `{"counter-value" : "many"}`, `{"counter-value"`} {
		if _, err := ParseCounts([]byte(bad)); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestIdentify(t *testing.T) {
	for id, want := range map[string]Core{
		"GenuineIntel-6-2A-7": SandyBridge, "GenuineIntel-6-55": Skylake, "GenuineIntel-6-8f-8": GoldenCove,
		"GenuineIntel-6-5C-9": UnknownCore, "AuthenticAMD-23-1-2": Zen1, "AuthenticAMD-23-31-0": Zen2,
		"AuthenticAMD-25-1-1": Zen3, "AuthenticAMD-25-11-1": Zen4, "AuthenticAMD-26-2-1": Zen5, "0x410fd0c0": UnknownCore,
	} {
		if got := Identify(id).Core; got != want {
			t.Errorf("%s is %q, want %q", id, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	testenv.Tool(t, "sh")
	for script, want := range map[string]string{
		"": "no perf",
		`echo 'perf_event_paranoid setting is 4:' >&2; exit 255`:           "no permission",
		`echo "  Error: unknown switch j" >&2; exit 129`:                   "perf does not work: unknown switch j",
		`echo '{"counter-value" : "<not supported>", "event" : "cycles"}'`: "no PMU",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if script != "" {
			if err := os.WriteFile(filepath.Join(dir, "perf"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		if got := Open(t.Context()).Problem; got == nil || !strings.HasPrefix(got.Cause, want) || got.Hint == "" {
			t.Errorf("%s: got %v, want %q and a remedy", script, got, want)
		}
	}
}

// realPerf returns the machine's perf, and testdata/faults.c built.
func realPerf(t *testing.T) (p *Perf, program string) {
	t.Helper()
	testenv.Tool(t, "perf")
	if p = Open(t.Context()); !p.Usable() {
		t.Skip(p.Problem)
	}
	program = filepath.Join(t.TempDir(), "a b")
	if out, err := exec.Command(testenv.Tool(t, "gcc"), "-O1", "-g", "-pthread", "testdata/faults.c", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return p, program
}

func TestCountsOnlyTheRegionOnAllThreads(t *testing.T) {
	p, program := realPerf(t)
	counts, err := p.Counter(t.Context(), append(Standard(p.CPU), "no-such-event")).Count(exec.CommandContext(t.Context(), program))
	if err != nil {
		t.Fatal(err)
	}
	if faults, _ := counts.Value(PageFaults); faults < 1000 || faults > 1100 {
		t.Errorf("%v page faults, want those of 2 threads that touch 500 pages each", faults)
	}
	for _, event := range slices.Concat(Standard(p.CPU), []string{"no-such-event"}) {
		if count, found := counts.Find(event); !found || count.Missing == "" && count.Running == 0 {
			t.Errorf("%s has neither a value nor a reason: %+v", event, count)
		}
	}
}

func TestSamplesOnlyTheRegion(t *testing.T) {
	p, program := realPerf(t)
	samples, err := p.Sample(t.Context(), exec.CommandContext(t.Context(), program, "spin"), Clock)
	in := func(symbol string) bool {
		return slices.ContainsFunc(samples, func(s Sample) bool { return s.Symbol == symbol && s.File == program && s.Weight > 0 })
	}
	if err != nil || !in("inside") || in("outside") {
		t.Errorf("got %v, %v", samples, err)
	}
}

func TestParseEncoding(t *testing.T) {
	for event, want := range map[string]Encoding{
		"cpu/event=0x0e,umask=0x01,cmask=1,inv=1/": {0x0e, 1, 1, true},
		"cpu/inv,cmask=0x1,umask=1,event=14/u":     {0x0e, 1, 1, true},
		"r180010e:u":                               {0x0e, 1, 1, true},
		"r100001ea0":                               {0x1a0, 0x1e, 0, false},
		"ref-cycles":                               {},
	} {
		if got, raw := ParseEncoding(event); got != want || raw != (want != Encoding{}) {
			t.Errorf("%s is %v, %v", event, got, raw)
		}
	}
}
