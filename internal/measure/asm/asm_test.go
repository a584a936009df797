package asm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// code reads instructions that are separated by semicolons. Their addresses are their indices.
func code(text string) []Instruction {
	listing := "0 <f>:\n"
	for i, line := range strings.Split(text, ";") {
		listing += fmt.Sprintf("  %x:\t%s\n", i, strings.TrimSpace(line))
	}
	return Parse(listing)[0].Code
}

func TestParse(t *testing.T) {
	got := Parse(`0000000000001050 <main>:
main():
/a b/é.c:18 (discriminator 3)
    105b:	lea    0x2fde(%rip),%rbx        # 4040 <array.0>
    1062:	data16 cs nopw 0x0(%rax,%rax,1)
    1068:	vaddpd 0x8(%rbx,%rax,8){1to8},%zmm1,%zmm0{%k1}
/a b/é.c:17
    108c:	jne    1068 <main+0x18>
    1090:	call   1030 <sqrt@plt>
    1094:	ldr	d1, [x1, x2, lsl #3]
    1098:	b.ne	1094 <main+0x44>  // b.any
`)
	var lines []string
	for _, in := range got[0].Code {
		lines = append(lines, fmt.Sprintf("%v %v %d %x", in.Pos, in, len(in.Operands), in.Target))
	}
	want := []string{
		"/a b/é.c:18 lea 0x2fde(%rip),%rbx 2 4040",
		"/a b/é.c:18 nopw 0x0(%rax,%rax,1) 1 0",
		"/a b/é.c:18 vaddpd 0x8(%rbx,%rax,8){1to8},%zmm1,%zmm0{%k1} 3 0",
		"/a b/é.c:17 jne 1068 1 1068",
		"/a b/é.c:17 call sqrt@plt 1 1030",
		"/a b/é.c:17 ldr d1,[x1, x2, lsl #3] 2 0",
		"/a b/é.c:17 b.ne 1094 1 1094",
	}
	if !slices.Equal(lines, want) {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestLoopAround(t *testing.T) {
	// The outer loop is 2 to 9. The inner one is entered at its test, and has a block out of line.
	flow := FlowOf(code(`push %rbp; nop; jmp 6 <f>; jg b <f>; inc %rax; inc %rcx; cmp %rcx,%rdx; jne 3 <f>; dec %rsi; jne 2 <f>; ret; dec %rax; jmp 5 <f>`))
	inner, outer := "[3 4 5 6 7 11 12] 2", "[2 3 4 5 6 7 8 9 11 12] 1"
	for seed, want := range map[int]string{0: "[] 0", 2: outer, 4: inner, 6: inner, 8: outer, 10: "[] 0", 11: inner} {
		if got := fmt.Sprint(flow.LoopAround(seed)); got != want {
			t.Errorf("around %d: got %s, want %s", seed, got, want)
		}
	}
	loop, _ := flow.LoopAround(4)
	if !flow.Forks(loop, 3) || flow.Forks(loop, 7) {
		t.Error("the loop forks at 3, and only ends at 7")
	}
	for hot, want := range map[int]string{4: "[6 7 3 4 5]", 11: "[6 7 3 11 12 5]"} {
		if got := fmt.Sprint(flow.Trip(loop, func(i int) float64 { return map[int]float64{hot: 1}[i] })); got != want {
			t.Errorf("the trip through %d: got %s, want %s", hot, got, want)
		}
	}
}

func TestLongestChain(t *testing.T) {
	for _, test := range []struct{ name, loop, want string }{
		{"a sum", `addsd (%rax),%xmm0; add $0x8,%rax; cmp %rax,%rdx; jne 0 <f>`, "{4 [0] false}"},
		{"a dot product", `vmovsd (%rax),%xmm1; vmulsd (%rcx),%xmm1,%xmm1; add $0x8,%rax; vaddsd %xmm1,%xmm0,%xmm0`, "{4 [3] false}"},
		{"two accumulators", `vfmadd231pd (%rax),%ymm2,%ymm0; vaddpd %ymm0,%ymm0,%ymm3; vaddpd %ymm2,%ymm1,%ymm1; vaddpd %ymm2,%ymm1,%ymm1`, "{8 [2 3] false}"},
		{"independent divisions", `movsd (%rdi,%rax,8),%xmm0; divsd %xmm1,%xmm0; movsd %xmm0,(%rdi,%rax,8); inc %rax`, "{1 [3] false}"},
		{"a register that is cleared", `pxor %xmm0,%xmm0; addsd (%rax),%xmm0; add $0x8,%rax`, "{1 [2] false}"},
		{"a sum at -O0", `movsd (%rax),%xmm0; movsd -0x8(%rbp),%xmm1; addsd %xmm1,%xmm0; movsd %xmm0,-0x8(%rbp); addl $0x1,-0xc(%rbp)`, "{10 [1 2 3] true}"},
		{"a recurrence over two cells", `movsd -0x10(%rax),%xmm0; mulsd %xmm1,%xmm0; movsd %xmm0,(%rax); add $0x8,%rax`, "{5 [0 1 2] true}"},
		{"a global", `mov 0x10(%rip),%eax  # 40 <g>; imul %edx,%eax; mov %eax,0x8(%rip)  # 40 <g>`, "{8 [0 1 2] true}"},
		{"a running maximum", `cmp (%rdi),%eax; cmovl (%rdi),%eax; add $0x4,%rdi`, "{2 [0 1] false}"},
		{"remainders", `mov %edx,%eax; cltd; idiv %ecx`, "{14 [0 1 2] false}"},
	} {
		if got := fmt.Sprint(LongestChain(code(test.loop), UsualLatencies())); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestMix(t *testing.T) {
	got := MixOf(code(`vfmadd231ps (%rax),%zmm1,%zmm0; vdivss -0x4(%rbp),%xmm1,%xmm2; ja 4 <f>; call 99 <g>; jne 0 <f>`))
	if want := (Mix{Instructions: 5, Flops: 33, Single: true, Fused: true, VectorBytes: 64, Divisions: 1, Calls: 1, Stack: 1}); got != want {
		t.Errorf("got %+v", got)
	}
}
