//go:build !unix

package launcher

import "syscall"

// handOver runs the compiler as a child, since this system cannot replace a process.
func handOver(words []string) (int, error) { return newSupervisor().run(attached(words)) }

func raise(syscall.Signal) {}
