package golang

import (
	"errors"

	"polyloop/internal/loops"
)

const assemblyStubs = ""

func assemblyRun(body []loops.Stmt) int {
	if hasVectors(body[0]) {
		return len(body)
	}
	return 0
}

func (f *function) callAssembly([]loops.Stmt) {
	f.kernel.failure = errors.New("vectors cannot be spelled in Go yet")
}

func (l *Library) assemblyText() string { return l.code.assembly }
