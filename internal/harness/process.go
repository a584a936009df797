package harness

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// command prepares a program that ends, with all its children, when ctx does. Their temporary
// files go into dir.
func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+dir)
	cmd.WaitDelay = time.Second
	cancelAsGroup(cmd)
	return cmd
}

// runTool returns the output of a compiler, or its complaints as the error.
func runTool(cmd *exec.Cmd) (string, error) {
	var output, complaints strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &complaints
	if err := cmd.Run(); err != nil {
		return "", errors.New(cmp.Or(complaints.String(), err.Error()))
	}
	return output.String(), nil
}

// An ending keeps the last of what is written to it, since code under test may print without end.
type ending struct{ text []byte }

func (e *ending) Write(text []byte) (int, error) {
	const kept = 1 << 14
	e.text = append(e.text, text...)
	e.text = e.text[max(0, len(e.text)-kept):]
	return len(text), nil
}
