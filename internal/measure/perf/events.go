package perf

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// The names of the standard events.
const (
	Cycles       = "cycles"
	Instructions = "instructions"
	Issued       = "uops-issued"  // micro-ops sent to the back end; AMD says "dispatched"
	Stalls       = "stall-cycles" // cycles in which none was, for whatever reason
	BranchMisses = "branch-misses"
	CacheMisses  = "cache-misses"
	TaskClock    = "task-clock"
	PageFaults   = "page-faults"
)

// Standard returns the events that describe any loop, as perf's -e takes them.
func Standard(cpu CPU) []string {
	events := []string{Cycles, Instructions}
	if issued, known := cpu.Core.Issued(); known {
		events = append(events, cpu.Event(Issued, issued), cpu.Event(Stalls, issued.Never()))
	}
	return append(events, BranchMisses, CacheMisses, TaskClock, PageFaults)
}

// An Encoding selects a hardware event by number, which works even if perf is older than the CPU.
type Encoding struct {
	Event, Umask int
	Cmask        int  // if not 0, count the cycles with at least this many occurrences
	Invert       bool // ... or with fewer
}

// Never returns the event that counts the cycles in which e does not occur.
func (e Encoding) Never() Encoding { return Encoding{e.Event, e.Umask, 1, true} }

func (e Encoding) String() string {
	text := fmt.Sprintf("event=%#02x,umask=%#02x", e.Event, e.Umask)
	if e.Cmask != 0 {
		text += fmt.Sprintf(",cmask=%d", e.Cmask)
	}
	if e.Invert {
		text += ",inv=1"
	}
	return text
}

// ParseEncoding reads a raw event, as in "cpu/event=0x0e,umask=0x01,cmask=1,inv/" or "r180010e".
func ParseEncoding(event string) (e Encoding, raw bool) {
	if word := regexp.MustCompile(`^r([[:xdigit:]]{1,9})(:|$)`).FindStringSubmatch(event); word != nil {
		config, _ := strconv.ParseInt(word[1], 16, 64)
		return Encoding{int(config&0xff | config>>32<<8), int(config >> 8 & 0xff), int(config >> 24 & 0xff), config>>23&1 == 1}, true
	}
	term := func(name string) int {
		found := regexp.MustCompile(`[/,]` + name + `(?:=(\w+))?[/,]`).FindStringSubmatch(event)
		if found == nil {
			return 0
		}
		value, _ := strconv.ParseInt(cmp.Or(found[1], "1"), 0, 32)
		return int(value)
	}
	e = Encoding{term("event"), term("umask"), term("cmask"), term("inv") == 1}
	return e, e.Event != 0
}

// Event spells an encoding for perf's -e, to be reported under the given name.
func (c CPU) Event(name string, e Encoding) string {
	return fmt.Sprintf("%s/%v,name=%s/", c.PMU, e, name)
}

// Issued returns the event that counts the micro-ops which enter the back end.
func (c Core) Issued() (Encoding, bool) {
	switch c {
	case SandyBridge, IvyBridge, Haswell, Skylake, IceLake:
		return Encoding{Event: 0x0e, Umask: 0x01}, true
	case GoldenCove, LionCove:
		return Encoding{Event: 0xae, Umask: 0x01}, true
	case Zen1, Zen2: // Zen 3 has no single event for it
		return Encoding{Event: 0xaa, Umask: 0x03}, true
	case Zen4, Zen5:
		return Encoding{Event: 0xaa, Umask: 0x07}, true
	}
	return Encoding{}, false
}
