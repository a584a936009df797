//go:build !linux

package perf

import "os/exec"

func cancelTogether(*exec.Cmd) {}
