// Package launcher stands in for the C compiler in a build.
//
// The user's command always runs first, exactly as given, while its sources are optimised.
// So diagnostics, dependency files and the exit status are the compiler's own. If it succeeds
// and a source has changed, the command runs once more, silently, on rewritten copies, and
// overwrites its output. Should that fail, the originals are built again.
package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	frontend "polyloop/internal/frontend/c"
)

// Options are polyloop's own settings for a build.
type Options struct {
	Off                        bool
	Log                        string // the file to append to, "-" for standard error, or empty
	Verbose                    bool   // the log says what was left alone too, and why
	Serial, Force, Reassociate bool
}

// Run carries out a compiler's command line on the standard streams of this process, and returns
// its exit status. Where it can, it replaces the process with the compiler and does not return.
func Run(words []string, opts Options) (int, error) {
	if _, err := exec.LookPath(words[0]); err != nil {
		return 0, fmt.Errorf("cannot run the compiler %s: %w; install it, or give its path", words[0], errors.Unwrap(err))
	}
	if opts.Off {
		return handOver(words)
	}
	c, log := parseCommand(words), &log{Options: opts}
	sources := c.sourcesWithLoops(log)
	if len(sources) == 0 {
		log.flush()
		return handOver(words)
	}

	children := newSupervisor()
	rewrites := make(chan []*rewrite, 1)
	go func() { rewrites <- c.optimise(sources, log) }()
	status, err := children.run(attached(words))
	if err != nil || status != 0 {
		return children.finish(status), err
	}
	select {
	case changed := <-rewrites:
		status, err = c.rebuild(changed, children, log)
		log.flush()
	case <-children.interrupted:
	}
	return children.finish(status), err
}

// rebuild runs the command on the rewritten sources, without those that do not compile.
func (c *command) rebuild(changed []*rewrite, children *supervisor, log *log) (int, error) {
	if len(changed) == 0 {
		return 0, nil
	}
	dir, err := os.MkdirTemp("", "polyloop-")
	if err != nil {
		for _, r := range changed {
			log.unchanged(r.name, err)
		}
		return 0, nil
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover harms no build
	changed = slices.DeleteFunc(changed, func(r *rewrite) bool {
		err := r.stage(dir)
		log.unchanged(r.name, err)
		return err != nil
	})
	for len(changed) > 0 && children.signal() == nil {
		var messages bytes.Buffer
		if status, err := children.run(silent(c.withCopies(changed, dir), &messages)); err == nil && status == 0 {
			for _, r := range changed {
				log.nests(r.result)
			}
			return 0, nil
		}
		changed = withoutCulprits(changed, messages.Bytes(), log)
	}
	if children.signal() != nil {
		return 0, nil
	}
	var messages bytes.Buffer
	status, err := children.run(silent(c.words, &messages))
	if status != 0 {
		fmt.Fprint(os.Stderr, &messages)
	}
	return status, err
}

// withoutCulprits drops the sources that a failed compiler's messages name, or else all.
func withoutCulprits(changed []*rewrite, messages []byte, log *log) []*rewrite {
	isNamed := func(r *rewrite) bool { return bytes.Contains(messages, []byte(r.name+":")) }
	anyNamed := slices.ContainsFunc(changed, isNamed)
	return slices.DeleteFunc(changed, func(r *rewrite) bool {
		if anyNamed && !isNamed(r) {
			return false
		}
		log.unchanged(r.name, fmt.Errorf("its rewritten form does not build: %s", firstError(messages)))
		return true
	})
}

func firstError(messages []byte) []byte {
	lines := bytes.Split(messages, []byte("\n"))
	return lines[max(0, slices.IndexFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte("error")) }))]
}

// attached returns a command on the standard streams.
func attached(words []string) *exec.Cmd {
	child := exec.Command(words[0], words[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	return child
}

// silent returns a command that the user does not hear from.
func silent(words []string, messages io.Writer) *exec.Cmd {
	child := exec.Command(words[0], words[1:]...)
	child.Env, child.Stderr = frontend.SilentEnvironment(), messages
	return child
}
