package golang

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

func TestVariantsThatCannotBeSpelledAreDropped(t *testing.T) {
	copying := func(cpu string, lanes int) Variant {
		s := &suite{lanes: lanes}
		a := &loops.Var{Name: "a", Source: "a", Type: loops.Float64, Rank: 1}
		body := []loops.Stmt{&loops.Assign{Target: s.lanesOf(a, indexOf(0), indexOf(1)), Value: s.lanesOf(a, indexOf(64), indexOf(1))}}
		v := Variant{Target: target.Portable(), Kernel: &loops.Kernel{Region: &loops.Region{Func: "f"}, Body: body}}
		if cpu != "" {
			v.Target, _ = target.Lookup(cpu)
		}
		return v
	}
	for _, test := range []struct {
		vectors  Variant
		cgo      bool
		why      string
		suffixes string
	}{
		{copying("x86-64-v3", 4), false, "[]", ".go _trace.go _amd64.go _amd64.s _other.go"},
		{copying("x86-64-v3", 4), true, "[x86-64-v3: vectors need assembly, which this package cannot hold]", ".go _trace.go"},
		{copying("x86-64-v3", 8), false, "[x86-64-v3: 8 lanes of float64 do not fit a register]", ".go _trace.go"},
		{copying("arm64", 2), false, "[]", ".go _trace.go"},
	} {
		l := NewLibrary(Package{Prefix: "generated", NoAssembly: test.cgo})
		entry, err := l.Add(copying("", 0), test.vectors)
		var suffixes []string
		for _, part := range l.Parts("") {
			suffixes = append(suffixes, part.Suffix)
		}
		if why := fmt.Sprint(entry.Dropped); err != nil || why != test.why || strings.Join(suffixes, " ") != test.suffixes {
			t.Errorf("got %v, %s and %v; want %s and %s", err, why, suffixes, test.why, test.suffixes)
		}
	}
	if _, err := NewLibrary(Package{Prefix: "generated"}).Add(copying("arm64", 2)); err == nil {
		t.Error("vectors were spelled for arm64")
	}
}
