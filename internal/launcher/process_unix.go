//go:build unix

package launcher

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// handOver replaces this process with the compiler.
func handOver(words []string) (int, error) {
	path, err := exec.LookPath(words[0])
	if err != nil {
		return 0, err
	}
	return 0, syscall.Exec(path, words, os.Environ())
}

func raise(ending syscall.Signal) {
	signal.Reset(ending)
	if syscall.Kill(os.Getpid(), ending) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
}
