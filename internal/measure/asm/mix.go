package asm

import (
	"regexp"
	"slices"
	"strings"
)

// A Mix is what one iteration of a loop holds.
type Mix struct {
	Instructions int  `json:"instructions"`
	Flops        int  `json:"flops"`       // floating-point operations, over all lanes
	Single       bool `json:"single"`      // they are all in single precision
	Fused        bool `json:"fused"`       // some are fused multiply-adds
	VectorBytes  int  `json:"vectorBytes"` // of its widest vector arithmetic; 0 if it has none
	Divisions    int  `json:"divisions"`   // and square roots
	Calls        int  `json:"calls"`
	Stack        int  `json:"stack"` // instructions that touch the stack frame
}

// MixOf counts the instructions of a loop.
func MixOf(loop []Instruction) Mix {
	floating := regexp.MustCompile(`^v?(add|sub|mul|div|sqrt|(fn?m)(?:add|sub)\d+)([sp])([sd])$`)
	packed := regexp.MustCompile(`^v?(p(add|sub|mul|madd|min|max|and|or|cmp|dp|s[lr][la]|avg|abs|sad)|(add|sub|mul|div|sqrt|min|max|cmp\w*|fn?m\w+)p[sd]$)`)
	mix, doubles := Mix{Instructions: len(loop)}, false
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, in := range loop {
		count(&mix.Divisions, in.Divides())
		count(&mix.Calls, in.IsCall())
		count(&mix.Stack, slices.ContainsFunc(in.Operands, func(o string) bool { return strings.HasSuffix(o, "(%rbp)") || strings.HasSuffix(o, "(%rsp)") }))
		if packed.MatchString(in.Mnemonic) {
			mix.VectorBytes = max(mix.VectorBytes, in.registerBytes())
		}
		if parts := floating.FindStringSubmatch(in.Mnemonic); parts != nil {
			fused, size, flops := parts[2] != "", 4, 1
			if parts[4] == "d" {
				size, doubles = 8, true
			}
			if parts[3] == "p" {
				flops = in.registerBytes() / size
			}
			if mix.Flops += flops; fused {
				mix.Flops, mix.Fused = mix.Flops+flops, true
			}
		}
	}
	mix.Single = mix.Flops > 0 && !doubles
	return mix
}

func (in Instruction) registerBytes() int {
	switch text := in.String(); {
	case strings.Contains(text, "%zmm"):
		return 64
	case strings.Contains(text, "%ymm"):
		return 32
	}
	return 16
}
