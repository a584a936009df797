package mca

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"polyloop/internal/measure/asm"
	"polyloop/internal/testenv"
)

func TestPredict(t *testing.T) {
	if _, err := find(); err != nil {
		testenv.Missing(t, "llvm-mca")
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("the loops are x86 code")
	}
	predict := func(first string) (*Prediction, error) {
		return Predict(t.Context(), asm.Parse("0 <f>:\n 0:\t" + first + "\n 4:\tadd $0x8,%rax\n 8:\tjne 0 <f>\n")[0].Code, "skylake")
	}
	// On Skylake an addition takes 4 cycles, and the divider takes a new operand every 3 or 4.
	if p, err := predict("vaddsd (%rax),%xmm0,%xmm0"); err != nil || math.Round(p.Cycles) != 4 || p.Throughput() > 1.5 {
		t.Errorf("a sum: %+v, %v", p, err)
	}
	if p, err := predict("vdivsd (%rax),%xmm1,%xmm0"); err != nil || p.Ports[0].Name != "SKLFPDivider" || p.Ports[0].Dividing < 3 {
		t.Errorf("a division: %+v, %v", p, err)
	}
	if _, err := predict("frobnicate %rax"); err == nil || !strings.Contains(err.Error(), "frobnicate") {
		t.Errorf("an unknown instruction: %v", err)
	}
}

func TestSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Predict(t.Context(), nil, "native"); err == nil || !strings.Contains(err.Error(), "install LLVM") {
		t.Error(err)
	}
}
