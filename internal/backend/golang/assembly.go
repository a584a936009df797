package golang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/backend/golang/amd64"
	"polyloop/internal/backend/uses"
	"polyloop/internal/loops"
)

// assemblyDepth is how many loops deep a call of assembly reaches. That spreads the cost of a
// call over whole tiles, and leaves the loops over tiles, which only take up registers, in Go.
const assemblyDepth = 4

// assemblyRun returns how many of the first statements go into one routine, if any.
func assemblyRun(body []loops.Stmt) int {
	length := 0
	for length < len(body) && fitsAssembly(body[length]) {
		length++
		// No variable of a routine outlives it.
		for length < len(body) && usesDeclared(body[length:], body[:length]) {
			length++
		}
	}
	return length
}

func fitsAssembly(s loops.Stmt) bool {
	d, declares := s.(*loops.Declare)
	return (hasVectors(s) || declares && d.Var.Lanes > 0) && !loops.HasThreads(s) && depth(s) <= assemblyDepth
}

func usesDeclared(later, earlier []loops.Stmt) bool {
	free := uses.Free(later)
	return slices.ContainsFunc(earlier, func(s loops.Stmt) bool {
		d, declares := s.(*loops.Declare)
		return declares && slices.ContainsFunc(free, func(u *uses.Use) bool { return u.Var == d.Var })
	})
}

// depth returns how many loops are nested in the statements.
func depth(body ...loops.Stmt) (deepest int) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.For:
			deepest = max(deepest, 1+depth(s.Body...))
		case *loops.If:
			deepest = max(deepest, depth(s.Then...), depth(s.Else...))
		}
	}
	return deepest
}

// callAssembly compiles statements to a routine, which returns the scalars that it assigns.
func (f *function) callAssembly(body []loops.Stmt) {
	k := f.kernel
	routine := amd64.Routine{Name: f.global(k.Name + "Loops"), ISA: k.variant.Target.ISA, Fuse: k.variant.Fuse, Body: body, Callee: f.callee}
	names := f.newFunction(k)
	names.newName("g") // a register
	var args, results []string
	for _, u := range uses.Free(body) {
		name, arg := strings.ToLower(u.Name), f.name(u.Var)
		param := amd64.Param{Name: names.newName(name), Var: u.Var, ByAddress: k.arrays[u.Var]}
		switch {
		case f.scope.lookup(u.Var).indirect: // another thread may be the one to assign it
			arg, param.ByAddress = callOf("unsafe.Pointer", arg).text, true
		case u.Written && !param.ByAddress:
			routine.Results = append(routine.Results, amd64.Param{Name: names.newName("last_" + name), Var: u.Var})
			results = append(results, arg)
		}
		routine.Params, args = append(routine.Params, param), append(args, arg)
	}
	compiled, err := amd64.Compile(routine)
	if err != nil {
		k.failure = cmp.Or(k.failure, err)
		return
	}
	k.routines = append(k.routines, compiled)
	k.text += "//go:noescape\n" + compiled.Declaration() + "\n\n"
	if len(results) > 0 {
		fmt.Fprintf(f, "%s = ", strings.Join(results, ", "))
	}
	f.line("%s", callOf(routine.Name, args...).text)
}

// callee defines the function through which assembly applies a Go function to each lane.
func (f *function) callee(call *loops.Expr) string {
	lanes, each, lane := max(call.Lanes, 1), f.newFunction(f.kernel), call.With()
	lane.Lanes = 0
	var fields string
	for i, arg := range call.Args {
		v := &loops.Var{Name: string(rune('x' + i)), Type: arg.Type}
		each.scope.bindings[v] = &binding{name: "lanes." + v.Name + "[i]"}
		fields, lane.Args = fields+fmt.Sprintf("%s [%d]%s; ", v.Name, lanes, arg.Type), append(lane.Args, loops.Ref(v))
	}
	definition := fmt.Sprintf("(lanes *struct{ %sresult [%d]%s }) {\nfor i := range lanes.result {\nlanes.result[i] = %s\n}\n}\n\n",
		fields, lanes, call.Type, each.expr(lane).text)
	if f.kernel.callees[definition] == "" {
		name := f.global(f.kernel.Name + exported(call.Func))
		f.kernel.callees[definition] = name
		f.kernel.text += fmt.Sprintf("// %s is called from assembly.\nfunc %[1]s%s", name, definition)
	}
	return f.kernel.callees[definition]
}
