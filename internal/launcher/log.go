package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"polyloop/internal/pipeline"
)

// A log gathers the lines of one command and appends them in one write, so that those of
// parallel jobs do not mix.
type log struct {
	Options
	lines, warnings bytes.Buffer
}

// nests notes what became of the nests of a file.
func (l *log) nests(result *pipeline.Result) { l.outcomes(slices.Concat(result.Regions, result.Nests)) }

func (l *log) outcomes(outcomes []pipeline.Outcome) {
	for _, o := range outcomes {
		if o.Refusal == nil {
			fmt.Fprintf(&l.lines, "%s: %s: optimised: %s\n", o.Pos, o.Func, o.Plan)
		} else if l.Verbose {
			fmt.Fprintf(&l.lines, "%s: %s: left alone: %s\n", o.Pos, o.Func, o.Refusal.Cause)
		}
		l.outcomes(o.Nests)
	}
}

// unchanged notes why a whole file is compiled as it is, unless reason is nil.
func (l *log) unchanged(name string, reason error) {
	if reason != nil && l.Verbose {
		cause, _, _ := strings.Cut(reason.Error(), "\n")
		fmt.Fprintf(&l.lines, "%s: unchanged: %s\n", name, cause)
	}
}

// warn is unchanged for a file with a plan, whose author should hear of it without a log.
func (l *log) warn(name string, reason error) {
	l.unchanged(name, reason)
	fmt.Fprintf(&l.warnings, "%v\npolyloop: %s is compiled as it is, without its plans\n", reason, name)
}

func (l *log) flush() {
	fmt.Fprint(os.Stderr, &l.warnings)
	switch {
	case l.lines.Len() == 0:
	case l.Log == "-" || l.Log == "" && l.Verbose:
		fmt.Fprint(os.Stderr, &l.lines)
	case l.Log != "":
		if err := appendTo(l.Log, l.lines.Bytes()); err != nil {
			fmt.Fprintln(os.Stderr, "polyloop: cannot write the log:", err)
		}
	}
}

func appendTo(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
