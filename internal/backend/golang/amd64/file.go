package amd64

import (
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/printer"
)

const yieldDefinition = `
// yield is a point at which the runtime can stop the goroutine: its frame gives it a stack check.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
`

const probeDefinitions = `
// func @Outside(p unsafe.Pointer) unsafe.Pointer
TEXT ·@Outside(SB), NOSPLIT, $0-16
	MOVQ    p+0(FP), AX
	MOVQ    (TLS), R14
	MOVQ    AX, BX
	SUBQ    0(R14), BX // the stack's lower bound
	MOVQ    8(R14), CX // its upper bound
	SUBQ    0(R14), CX
	XORL    DX, DX
	CMPQ    BX, CX
	CMOVQCS DX, AX
	MOVQ    AX, ret+8(FP)
	RET

// func @DetectLevel() int64
TEXT ·@DetectLevel(SB), NOSPLIT, $0-8
	MOVQ $0, ret+0(FP)
	XORL AX, AX
	CPUID
	CMPL AX, $7
	JCS  done

	// FMA, OSXSAVE and AVX.
	MOVL $1, AX
	CPUID
	NOTL CX
	TESTL $0x18001000, CX
	JNE  done

	// SI lists the registers that the system does not save, and BX the features that are missing.
	XORL CX, CX
	XGETBV
	MOVL AX, SI
	NOTL SI
	MOVL $7, AX
	CPUID
	NOTL BX

	// BMI1, AVX2 and BMI2.
	TESTL $0x06, SI
	JNE  done
	TESTL $0x128, BX
	JNE  done
	MOVQ $3, ret+0(FP)

	// AVX-512 F, DQ, BW and VL.
	TESTL $0xe0, SI
	JNE  done
	TESTL $0xc0030000, BX
	JNE  done
	MOVQ $4, ret+0(FP)

done:
	RET
`

// File returns an assembly file without a header. Besides the routines, it defines two
// functions whose names begin with the prefix. DetectLevel returns 4 on a CPU that runs AVX512,
// 3 on one that runs AVX2, and otherwise 0. Outside returns a pointer, or nil if that points
// into the goroutine's stack.
func File(prefix string, routines ...*Code) string {
	file := &ir.File{Includes: []string{"funcdata.h", "textflag.h"}}
	for _, r := range routines {
		file.AddSection(r.function)
	}
	defined := map[string]bool{}
	for _, r := range routines {
		for _, in := range r.function.Instructions() {
			for _, op := range in.Operands {
				defined[op.Asm()] = false
			}
		}
	}
	for _, r := range routines {
		for _, constant := range r.constants {
			if done, used := defined[constant.Base().Asm()]; used && !done {
				defined[constant.Base().Asm()] = true
				file.AddSection(constant)
			}
		}
	}
	printed, _ := printer.NewGoAsm(printer.Config{}).Print(file) // only build constraints can fail
	_, text, _ := strings.Cut(string(printed), "\n\n")
	for _, avx512 := range []bool{true, false} {
		if strings.Contains(text, keeper("save", avx512)) {
			text += keepers(avx512)
		}
	}
	return text + yieldDefinition + strings.ReplaceAll(probeDefinitions, "@", prefix)
}
