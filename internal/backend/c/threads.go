package c

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// threading defines the number of threads that a kernel may use. It is 1 on a CPU whose
// floating-point mode the workers could not take over.
const threading = `#ifdef _OPENMP
extern int omp_get_level(void), omp_get_max_threads(void), omp_get_thread_num(void);
#endif
POLYLOOP_INLINE int @(void) {
#if defined _OPENMP && (defined __x86_64__ || defined __aarch64__)
  return omp_get_level() > 0 ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}`

func (l *library) threadCount() string {
	l.define(scalarSection, "inline", inlineMacro)
	return l.define(scalarSection, "threads", threading) + "()"
}

// floatMode returns the helpers that read and set a thread's rounding and flush-to-zero mode.
func (l *library) floatMode() (get, set string) {
	get = l.helper(scalarSection, "unsigned long", "float_mode", "void",
		"unsigned long $mode = 0;",
		"#if defined __x86_64__",
		`__asm__ __volatile__("stmxcsr %0" : "+m"($mode));`,
		"#elif defined __aarch64__",
		`__asm__ __volatile__("mrs %0, fpcr" : "=r"($mode));`,
		"#endif",
		"return $mode;")
	set = l.helper(scalarSection, "void", "set_float_mode", "unsigned long $mode",
		"#if defined __x86_64__",
		`__asm__ __volatile__("ldmxcsr %0" : : "m"($mode) : "memory");`,
		"#elif defined __aarch64__",
		`__asm__ __volatile__("msr fpcr, %0" : : "r"($mode) : "memory");`,
		"#else",
		"(void)$mode;",
		"#endif")
	return get, set
}

// A task is the body of a threaded loop as a function of its own. That keeps the arrays
// restrict, which they are not in the function that OpenMP makes, and lets a plain loop
// share the body: a parallel region costs hundreds of nanoseconds even for one thread.
type task struct {
	name   string
	nest   []*loops.For // the loops that are shared out together
	inputs []*uses.Use
	isPart bool // it has no loops, and is only a piece of a larger task
}

func (f *function) threadedLoop(s *loops.For) {
	t := f.outline(s)
	worthwhile := code{f.threadCount() + " > 1", relational}
	if s.Threads.Worthwhile != nil {
		worthwhile = infix(loops.And, f.expr(s.Threads.Worthwhile), worthwhile)
	}
	f.line("#ifdef _OPENMP")
	f.line("if (%s) {", worthwhile.text)
	f.scoped(func() { f.indented(func() { f.parallelRegion(t, s.Threads) }) })
	f.line("} else")
	f.line("#endif")
	f.line("{")
	f.indented(func() { f.taskLoops(t, t.nest, false) })
	f.line("}")
}

func (f *function) parallelRegion(t task, threads *loops.Threads) {
	get, set := f.floatMode()
	callers, own := f.newName("callers_mode"), f.newName("own_mode")
	clauses := "schedule(static)"
	if threads.Uneven {
		clauses = "schedule(dynamic)"
	}
	if len(t.nest) > 1 {
		clauses += fmt.Sprintf(" collapse(%d)", len(t.nest))
	}
	f.line("const unsigned long %s = %s();", callers, get)
	f.withoutMacros([]string{"omp", "parallel", "schedule", "dynamic", "collapse", "nowait"}, func() {
		f.line("#pragma omp parallel")
		f.line("{")
		f.indented(func() {
			f.line("const unsigned long %s = %s();", own, get)
			f.line("%s(%s);", set, callers)
			f.line("#pragma omp for %s nowait", clauses)
			f.taskLoops(t, t.nest, true)
			f.line("%s(%s);", set, own)
		})
		f.line("}")
	})
}

// withoutMacros hides the user's macros of the given names while write runs.
// Compilers expand macros in OpenMP pragmas.
func (f *function) withoutMacros(names []string, write func()) {
	names = slices.DeleteFunc(names, func(name string) bool { return !f.names.taken[name] })
	for _, name := range names {
		f.line("#pragma push_macro(%q)\n#undef %[1]s", name)
	}
	write()
	for _, name := range names {
		f.line("#pragma pop_macro(%q)", name)
	}
}

// outline defines the task of a threaded loop.
func (f *function) outline(s *loops.For) task {
	t := task{name: f.names.global(f.name + "_task"), nest: []*loops.For{s}}
	for len(t.nest) < s.Threads.Collapse {
		t.nest = append(t.nest, t.nest[len(t.nest)-1].Body[0].(*loops.For))
	}
	return f.defineTask(t, t.nest[len(t.nest)-1].Body)
}

func (f *function) defineTask(t task, body []loops.Stmt) task {
	t.inputs = f.scalarsFirst(uses.Free(body))

	callee := &function{library: f.library, name: t.name, scope: newScope(nil), arrays: f.arrays}
	var params []string
	for _, in := range t.inputs {
		params = append(params, callee.parameter(in, f.sharesWithTask(in, t)))
	}
	signature := fmt.Sprintf("void %s(%s) {", t.name, cmp.Or(strings.Join(params, ", "), "void"))
	if t.isPart {
		callee.line("static __attribute__((__noinline__)) %s", signature)
		callee.block(body)
	} else {
		callee.line("static %s", signature)
		callee.taskBody(body)
	}
	callee.line("}")
	f.tasks = slices.Concat(f.tasks, callee.tasks, []string{callee.String()})
	return t
}

// sharesWithTask reports whether a task gets the address of a scalar and not its value.
func (f *function) sharesWithTask(u *uses.Use, t task) bool {
	isCounter := slices.ContainsFunc(t.nest, func(s *loops.For) bool { return s.Counter == u.Var })
	return !isCounter && !f.arrays[u.Var] && (u.Written || f.scope.lookup(u.Var).indirect)
}

// taskLoops writes the loops of nest around a call of the task.
func (f *function) taskLoops(t task, nest []*loops.For, inParallel bool) {
	if len(nest) > 0 {
		f.scoped(func() {
			f.line("%s", f.header(nest[0]))
			f.indented(func() { f.taskLoops(t, nest[1:], inParallel) })
		})
		return
	}
	var args []string
	for _, in := range t.inputs {
		switch b := f.scope.lookup(in.Var); {
		case b.part != "" && inParallel:
			args = append(args, fmt.Sprintf("%s + omp_get_thread_num() * %s", b.name, b.part))
		case !b.indirect && f.sharesWithTask(in, t):
			args = append(args, "&"+b.name)
		default:
			args = append(args, b.name)
		}
	}
	f.line("%s;", callOf(t.name, args...).text)
}
