package perf

import (
	"os/exec"
	"syscall"
)

// cancelTogether makes cancelling perf end the measured program too, which would else run on.
func cancelTogether(cmd *exec.Cmd) {
	if cmd.Cancel == nil {
		return
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
