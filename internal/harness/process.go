package harness

import (
	"context"
	"errors"
	"os/exec"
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

// runTool runs a compiler, whose complaints are the error.
func runTool(cmd *exec.Cmd) error {
	complaints, err := cmd.CombinedOutput()
	if err != nil && len(complaints) > 0 {
		return errors.New(string(complaints))
	}
	return err
}

// An ending keeps the last of what is written to it, since code under test may print without end.
type ending struct{ text []byte }

func (e *ending) Write(text []byte) (int, error) {
	const kept = 1 << 14
	e.text = append(e.text, text...)
	e.text = e.text[max(0, len(e.text)-kept):]
	return len(text), nil
}
