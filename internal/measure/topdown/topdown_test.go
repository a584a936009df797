package topdown

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"polyloop/internal/measure/perf"
	"polyloop/internal/testenv"
)

// counts reads "name=value name=value ...".
func counts(text string) perf.Counts {
	var all perf.Counts
	for field := range strings.FieldsSeq(text) {
		at := strings.LastIndex(field, "=")
		count := perf.Count{Event: field[:at], Running: 1}
		if _, err := fmt.Sscan(field[at+1:], &count.Value); err != nil {
			count.Missing = "not counted"
		}
		all = append(all, count)
	}
	return all
}

func TestNarrow(t *testing.T) {
	for _, test := range []struct {
		name         string
		core         perf.Core
		counts, want string
	}{
		{"the unrolling study's plain loop at -O0", perf.SandyBridge,
			`cycles=796895241 uops_issued.any=1004242933 cpu/event=0x0e,umask=0x01,cmask=1,inv=1/=493982905 r1a2=491331063 RESOURCE_STALLS.RS:u=490511517`,
			"back-end bound 62%, stalled cycles: no micro-op issued 62%, resource stalls: the back end had no room 99%, reservation station full 100%"},
		{"a lower bound that decides nothing", perf.SandyBridge, `cycles=100 RESOURCE_STALLS.ANY=30`, ""},
		{"mispredictions", perf.Haswell,
			`cycles=100 UOPS_ISSUED.ANY=240 UOPS_RETIRED.RETIRE_SLOTS=80 IDQ_UOPS_NOT_DELIVERED.CORE=60 INT_MISC.RECOVERY_CYCLES=10`,
			"bad speculation 50%"},
		{"a starved back end", perf.Skylake,
			`cycles=100 UOPS_ISSUED.ANY=100 UOPS_RETIRED.RETIRE_SLOTS=100 IDQ_UOPS_NOT_DELIVERED.CORE=280 INT_MISC.RECOVERY_CYCLES=0
			IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE=63`,
			"front-end bound 70%, fetch latency 90%"},
		{"misses", perf.GoldenCove,
			`TOPDOWN.SLOTS_P=600 UOPS_RETIRED.SLOTS=60 TOPDOWN.BACKEND_BOUND_SLOTS=480 IDQ_UOPS_NOT_DELIVERED.CORE=40 INT_MISC.UOP_DROPPING=0
			TOPDOWN.MEMORY_BOUND_SLOTS=360 CYCLE_ACTIVITY.STALLS_L1D_MISS=50 CYCLE_ACTIVITY.STALLS_L2_MISS=45 CYCLE_ACTIVITY.STALLS_L3_MISS=40`,
			"back-end bound 80%, memory bound 75%, waiting for main memory 80%"},
		{"divisions beside a busy sibling", perf.Zen5,
			`cycles=100 de_no_dispatch_per_slot.smt_contention=400 ex_ret_ops=80 de_src_op_disp.all=80 de_no_dispatch_per_slot.no_ops_from_frontend=20
			de_no_dispatch_per_slot.backend_stalls=300 ex_no_retire.not_complete=80 ex_no_retire.load_not_complete=8 ex_div_busy=95`,
			"back-end bound 75%, core bound 90%, divider busy 95%"},
		{"useful work", perf.Zen2, `cycles=100 ex_ret_cops=450 uops_dispatched=460 de_dis_uop_queue_empty_di0=2`, "retiring 75%"},
		{"a missing count is not zero", perf.Zen2, `cycles=100 ex_ret_cops=60 uops_dispatched=? de_dis_uop_queue_empty_di0=2`, ""},
		{"an unknown core", perf.UnknownCore, `cycles=100`, ""},
	} {
		var steps []string
		for _, share := range Narrow(test.core, counts(test.counts)).Path() {
			steps = append(steps, fmt.Sprintf("%s %.0f%%", share.Name, 100**share.Value))
		}
		if got := strings.Join(steps, ", "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

// sysfs describes a PMU to perf, which then encodes events as it would for a real one.
func sysfs(t *testing.T) string {
	t.Helper()
	tree := fstest.MapFS{"devices/system/cpu/online": {Data: []byte("0\n")}}
	for name, text := range map[string]string{
		"type": "4", "events/cpu-cycles": "event=0x3c", "format/event": "config:0-7,32-35", "format/umask": "config:8-15",
		"format/edge": "config:18", "format/any": "config:21", "format/inv": "config:23", "format/cmask": "config:24-31",
	} {
		tree[filepath.Join("bus/event_source/devices/cpu", name)] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

// TestEncodings has perf encode each event twice: as we spell it, and by name from its own tables.
func TestEncodings(t *testing.T) {
	tool, dir := testenv.Tool(t, "perf"), sysfs(t)
	config := func(cpu perf.CPU, event string) string {
		cmd := exec.Command(tool, "stat", "-vv", "-e", event, "true")
		cmd.Env = append(cmd.Environ(), "SYSFS_PATH="+dir, "PERF_CPUID="+cpu.ID)
		said, _ := cmd.CombinedOutput()
		if word := regexp.MustCompile(`(?m)^\s*config\s+(0x\w+)`).FindSubmatch(said); word != nil {
			return string(word[1])
		}
		return ""
	}
	if config(perf.Identify("GenuineIntel-6-2A-7"), "UOPS_ISSUED.ANY") != "0x10e" {
		t.Skip("this perf has no tables for x86, or does not take a stand-in for sysfs")
	}
	// perf 6.1 has no table for the newest cores.
	newer := []perf.Core{perf.LionCove, perf.Zen4, perf.Zen5}
	for _, id := range []string{
		"GenuineIntel-6-2A-7", "GenuineIntel-6-3A-9", "GenuineIntel-6-3C-3", "GenuineIntel-6-5E-3", "GenuineIntel-6-6A-6", "GenuineIntel-6-8F-8",
		"GenuineIntel-6-C6-2", "AuthenticAMD-23-1-2", "AuthenticAMD-23-31-0", "AuthenticAMD-25-1-1", "AuthenticAMD-25-11-1", "AuthenticAMD-26-2-1",
	} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			cpu := perf.Identify(id)
			for _, event := range Events(cpu) {
				encoding, raw := perf.ParseEncoding(event)
				if !raw {
					continue
				}
				ours := config(cpu, event)
				if parsed, _ := perf.ParseEncoding("r" + strings.TrimPrefix(ours, "0x")); parsed != encoding {
					t.Errorf("perf encodes %s as %q", event, ours)
				}
				if theirs := config(cpu, perf.Name(event)); theirs != ours && !slices.Contains(newer, cpu.Core) {
					t.Errorf("%s is %s, but %q in perf's table", event, ours, theirs)
				}
			}
		})
	}
}
