package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"polyloop/internal/harness"
)

// trialFlags are the flags of every command that runs the user's loops.
type trialFlags struct{ sizes sizesFlag }

func (t *trialFlags) addTo(command *cobra.Command) {
	command.Flags().VarP(&t.sizes, "param", "p", "give a size or another integer input a value, as in `n=1000`")
}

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

// toolchainOf splits flags as a shell would, but expands nothing.
func toolchainOf(cc, cflags string) (harness.Toolchain, error) {
	parser := shellwords.NewParser()
	flags, err := parser.Parse(cflags)
	if err != nil || parser.Position >= 0 {
		return harness.Toolchain{}, fmt.Errorf("--cflags: cannot split %q into words", cflags)
	}
	return harness.Toolchain{CC: cc, Flags: flags}, nil
}

// interruptible returns a context that ends on Ctrl-C, so that a command can clean up.
func interruptible(command *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
}

// withSession reads a file for the harness, and removes all that use has built from it.
func withSession(name string, options harness.Options, use func(*harness.Session) error) error {
	text, err := readInput(name)
	if err != nil {
		return err
	}
	session, err := harness.Open(name, text, options)
	if err != nil {
		return err
	}
	return errors.Join(use(session), session.Close())
}

// A progress shows how far a long job is: as a bar on a terminal, and elsewhere as a line now and then.
type progress struct {
	bar         *progressbar.ProgressBar // nil unless on a terminal
	stderr      io.Writer
	title       string
	done, steps int
	shown       time.Time
}

func newProgress(stderr io.Writer, title string, steps int) *progress {
	p := &progress{stderr: stderr, title: title, steps: steps, shown: time.Now()}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(stderr), progressbar.OptionSetDescription(title),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24))
	}
	return p
}

func (p *progress) step() {
	if p.done++; p.bar != nil {
		_ = p.bar.Add(1) // it fails only if the terminal does
	} else if time.Since(p.shown) > 10*time.Second {
		fmt.Fprintf(p.stderr, "%s: %d of %d\n", p.title, p.done, p.steps)
		p.shown = time.Now()
	}
}

// end clears the bar.
func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
