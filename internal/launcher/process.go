package launcher

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// signalStatus is what a shell adds to the number of the signal that ended a program.
const signalStatus = 128

// A supervisor runs compilers one after another. It passes on a signal to end, and holds
// back its effect on this process until the temporary files are gone.
type supervisor struct {
	interrupted chan struct{} // closed once caught is set
	caught      os.Signal
	killer      os.Signal // what ended the last compiler, if it did not exit
}

func endingSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} }

func newSupervisor() *supervisor {
	s := &supervisor{interrupted: make(chan struct{})}
	signals := make(chan os.Signal, 1)
	for _, ending := range endingSignals() {
		if !signal.Ignored(ending) { // as under nohup, which the compiler should inherit
			signal.Notify(signals, ending)
		}
	}
	go func() {
		s.caught = <-signals
		close(s.interrupted)
	}()
	return s
}

// signal returns the signal that this process was sent, or nil.
func (s *supervisor) signal() os.Signal {
	select {
	case <-s.interrupted:
		return s.caught
	default:
		return nil
	}
}

// run returns the exit status of a child. It is an error if that cannot be started.
func (s *supervisor) run(child *exec.Cmd) (int, error) {
	if err := child.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- child.Wait() }()
	var err error
	select {
	case err = <-done:
	case <-s.interrupted:
		_ = child.Process.Signal(s.caught) // it may have ended already
		err = <-done
	}
	s.killer = nil
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		s.killer = status.Signal()
		return signalStatus + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// finish ends this process by the signal that it or its compiler got, so that make and
// the shell stop as they would without polyloop. If there was none it returns status.
func (s *supervisor) finish(status int) int {
	for _, ending := range append(endingSignals(), os.Kill) {
		if ending == s.signal() || ending == s.killer {
			raise(ending.(syscall.Signal))
			return signalStatus + int(ending.(syscall.Signal))
		}
	}
	return status
}
