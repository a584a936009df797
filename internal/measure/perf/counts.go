package perf

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Count is how often an event occurred, or why that is not known.
type Count struct {
	Event string
	Value float64 // meaningless if Missing
	Unit  string  // empty for a plain number
	// Running is the share of the time for which the event had a counter. Value is scaled up from it.
	Running float64
	Missing string // why there is no value; empty if there is one
}

// Multiplexed reports whether the value is an estimate, because the event shared a counter.
func (c Count) Multiplexed() bool { return c.Missing == "" && c.Running < 0.9995 }

// MarshalJSON gives a missing count the value null.
func (c Count) MarshalJSON() ([]byte, error) {
	value := &c.Value
	if c.Missing != "" {
		value = nil
	}
	return json.Marshal(struct {
		Event       string   `json:"event"`
		Value       *float64 `json:"value"`
		Unit        string   `json:"unit,omitempty"`
		Running     float64  `json:"running,omitempty"`
		Multiplexed bool     `json:"multiplexed,omitempty"`
		Missing     string   `json:"missing,omitempty"`
	}{c.Event, value, c.Unit, c.Running, c.Multiplexed(), c.Missing})
}

// Counts are the counts of one run.
type Counts []Count

// Find returns the count of an event, under any spelling of its name.
func (cs Counts) Find(event string) (Count, bool) {
	i := slices.IndexFunc(cs, func(c Count) bool { return sameEvent(c.Event, event) })
	if i < 0 {
		return Count{}, false
	}
	return cs[i], true
}

// Value returns the value of an event, if it was counted.
func (cs Counts) Value(event string) (float64, bool) {
	count, found := cs.Find(event)
	return count.Value, found && count.Missing == ""
}

const notSupported = "not supported by this CPU"

// ParseCounts reads the output of `perf stat -j`: one object a line, among other text.
func ParseCounts(text []byte) (Counts, error) {
	var counts Counts
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if !strings.Contains(line, `"counter-value"`) {
			continue
		}
		count, err := parseCount(line)
		if err != nil {
			return nil, fmt.Errorf("cannot read perf's line %q: %w", strings.TrimSpace(line), err)
		}
		// A hybrid CPU counts a generic event once for each kind of core, each scaled to the whole run.
		if !strings.HasPrefix(count.Event, "cpu_atom/") {
			count.Event = regexp.MustCompile(`^cpu_core/([^=/]+)/u?$`).ReplaceAllString(count.Event, "$1")
			counts = append(counts, count)
		}
	}
	if len(counts) == 0 {
		return nil, errors.New("found no counts in the format of `perf stat -j`")
	}
	return counts, nil
}

func parseCount(line string) (Count, error) {
	// The metric that perf appends is not always JSON: it may be nan, or lack its brace.
	if head, _, found := strings.Cut(line, `"metric-value"`); found {
		line = head
	}
	fields := struct {
		Value   string  `json:"counter-value"`
		Unit    string  `json:"unit"`
		Event   string  `json:"event"`
		Percent float64 `json:"pcnt-running"`
	}{Percent: 100}
	if err := json.Unmarshal([]byte(strings.TrimRight(line, ",} \t\r\n")+"}"), &fields); err != nil {
		return Count{}, err
	}
	count := Count{Event: fields.Event, Unit: fields.Unit}
	var err error
	switch {
	case fields.Value == "<not supported>":
		count.Missing = notSupported
	case fields.Value == "<not counted>":
		count.Missing = "not counted: no counter was free"
	case slices.Contains([]string{"context-switches:u", "cs:u", "cpu-migrations:u", "migrations:u"}, fields.Event):
		count.Missing = "no permission: it happens in the kernel" // and perf reports 0
	default:
		count.Running = fields.Percent / 100
		count.Value, err = strconv.ParseFloat(fields.Value, 64)
	}
	return count, err
}

// Name returns the name under which perf reports an event.
func Name(event string) string {
	if named := regexp.MustCompile(`[/,]name='?([^,/']+)`).FindStringSubmatch(event); named != nil {
		return named[1]
	}
	return event
}

// sameEvent ignores case, and the mark that perf adds for a user who may not see the kernel.
func sameEvent(a, b string) bool {
	bare := func(event string) string {
		return regexp.MustCompile(`(:u|/u?)$`).ReplaceAllString(Name(event), "")
	}
	return strings.EqualFold(bare(a), bare(b))
}
