package golang

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/backend/poly"
	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// A task is a threaded loop as a function that runs a range of its iterations. Those of
// loops that are shared out together are numbered through.
type task struct {
	name     string
	count    *loops.Expr
	from, to *loops.Var
	body     []loops.Stmt
	inputs   []*uses.Use // the free variables of the body, but for from and to
}

func (f *function) threadedLoop(s *loops.For) {
	t := newTask(s)
	t.name = f.global(f.kernel.Name + "Task")
	worthwhile := primary(f.team + ".Size > 1")
	if s.Threads.Worthwhile != nil {
		worthwhile = infix(loops.And, worthwhile, f.expr(s.Threads.Worthwhile))
	}
	f.scoped(func() {
		count := f.newName("count")
		f.line("if %s := %s; %[1]s > 1 && %[3]s {", count, f.typed(t.count).text, worthwhile.text)
		f.line("%s", callOf(f.defineFork(t, s.Threads.Uneven), slices.Concat([]string{"&" + f.team, count}, f.taskArguments(f.withParts(t.inputs)))...).text)
		f.line("} else if %s > 0 {\n%s\n}", count, callOf(t.name, slices.Concat([]string{"0", count}, f.taskArguments(t.inputs))...).text)
	})

	callee := f.newFunction(f.kernel)
	head := fmt.Sprintf("func %s(%s, %s int64, %s)", t.name, callee.bind(t.from).name, callee.bind(t.to).name, callee.taskParameters(t.inputs))
	callee.block(t.body)
	f.kernel.text += callee.finish(head)
}

// sharesWithTask reports whether a task gets the address of a scalar and not its value.
func (f *function) sharesWithTask(u *uses.Use) bool { return u.Written && !f.kernel.arrays[u.Var] }

// withParts adds to a task's inputs the sizes of the parts of its buffers per thread.
func (f *function) withParts(inputs []*uses.Use) []*uses.Use {
	for _, u := range inputs {
		if part := f.scope.lookup(u.Var).part; part != nil {
			inputs = append(slices.Clip(inputs), &uses.Use{Var: part})
		}
	}
	return inputs
}

func (f *function) taskArguments(inputs []*uses.Use) []string {
	var args []string
	for _, u := range inputs {
		if name := f.name(u.Var); f.sharesWithTask(u) {
			args = append(args, "&"+name)
		} else {
			args = append(args, name)
		}
	}
	return args
}

func (f *function) taskParameters(inputs []*uses.Use) string {
	var params []string
	for _, u := range inputs {
		b, typeName := f.bind(u.Var), u.Type.String()
		if b.indirect = f.sharesWithTask(u); b.indirect {
			typeName = "*" + typeName
		} else if f.kernel.arrays[u.Var] {
			typeName = "unsafe.Pointer"
		}
		params = append(params, b.name+" "+typeName)
	}
	return strings.Join(params, ", ")
}

// defineFork defines the function that hands a task to the team, and returns its name.
// The closure stands apart so that the counters which it captures are copied, and only then.
func (f *function) defineFork(t task, uneven bool) string {
	fork, name := f.newFunction(f.kernel), f.global(t.name+"Fork")
	args := []string{fork.newName("from"), fork.newName("to")}
	for _, own := range []string{"team", "count", "worker"} {
		fork.newName(own)
	}
	head := fmt.Sprintf("func %s(team *%s, count int64, %s)", name, f.helper("Team"), fork.taskParameters(f.withParts(t.inputs)))
	for _, u := range t.inputs {
		if part := f.scope.lookup(u.Var).part; part == nil {
			args = append(args, fork.name(u.Var))
		} else {
			args = append(args, fmt.Sprintf("unsafe.Add(%s, worker*%s)", fork.name(u.Var), fork.name(part)))
		}
	}
	fork.line("team.Run(count, %t, func(worker, from, to int64) {\n%s\n})", uneven, callOf(t.name, args...).text)
	f.kernel.text += fork.finish(head)
	return name
}

// newTask rewrites a threaded loop to run over a range. For two loops of m and n iterations:
//
//	for row := from / n; row <= (to - 1) / n; row++
//		i := first i + row
//		for j := first j + max(from - row*n, 0); j < first j + min(to - row*n, n); j++
func newTask(s *loops.For) task {
	nest := []*loops.For{s}
	for len(nest) < s.Threads.Collapse {
		nest = append(nest, nest[len(nest)-1].Body[0].(*loops.For))
	}
	var counts []*loops.Expr
	for _, loop := range nest {
		counts = append(counts, tripCount(loop))
	}
	t := task{count: loops.Fold(loops.Mul, counts...), from: indexVar("from"), to: indexVar("to")}
	from, to, inner := loops.Ref(t.from), loops.Ref(t.to), nest[len(nest)-1]
	if len(nest) == 1 {
		t.body = []loops.Stmt{stretch(inner, from, to)}
	} else {
		row, length := loops.Ref(indexVar("row")), loops.Ref(indexVar("length"))
		body, rest := []loops.Stmt{}, row
		for i, loop := range slices.Backward(nest[:len(nest)-1]) {
			number := rest
			if i > 0 {
				number, rest = loops.Apply(loops.Rem, rest, counts[i]), loops.Apply(loops.Div, rest, counts[i])
			}
			body = append(body, &loops.Declare{Var: loop.Counter, Value: iteration(loop, number)})
		}
		passed := loops.Apply(loops.Mul, row, length)
		body = append(body, stretch(inner,
			loops.Apply(loops.Max, loops.Apply(loops.Sub, from, passed), loops.Int(loops.Index, 0)),
			loops.Apply(loops.Min, loops.Apply(loops.Sub, to, passed), length)))
		t.body = []loops.Stmt{
			&loops.Declare{Var: length.Var, Value: counts[len(nest)-1]},
			&loops.For{Counter: row.Var, Declares: true, Init: loops.Apply(loops.Div, from, length), Cond: loops.Apply(loops.Less, passed, to), Step: 1, Body: body},
		}
	}
	t.inputs = slices.DeleteFunc(uses.Free(t.body), func(u *uses.Use) bool { return u.Var == t.from || u.Var == t.to })
	return t
}

func indexVar(name string) *loops.Var { return &loops.Var{Name: name, Type: loops.Index} }

// stretch returns the iterations of a loop with the given numbers.
func stretch(loop *loops.For, from, to *loops.Expr) *loops.For {
	return &loops.For{Counter: loop.Counter, Declares: true, Init: iteration(loop, from), Step: loop.Step, Body: loop.Body,
		Cond: loops.Apply(loops.Less, loops.Ref(loop.Counter), iteration(loop, to))}
}

// iteration returns the value of a loop's counter in the iteration with the given number.
func iteration(loop *loops.For, number *loops.Expr) *loops.Expr {
	return poly.Of(loop.Init).Plus(poly.Of(number).Times(loop.Step)).Expr()
}

func tripCount(loop *loops.For) *loops.Expr {
	count := poly.Of(loop.Trips()).Expr()
	if count.Op == loops.Const {
		return loops.Int(loops.Index, max(count.Int, 0))
	}
	return loops.Apply(loops.Max, count, loops.Int(loops.Index, 0))
}
