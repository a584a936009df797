//go:build !unix

package harness

import "os/exec"

func cancelAsGroup(*exec.Cmd) {}
