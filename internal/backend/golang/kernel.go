package golang

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/backend/golang/amd64"
	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// A kernel is a variant that is being spelled: its function, and those that it calls.
type kernel struct {
	Function
	variant  Variant
	level    int
	arrays   map[*loops.Var]bool // the variables that it subscripts
	jagged   map[*loops.Var]bool // those whose rows may differ in length
	written  []Input             // but for tables of rows
	text     string
	routines []*amd64.Code
	callees  map[string]string // the names of the functions that assembly calls, by their definitions
	failure  error
}

// A function is a Go function that is being written. Its layout is left to gofmt.
type function struct {
	*Library
	strings.Builder
	kernel *kernel
	scope  *scope
	team   string // the name of the team, if the function has one
	// buffers declares the small arrays once for the whole function, as Go clears them.
	buffers string
}

func (l *Library) newFunction(k *kernel) *function {
	return &function{Library: l, kernel: k, scope: newScope(nil)}
}

func (f *function) line(format string, args ...any) { fmt.Fprintf(f, format+"\n", args...) }

// finish returns the definition of f under the given head.
func (f *function) finish(head string) string {
	return head + " {\n" + f.buffers + f.String() + "}\n\n"
}

func (l *Library) kernel(name string, v Variant) (*kernel, error) {
	k := &kernel{variant: v, level: level(v), arrays: map[*loops.Var]bool{}, jagged: map[*loops.Var]bool{}, callees: map[string]string{}}
	switch vectors := hasVectors(v.Kernel.Body...); {
	case vectors && k.level == 0:
		return nil, errors.New("vectors in Go need x86-64-v3 or x86-64-v4")
	case vectors && l.NoAssembly:
		return nil, errors.New("vectors need assembly, which this package cannot hold")
	}
	k.Name = l.global(name + map[int]string{0: "Scalar", 3: "AVX2", 4: "AVX512"}[k.level])
	loops.WalkExprs(uses.Statements(v.Kernel), func(e *loops.Expr) {
		if e.Var != nil && len(e.Args) > 0 {
			k.arrays[e.Var], k.jagged[e.Var] = true, k.jagged[e.Var] || e.Op == loops.RowLength
		}
	})
	inputs := uses.Inputs(v.Kernel)
	for _, u := range inputs {
		in := Input{Var: u.Var, ByAddress: k.arrays[u.Var] || u.Shared || u.Written && u.LiveOut}
		if k.Inputs = append(k.Inputs, in); u.Written && u.Rows == nil {
			k.written = append(k.written, in)
		}
	}

	f := l.newFunction(k)
	head := fmt.Sprintf("func %s(%s) bool", k.Name, f.parameters(k.Inputs))
	if v.Kernel.Plan != "" {
		head = fmt.Sprintf("// %s follows this plan:\n//\n//\t%s\n%s", k.Name, strings.ReplaceAll(commentText(v.Kernel.Plan), "; ", ";\n//\t"), head)
	}
	f.copyIn(inputs)
	f.kernelBody(v.Kernel)
	f.copyOut(inputs)
	f.useUnread()
	f.line("return true")
	k.text = f.finish(head) + k.text
	return k, k.failure
}

// parameters binds the inputs of f and spells their declarations.
func (f *function) parameters(inputs []Input) string {
	var params []string
	for _, in := range inputs {
		typeName := in.Type.String()
		if in.ByAddress {
			typeName = "unsafe.Pointer"
		} else if in.Size {
			typeName = "int"
		}
		params = append(params, f.bind(in.Var).name+" "+typeName)
	}
	return strings.Join(params, ", ")
}

// copyIn copies the scalars that come by address, so that the compiler keeps them in
// registers and no goroutine makes the user's variable escape.
func (f *function) copyIn(inputs []*uses.Use) {
	valued := map[*loops.Var]int{} // how often a variable is mentioned for more than its address
	loops.WalkExprs(uses.Statements(f.kernel.variant.Kernel), func(e *loops.Expr) {
		if valued[e.Var]++; e.Op == loops.Address {
			valued[e.Args[0].Var]--
		}
	})
	for i, u := range inputs {
		if !f.kernel.Inputs[i].ByAddress || f.kernel.arrays[u.Var] {
			continue
		}
		b := f.scope.lookup(u.Var)
		if b.address = b.name; valued[u.Var] > 0 {
			b.name = f.newName(b.name + "_r")
			f.line("%s := *(*%s)(%s)", b.name, u.Type, b.address)
		}
	}
}

// copyOut stores the copies that have changed: the source may not have written the others.
func (f *function) copyOut(inputs []*uses.Use) {
	for _, u := range inputs {
		if b := f.scope.lookup(u.Var); u.Written && b.address != "" {
			original := fmt.Sprintf("*(*%s)(%s)", u.Type, b.address)
			f.line("if %s != %s {\n%s = %s\n}", bitsOf(u.Type, b.name), bitsOf(u.Type, original), original, b.name)
		}
	}
}

func bitsOf(t loops.Type, value string) string {
	if t.IsFloat() {
		return fmt.Sprintf("math.Float%dbits(%s)", 8*t.Size(), value)
	}
	return value
}

func (f *function) kernelBody(k *loops.Kernel) {
	for _, check := range k.Entry {
		if check.Purpose != "" && (len(check.Setup)+len(check.Apart) > 0 || check.Holds != nil) {
			f.line("// %s", commentText(check.Purpose))
		}
		f.statements(check.Setup)
		if check.Holds != nil {
			f.giveUpIf(prefix("!", f.expr(check.Holds)).text)
		}
		if len(check.Apart) > 0 {
			f.giveUpIf("!" + f.apart(check.Apart))
		}
	}
	if k.NeedsThreads {
		f.line("// Only threads make these loops faster.")
		f.giveUpIf("runtime.GOMAXPROCS(0) == 1")
	}
	if loops.HasThreads(k.Body...) {
		k = withPooledArrays(k)
		f.team = f.newName("team")
		f.line("%s := %s()\ndefer %[1]s.Stop()", f.team, f.helper("NewTeam"))
	}
	f.allocate(k.Scratch)
	f.line("")
	f.statements(k.Body)
}

// withPooledArrays makes the small arrays that goroutines share part of the scratch memory.
// As variables they would be allocated on each call.
func withPooledArrays(k *loops.Kernel) *loops.Kernel {
	pooled := *k
	pooled.Body, pooled.Scratch = nil, slices.Clone(k.Scratch)
	for _, s := range k.Body {
		if d, ok := s.(*loops.Declare); ok && d.Length > 0 {
			pooled.Scratch = append(pooled.Scratch, loops.Buffer{Var: d.Var, Extents: []*loops.Expr{loops.Int(loops.Index, d.Length)}})
		} else {
			pooled.Body = append(pooled.Body, s)
		}
	}
	return &pooled
}

func (f *function) giveUpIf(condition string) { f.line("if %s {\nreturn false\n}", condition) }

func (f *function) apart(spans []loops.Span) string {
	list := ""
	for _, s := range spans {
		rows := ""
		if s.Rows != nil {
			rows = fmt.Sprintf("Rows: %s, First: %s, Last: %s, ", f.name(s.Rows), f.expr(s.First).text, f.expr(s.Last).text)
		}
		if f.kernel.jagged[s.Rows] {
			rows += fmt.Sprintf("Element: %d, ", s.Rows.Type.Size())
		}
		list += fmt.Sprintf("%s{%sBegin: %s, End: %s, Written: %t},\n", f.helper("Span"), rows, f.expr(s.Begin).text, f.expr(s.End).text, s.Written)
	}
	return f.helper("Apart") + "(\n" + list + ")"
}

// allocate carves the buffers out of one pooled block.
func (f *function) allocate(buffers []loops.Buffer) {
	if len(buffers) == 0 {
		return
	}
	f.line("// Scratch memory.")
	var sizes []string
	for _, buffer := range buffers {
		part := indexVar(buffer.Var.Name + "_size")
		size := f.bind(part).name
		factors := append(f.arguments(buffer.Extents), fmt.Sprint(buffer.Var.Type.Size()))
		f.line("%s := %s", size, callOf(f.helper("BufferSize"), factors...).text)
		if b := f.local(buffer.Var); buffer.PerThread && f.team != "" {
			b.part, size = part, size+"*"+f.team+".Size"
		}
		sizes = append(sizes, size)
	}
	block := f.newName("scratch")
	f.line("%s := %s(%s)", block, f.helper("Borrow"), strings.Join(sizes, " + "))
	f.giveUpIf(block + " == nil")
	f.line("defer %s.Put(%s)", f.helper("Pool"), block)
	for i, buffer := range buffers {
		f.line("%s := %s.Take(%s)", f.scope.lookup(buffer.Var).name, block, sizes[i])
	}
}
