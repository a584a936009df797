package profile

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"polyloop/internal/measure/topdown"
)

// recorded returns evidence from testdata/evidence.jsonl. Each line holds a loop, its flags, and
// what --json gave for it on a Zen 4 guest with no PMU, less the listing and the conclusions.
func recorded(t *testing.T, name string) *Evidence {
	t.Helper()
	text, err := os.ReadFile("testdata/evidence.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var entry struct {
			Name string
			Evidence
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatal(err)
		}
		if entry.Name == name {
			return &entry.Evidence
		}
	}
	t.Fatalf("no evidence for %s", name)
	return nil
}

func TestVerdicts(t *testing.T) {
	// Each verdict must also survive the loss of what it does not rest on.
	losses := map[string]func(*Evidence){
		"nothing":  func(*Evidence) {},
		"mca":      func(e *Evidence) { e.Prediction = nil },
		"roofline": func(e *Evidence) { e.Machine = nil },
		"samples":  func(e *Evidence) { e.Sampling, e.Loop.Share = nil, nil },
		"sizes":    func(e *Evidence) { e.Cached = nil },
	}
	for _, test := range []struct {
		name    string
		want    Cause
		without string
	}{
		{"sum of doubles", Chain, "mca roofline samples sizes"},
		{"sum of doubles at -O0", Chain, "mca roofline samples sizes"},
		{"sum of ints at -O0", Ports, "mca roofline samples sizes"}, // this core forwards integer stores at no cost
		{"recursive filter", Chain, "mca roofline samples sizes"},
		{"matrix-vector product", Chain, "mca sizes"},
		{"column walk", Misses, "mca roofline samples sizes"},
		{"stream", Bandwidth, "mca samples sizes"},
		{"tuned matrix product", NearPeak, "mca sizes"},
		{"divisions", Divider, "mca roofline samples"},
		{"integer divisions", Divider, "mca roofline samples sizes"},
		{"random branches", Branches, "mca roofline samples sizes"},
		{"exp and sin", Calls, "mca roofline sizes"},
	} {
		for loss := range strings.FieldsSeq("nothing " + test.without) {
			e := recorded(t, test.name)
			losses[loss](e)
			if got := Judge(e); got.Cause != test.want || len(got.Reasons) == 0 {
				t.Errorf("%s, without %s: got %+v, want %s", test.name, loss, got, test.want)
			}
		}
	}
}

func TestNoEvidenceNoVerdict(t *testing.T) {
	if got := Judge(&Evidence{Seconds: 1, Iterations: 1}); got.Cause != Unknown {
		t.Errorf("got %+v", got)
	}
}

func TestCountersDecide(t *testing.T) {
	for want, kinds := range map[Cause][]topdown.Kind{
		Branches: {topdown.BadSpeculation},
		FrontEnd: {topdown.FrontEnd},
		Misses:   {topdown.BackEnd, topdown.Scheduler, topdown.Memory},
		Divider:  {topdown.BackEnd, topdown.Scheduler, topdown.Divider},
		Chain:    {topdown.BackEnd, topdown.Scheduler},
		Ports:    {topdown.Retiring},
	} {
		e := recorded(t, "sum of ints at -O0")
		level := &e.TopDown
		for _, kind := range kinds {
			*level = topdown.Level{{Name: string(kind), Kind: kind, Value: new(0.7), Followed: true}}
			level = &(*level)[0].Inside
		}
		if got := Judge(e); got.Cause != want || got.Counted != kinds[0] {
			t.Errorf("%v: got %+v, want %s", kinds, got, want)
		}
	}
}
