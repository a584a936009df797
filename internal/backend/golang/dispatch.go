package golang

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/loops"
)

// cpuDeclarations stand beside the assembly. The level heeds the settings that Go's runtime does.
const cpuDeclarations = `// @Level is the x86-64 level of the CPU, as far as it matters here: 4, 3 or 0.
var @Level = func() int64 {
level := @DetectLevel()
for _, setting := range strings.Split(os.Getenv("GODEBUG"), ",") {
switch setting {
case "cpu.avx512f=off":
level = min(level, 3)
case "cpu.avx2=off", "cpu.all=off":
level = 0
}
}
return level
}()

func @DetectLevel() int64

// @Outside returns p, or nil if it points into this goroutine's stack. It does not make p escape.
//
//go:noescape
func @Outside(p unsafe.Pointer) unsafe.Pointer
`

// dispatch defines the kernels, best first, and the function that runs the best that the CPU can.
func (l *Library) dispatch(name string, region *loops.Region, kernels []*kernel) Function {
	run := Function{Name: name}
	for _, k := range kernels {
		for _, in := range k.Inputs {
			if !slices.ContainsFunc(run.Inputs, in.same) {
				run.Inputs = append(run.Inputs, in)
			}
		}
	}
	assembles := kernels[0].level > 0
	shares := assembles && slices.ContainsFunc(kernels, func(k *kernel) bool { return loops.HasThreads(k.variant.Kernel.Body...) })
	for _, in := range run.Inputs {
		if shares && in.Rank > 0 {
			size := *in.Var
			size.Name += "_size"
			run.Inputs = append(run.Inputs, Input{Var: &size, Size: true})
		}
	}
	comment := fmt.Sprintf("// %s is the fast path of the loops at %s.\n// If it returns false, it has written nothing.\n", name, commentText(place(region)))
	plain := comment + l.dispatcher(run, slices.DeleteFunc(slices.Clone(kernels), func(k *kernel) bool { return k.level > 0 }), false)
	if assembles {
		l.code.amd64 += comment + l.dispatcher(run, kernels, shares)
		l.code.other += plain
	} else {
		l.code.portable += plain
	}
	for _, k := range kernels {
		if k.level == 0 {
			l.code.portable += k.text
		} else {
			l.code.amd64 += k.text
			l.code.routines = append(l.code.routines, k.routines...)
		}
	}
	return run
}

// same reports whether two variants mean one thing by their inputs.
func (in Input) same(other Input) bool {
	return in.Source == other.Source && in.ByAddress == other.ByAddress && in.Size == other.Size && (in.ByAddress || in.Type == other.Type)
}

func (l *Library) dispatcher(run Function, kernels []*kernel, shares bool) string {
	f := l.newFunction(nil)
	head := fmt.Sprintf("func %s(%s) bool", run.Name, f.parameters(run.Inputs))
	argument := func(in Input) *binding { return f.scope.lookup(run.Inputs[slices.IndexFunc(run.Inputs, in.same)].Var) }
	for _, in := range run.Inputs {
		if in.ByAddress && in.Rows != nil && len(kernels) > 0 {
			f.line("%s(%s)", l.helper("KeepRowsOffStack"), argument(in).name)
		}
	}
	if shares {
		f.share(run.Inputs, kernels, argument)
	}
	for _, k := range kernels {
		var args []string
		for _, in := range k.Inputs {
			args = append(args, argument(in).name)
		}
		if k.level == 0 {
			f.line("return %s", callOf(k.Name, args...).text)
			return f.finish(head)
		}
		f.line("if %s >= %d {\nreturn %s\n}", l.helper("Level"), k.level, callOf(k.Name, args...).text)
	}
	f.line("return false")
	return f.finish(head)
}

// share rebinds the arrays to memory that goroutines may use. The compiler would move each array
// that may reach a goroutine to the heap, which costs an allocation even where the sizes are small.
// So it is not told, and the few arrays that are on the stack are copied.
func (f *function) share(inputs []Input, kernels []*kernel, argument func(Input) *binding) {
	var copied, spans, undo []string
	f.line("// Goroutines work on copies of the arrays that lie on the stack.")
	for _, in := range inputs {
		if !in.ByAddress {
			continue
		}
		written := slices.ContainsFunc(kernels, func(k *kernel) bool { return slices.ContainsFunc(k.written, in.same) })
		b, size := argument(in), fmt.Sprint(in.Type.Size())
		own := b.name
		if in.Rank > 0 {
			size, b.name = argument(Input{Var: in.Var, Size: true}).name, f.newName(own+"_shared")
			f.line("%s := %s(%s, %s(%[3]s), %[5]s)", b.name, f.helper("Shareable"), own, f.helper("Outside"), size)
			if copied = append(copied, b.name+" != "+own); written {
				undo = append(undo, "defer "+callOf(f.helper("CopyBack"), own, b.name, size).text)
			}
		}
		spans = append(spans, callOf(f.helper("Extent"), own, size, fmt.Sprint(written)).text+",\n")
	}
	if len(copied) > 0 {
		f.giveUpIf(fmt.Sprintf("(%s) && !%s(\n%s)", strings.Join(copied, " || "), f.helper("Apart"), strings.Join(spans, "")))
	}
	f.line("%s", strings.Join(undo, "\n"))
}
