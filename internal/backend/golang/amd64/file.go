package amd64

import (
	"strconv"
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
	SUBQ    g_low(R14), BX
	MOVQ    g_high(R14), CX
	SUBQ    g_low(R14), CX
	XORL    DX, DX
	CMPQ    BX, CX
	CMOVQCS DX, AX
	MOVQ    AX, ret+8(FP)
	RET

// func @DetectLevel() int64
TEXT ·@DetectLevel(SB), NOSPLIT, $0-8
	MOVQ $0, ret+0(FP)

	// The loops read the goroutine's stack bounds and guard. If a version of Go has moved them, none may run.
	// The bounds must enclose SP, be a power of two apart, and keep cache lines in place when the stack moves.
	MOVQ  (TLS), R14
	MOVQ  g_low(R14), AX
	MOVQ  g_high(R14), BX
	CMPQ  SP, AX
	JLS   done
	CMPQ  SP, BX
	JHI   done
	TESTQ $63, BX
	JNE   done
	SUBQ  AX, BX
	LEAQ  -1(BX), CX
	TESTQ BX, CX
	JNE   done

	// The guard lies between them, or is just below 0 to ask for a stop.
	MOVQ g_guard(R14), CX
	CMPQ CX, $-4096
	JCC  known
	SUBQ AX, CX
	JLS  done
	CMPQ CX, BX
	JCC  done

known:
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
// 3 on one that runs AVX2, and otherwise, or under a runtime that it does not know, 0. Outside returns a pointer, or nil if that points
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
	return text + yieldDefinition + strings.NewReplacer("@", prefix,
		"g_low", strconv.Itoa(stackLow), "g_high", strconv.Itoa(stackHigh), "g_guard", strconv.Itoa(stackGuard)).Replace(probeDefinitions)
}
