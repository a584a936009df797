//go:build unix

package presburger

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The sample is every 64th operation of optimising the project's kernels. To record another:
//
//	go build -tags presburger_record -o recorder ./cmd/polyloop
//	for f in bench/kernels/*.c; do ./recorder opt $f --target x86-64-v4 2>&1 >/dev/null; done | awk -F'\t' 'NF > 3 && NR % 64 == 0'
var recordedFile = flag.String("recorded", "testdata/recorded.tsv", "the operations that BenchmarkRecorded replays")

// A recorded operation runs here, or as a line of input to testdata/replay.c.
type recorded struct {
	run    func() (yes bool)
	forISL string
}

// readRecorded returns the operations by their name, and under "all" in their order.
func readRecorded(t testing.TB) map[string][]recorded {
	operations := map[string][]recorded{}
	for line := range strings.Lines(string(must(os.ReadFile(*recordedFile)))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		names := make([]string, must(strconv.Atoi(fields[1])))
		for i := range names {
			names[i] = fmt.Sprint("x", i)
		}
		op := recorded{forISL: fields[0] + "\t" + fields[2]}
		var operands [2]Set
		for i, condition := range fields[3:] {
			operands[i] = where(condition)
			op.forISL += fmt.Sprintf("\t{ [%s] : %s }", strings.Join(names, ", "), condition)
		}
		if op.run = replay(fields[0], operands[0], operands[1], names[len(names)-must(strconv.Atoi(fields[2])):]); op.run == nil {
			t.Fatalf("unknown operation in %q", line)
		}
		operations[fields[0]], operations["all"] = append(operations[fields[0]], op), append(operations["all"], op)
	}
	return operations
}

func replay(operation string, a, b Set, last []string) func() bool {
	return map[string]func() bool{
		"empty":     a.IsEmpty,
		"subset":    func() bool { return a.IsSubset(b) },
		"min":       func() bool { _, found := a.Min(Var(last[0])); return found },
		"subtract":  func() bool { a.Subtract(b); return false },
		"gist":      func() bool { a.Gist(b); return false },
		"simplify":  func() bool { a.Simplify(); return false },
		"coalesce":  func() bool { a.Coalesce(); return false },
		"hull":      func() bool { a.Hull(); return false },
		"shadow":    func() bool { a.Shadow(last...); return false },
		"eliminate": func() bool { a.Eliminate(last...); return false },
		"lexmax":    func() bool { a.LexMaxOver(last...); return false },
	}[operation]
}

// replayHere returns the processor time in nanoseconds, the collector's included, and the number of yeses.
func replayHere(operations []recorded) (nanoseconds int64, yeses int) {
	now := func() int64 {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := now()
	for _, op := range operations {
		if op.run() {
			yeses++
		}
	}
	return now() - start, yeses
}

func replayInISL(t testing.TB, program string, operations []recorded) (nanoseconds int64, yeses int) {
	command := exec.Command(program)
	command.Stdin = strings.NewReader(strings.Join(mapSlice(operations, func(op recorded) string { return op.forISL }), "\n"))
	output, err := command.CombinedOutput()
	if _, unread := fmt.Sscan(string(output), &nanoseconds, &yeses); err != nil || unread != nil {
		t.Fatalf("%v\n%.999s", err, output)
	}
	return nanoseconds, yeses
}

func TestRecordedAgainstISL(t *testing.T) {
	program, operations := buildWithISL(t, "replay"), readRecorded(t)
	for _, name := range []string{"empty", "subset", "min"} {
		_, got := replayHere(operations[name])
		if _, want := replayInISL(t, program, operations[name]); got != want || got == 0 {
			t.Errorf("%s: %d of %d answers are yes, but isl has %d", name, got, len(operations[name]), want)
		}
	}
}

// BenchmarkRecorded compares processor times with isl's on operations from real runs of the optimiser.
func BenchmarkRecorded(b *testing.B) {
	program, operations := buildWithISL(b, "replay"), readRecorded(b)
	for _, name := range slices.Sorted(maps.Keys(operations)) {
		b.Run(name, func(b *testing.B) {
			var total int64
			for b.Loop() {
				nanoseconds, _ := replayHere(operations[name])
				total += nanoseconds
			}
			inISL, _ := replayInISL(b, program, operations[name])
			ours, theirs := float64(total)/float64(b.N), float64(inISL)
			b.ReportMetric(float64(len(operations[name])), "calls/op")
			b.ReportMetric(ours, "cpu-ns/op")
			b.ReportMetric(theirs, "isl-cpu-ns/op")
			b.ReportMetric(theirs/ours, "speedup")
		})
	}
}
