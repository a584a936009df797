package c

import (
	"cmp"
	"strings"

	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// A function is a C function that is being written: a kernel, or a task of one.
type function struct {
	*library
	writer
	name   string
	scope  *scope
	arrays map[*loops.Var]bool // the variables that the kernel subscripts
	forks  bool                // it has threaded loops
	loops  int                 // around the present statement
	tasks  []string            // the definitions of the tasks that it calls
}

// kernel returns the definition of k's function and the call that stands in its region.
func (l *library) kernel(whole *loops.Kernel) (definition, call string) {
	k := uses.WithoutUnused(whole)
	l.usePins(k.Region.Pins)
	f := &function{
		library: l, name: l.names.global("polyloop_" + identifier(k.Region.Func)),
		scope: newScope(nil), arrays: map[*loops.Var]bool{}, forks: loops.HasThreads(k.Body...),
	}
	requirement := "POLYLOOP_SUPPORTED"
	loops.WalkExprs(uses.Statements(k), func(e *loops.Expr) {
		if e.Var != nil && len(e.Args) > 0 {
			f.arrays[e.Var] = true
		}
		if e.Lanes > 0 {
			requirement, _ = l.instructionSet()
		}
	})

	var params, args []string
	for _, in := range f.inputs(k) {
		indirect := !f.arrays[in.Var] && (in.Shared || in.Written && in.LiveOut)
		params = append(params, f.parameter(in, indirect))
		args = append(args, f.argument(in.Var, indirect))
	}
	// Inlined, the kernel would spread the user's own loops over more pages and change how they are compiled.
	f.line("static __attribute__((__noinline__)) int %s(%s) {", f.name, cmp.Or(strings.Join(params, ", "), "void"))
	f.indented(func() { f.kernelBody(k) })
	f.line("}")
	whole.Code = strings.Join(append(f.tasks, f.String()), "\n")

	var w writer
	w.comment("polyloop: the fast path of the loops at " + place(k.Region) + ".")
	if k.Plan != "" {
		w.comment("Plan: " + k.Plan)
	}
	w.line("#ifdef %s", requirement)
	w.WriteString(quietly(whole.Code))
	w.line("#else\n#define %s(...) 0\n#endif\n", f.name)
	return w.String(), callOf(f.name, args...).text
}

// inputs returns what k takes from its region: the scalars, then the arrays.
func (f *function) inputs(k *loops.Kernel) []*uses.Use {
	return f.scalarsFirst(uses.Inputs(k))
}

func (f *function) scalarsFirst(all []*uses.Use) []*uses.Use {
	var scalars, arrays []*uses.Use
	for _, u := range all {
		if f.arrays[u.Var] {
			arrays = append(arrays, u)
		} else {
			scalars = append(scalars, u)
		}
	}
	return append(scalars, arrays...)
}

// parameter declares a variable as a parameter of f.
//
// Pointers are restrict although the kernel has yet to check for overlap: restrict
// speaks only of objects that are modified, and a kernel whose checks fail modifies none.
// A scalar is read through its pointer at each use, as the pointer may be invalid where
// the user's code would not read it; restrict lets the compiler keep it in a register.
func (f *function) parameter(u *uses.Use, indirect bool) string {
	name := f.newName(u.Name)
	f.scope.bindings[u.Var] = binding{name: name, indirect: indirect}
	if !indirect && !f.arrays[u.Var] {
		return f.valueType(u.Var) + " " + name
	}
	if u.Rows != nil {
		return f.rowType(u.Type) + " const *__restrict " + name
	}
	pointer := f.storedType(u.Var) + " *__restrict " + name
	if !u.Written {
		return "const " + pointer
	}
	return pointer
}

// argument spells an input where the region stands. It must compile whatever types
// the user's names have in this build, even if a pin then keeps the call from running.
func (f *function) argument(v *loops.Var, indirect bool) string {
	source := code{v.Source, postfix}
	mayBeMacro := f.names.taken[v.Source]
	if mayBeMacro || identifier(v.Source) != v.Source {
		source.binds = conditional
	}
	switch {
	case indirect:
		return cast("void *", prefix("&", source)).text
	case f.arrays[v]:
		return cast("void *", source).text
	case mayBeMacro:
		return cast(typeName(v.Type), source).text
	}
	return v.Source
}

func (f *function) kernelBody(k *loops.Kernel) {
	if k.NeedsThreads {
		f.comment("Only threads make these loops faster.")
		f.giveUpIf(f.threadCount() + " == 1")
	}
	for _, check := range k.Entry {
		if check.Purpose != "" && (len(check.Setup) > 0 || check.Holds != nil || len(check.Apart) > 0) {
			f.comment(check.Purpose)
		}
		f.statements(check.Setup)
		if check.Holds != nil {
			f.giveUpIf(prefix("!", f.expr(check.Holds)).text)
		}
		if len(check.Apart) > 0 {
			f.testApart(check.Apart)
		}
	}
	block := f.allocate(k.Scratch)
	if len(k.Entry)+len(k.Scratch) > 0 {
		f.line("")
	}
	f.statements(k.Body)
	if block != "" {
		f.line("__builtin_free(%s);", block)
	}
	f.line("return 1;")
}

func (f *function) giveUpIf(condition string) {
	f.line("if (%s)", condition)
	f.line("  return 0;")
}

// newName claims a name in the present scope.
func (f *function) newName(wish string) string {
	name := f.names.local(wish, f.scope.has)
	f.scope.names[name] = true
	return name
}

// bind names a local variable in the present scope.
func (f *function) bind(v *loops.Var) string {
	name := f.newName(v.Name)
	f.scope.bindings[v] = binding{name: name}
	return name
}

// scoped runs write in a scope of its own.
func (f *function) scoped(write func()) {
	f.scope = newScope(f.scope)
	write()
	f.scope = f.scope.outer
}

func (l *library) valueType(v *loops.Var) string {
	if v.Lanes > 0 {
		return l.vectorType(shape{v.Type, v.Lanes})
	}
	return typeName(v.Type)
}

// storedType is the type through which a pointer reaches v.
func (l *library) storedType(v *loops.Var) string {
	if v.Lanes > 0 {
		return l.valueType(v)
	}
	return l.elementType(v.Type)
}

// elementType is the type of t in memory. A user's 64-bit integer may be a long or a
// long long, and C does not let one be accessed as the other.
func (l *library) elementType(t loops.Type) string {
	if t.Unsigned() != loops.Uint64 {
		return typeName(t)
	}
	return l.define(scalarSection, typeTag(t), "typedef "+typeName(t)+" @ __attribute__((__may_alias__));")
}
