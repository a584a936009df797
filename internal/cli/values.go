package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"polyloop/internal/harness"
)

// sizesFlag collects the values of a repeated flag.
type sizesFlag struct{ harness.Sizes }

func (*sizesFlag) Type() string { return "sizes" }

func (f *sizesFlag) Set(text string) error {
	if f.Sizes == nil {
		f.Sizes = harness.Sizes{}
	}
	for pair := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(pair, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64) // so that 1e8 will do
		if name = strings.TrimSpace(name); name == "" || err != nil || value != float64(int64(value)) || max(value, -value) > 1<<53 {
			return errors.New("write NAME=INTEGER, as in n=1000")
		}
		f.Sizes[name] = int64(value)
	}
	return nil
}

// timeFlag is a positive duration. A bare number is in seconds.
type timeFlag time.Duration

func (*timeFlag) Type() string { return "time" }

func (f *timeFlag) String() string {
	if *f == 0 {
		return ""
	}
	return time.Duration(*f).String()
}

func (f *timeFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("write a time such as 20s or 5m")
	}
	*f = timeFlag(duration)
	return nil
}
