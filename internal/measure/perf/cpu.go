package perf

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/klauspost/cpuid/v2"
)

// A Core is a family of microarchitectures whose events have the same encodings.
type Core string

// The cores. Each stands for its successors too, up to the next in the list.
const (
	UnknownCore Core = ""
	SandyBridge Core = "Sandy Bridge"
	IvyBridge   Core = "Ivy Bridge"
	Haswell     Core = "Haswell"
	Skylake     Core = "Skylake"
	IceLake     Core = "Ice Lake"
	GoldenCove  Core = "Golden Cove"
	LionCove    Core = "Lion Cove"
	Zen1        Core = "Zen"
	Zen2        Core = "Zen 2"
	Zen3        Core = "Zen 3"
	Zen4        Core = "Zen 4"
	Zen5        Core = "Zen 5"
)

// A CPU is the processor whose events are counted.
type CPU struct {
	ID   string `json:"id"` // as perf writes it: vendor, family, and model and stepping in hexadecimal
	Core Core   `json:"core,omitempty"`
	PMU  string `json:"-"` // the kernel's name for the counters of its large cores
}

// ThisCPU identifies the machine's CPU. Like perf, it obeys PERF_CPUID and SYSFS_PATH.
func ThisCPU() CPU {
	this := &cpuid.CPU
	cpu := Identify(cmp.Or(os.Getenv("PERF_CPUID"), fmt.Sprintf("%s-%d-%X-%X", this.VendorString, this.Family, this.Model, this.Stepping)))
	if _, err := os.Stat(filepath.Join(cmp.Or(os.Getenv("SYSFS_PATH"), "/sys"), "bus/event_source/devices/cpu_core")); err == nil {
		cpu.PMU = "cpu_core"
	}
	return cpu
}

// Identify returns the CPU with an ID such as "GenuineIntel-6-2A-7".
func Identify(id string) CPU {
	for _, known := range []struct {
		models string
		core   Core
	}{
		{"GenuineIntel-6-(2A|2D)", SandyBridge},
		{"GenuineIntel-6-(3A|3E)", IvyBridge},
		{"GenuineIntel-6-(3C|3F|45|46|3D|47|4F|56)", Haswell},
		{"GenuineIntel-6-(4E|5E|55|8E|9E|A5|A6)", Skylake},
		{"GenuineIntel-6-(6A|6C|7D|7E|8C|8D|A7)", IceLake},
		{"GenuineIntel-6-(97|9A|B7|BA|BF|8F|CF|AA|AC|B5|AD|AE)", GoldenCove},
		{"GenuineIntel-6-(BD|C5|C6|CC|D5|E5)", LionCove},
		{"AuthenticAMD-23-[012]?.", Zen1},
		{"AuthenticAMD-23-..", Zen2},
		{"AuthenticAMD-25-[0245]?.", Zen3},
		{"AuthenticAMD-25-..", Zen4},
		{"AuthenticAMD-26-[012467]?.", Zen5},
	} {
		if regexp.MustCompile("(?i)^" + known.models + "(-|$)").MatchString(id) {
			return CPU{id, known.core, "cpu"}
		}
	}
	return CPU{id, UnknownCore, "cpu"}
}
