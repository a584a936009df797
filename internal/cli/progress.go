package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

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
	} else if time.Since(p.shown) > 10*time.Second && p.done < p.steps {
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

// countSeconds shows the progress of a job that lasts a known time, until stop is called.
func countSeconds(stderr io.Writer, title string, length time.Duration) (stop func()) {
	p, done := newProgress(stderr, title+", seconds", int(length.Seconds())+1), make(chan struct{})
	var counting sync.WaitGroup
	counting.Go(func() {
		defer p.end()
		for ticks := time.Tick(time.Second); ; p.step() {
			select {
			case <-ticks:
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		counting.Wait()
	}
}
