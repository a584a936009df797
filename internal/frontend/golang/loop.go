package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"polyloop/internal/loops"
)

const countHint = "write it as for i := start; i < end; i += 4"

// forLoop translates a loop with a condition. Of the variables that its last clause steps, the
// first that the condition tests is the counter; the others are stepped at the end of the body.
func (t *translator) forLoop(s *ast.ForStmt) {
	body, post, exit := s.Body.List, s.Post, token.CONTINUE
	if post == nil && len(body) > 0 {
		body, post, exit = body[:len(body)-1], body[len(body)-1], token.ILLEGAL
	}
	steps, _ := assignmentsIn(post)
	if s.Cond == nil || len(steps) != 1 {
		panic(t.refuse(s, countHint, "the loop has no counter"))
	}
	before := len(t.out)
	t.statement(s.Init, token.ILLEGAL)
	loop := &loops.For{Pos: t.pos(s.Pos())}
	required := t.requirementsOf(func() { loop.Cond = t.number(s.Cond) })
	stride, others := t.findCounter(loop, steps[0])
	t.out = append(t.out[:before], takeStart(loop, t.out[before:])...)
	if counter, ok := steps[0].targets[0].(*ast.Ident); ok && len(others.targets)+len(required) == 0 && t.indexesLocalArray(s.Body, counter) {
		iteration := func(value *loops.Expr) {
			t.locals[t.info.Uses[counter]] = local{number{value}, t.depth}
			t.statements(body, exit)
		}
		if t.unroll(loop, iteration) {
			return
		}
	}
	loop.Body = t.nested(func() {
		t.statements(body, exit)
		t.assign(others)
	})

	// What the condition requires is required once, before the loop.
	written := variablesWrittenBy([]loops.Stmt{loop})
	loops.WalkExprs(required, func(e *loops.Expr) {
		if written[e.Var] {
			panic(t.refuse(s.Cond, "compute the bound before the loop", "the condition of the loop may panic in a later iteration"))
		}
	})
	if t.out = append(t.out, required...); stride == nil {
		t.emit(loop)
	} else {
		t.emitStrided(post, loop, stride)
	}
}

// emitStrided emits a loop with a variable step as one that counts its iterations.
func (t *translator) emitStrided(post ast.Node, loop *loops.For, stride *loops.Expr) {
	irregular := t.irregularStep(post, loop.Counter)
	if !loop.Declares || variablesWrittenBy(loop.Body)[loop.Counter] {
		panic(irregular)
	}
	counted, _ := loop.Counted(stride, irregular.Diagnostic)
	if counted == nil {
		panic(irregular)
	}
	t.out = append(t.out, counted...)
}

func (t *translator) irregularStep(post ast.Node, counter *loops.Var) refusal {
	return t.refuse(post, countHint, "the counter %s does not move by a constant step, or upwards by a fixed one between fixed bounds", counter.Name)
}

// findCounter sets the counter and the step of a loop, and returns the rest of its last clause.
// A step that is no constant is returned as the stride.
func (t *translator) findCounter(loop *loops.For, post assignment) (stride *loops.Expr, rest assignment) {
	for i := 0; i < len(post.targets) && len(post.targets) == max(len(post.sources), 1); i++ {
		name, ok := post.targets[i].(*ast.Ident)
		if !ok || t.info.Uses[name] == nil {
			continue
		}
		counter := t.number(name)
		isCounter := func(v *loops.Var) bool { return v == counter.Var }
		if !counter.Type.IsInteger() || !mentions(loop.Cond, isCounter) {
			continue
		}
		if counter.Var.Shared {
			panic(t.refuse(name, "declare it in the loop's header", "a pointer may reach the counter %s", name.Name))
		}
		var next *loops.Expr
		required := t.requirementsOf(func() { next = t.valueOf(post, t.values(post)[i], t.typeOf(name)) })
		switch loop.Counter = counter.Var; {
		case next.Op != loops.Add && next.Op != loops.Sub || !next.Args[0].Same(counter):
			panic(t.irregularStep(post, counter.Var))
		case next.Args[1].Op == loops.Const && next.Op == loops.Add:
			loop.Step = next.Args[1].Int
		case next.Args[1].Op == loops.Const:
			loop.Step = -next.Args[1].Int
		case next.Op == loops.Add && len(required) == 0 && !mentions(next.Args[1], isCounter):
			stride = next.Args[1]
		default:
			panic(t.irregularStep(post, counter.Var))
		}
		if rest.Node = post.Node; len(post.targets) > 1 {
			rest.targets, rest.sources = slices.Delete(slices.Clone(post.targets), i, i+1), slices.Delete(slices.Clone(post.sources), i, i+1)
		}
		return stride, rest
	}
	panic(t.refuse(post, countHint, "the loop has no integer counter"))
}

// takeStart moves the first value of a loop's counter out of its first clause, and returns the rest of that.
func takeStart(loop *loops.For, clause []loops.Stmt) []loops.Stmt {
	loop.Init = loops.Ref(loop.Counter)
	for i, s := range slices.Backward(clause) {
		if declare, ok := s.(*loops.Declare); ok && declare.Var == loop.Counter {
			loop.Init, loop.Declares = declare.Value, true
		} else if assign, ok := s.(*loops.Assign); ok && assign.Target.Var == loop.Counter {
			loop.Init = assign.Value
		} else {
			continue
		}
		return slices.Delete(clause, i, i+1)
	}
	return clause
}

// countTo returns a loop, without a body, from 0 up to the present value of length.
func (t *translator) countTo(at ast.Node, name string, length *loops.Expr) *loops.For {
	counter := loops.Ref(&loops.Var{Name: asciiName(name), Type: length.Type, Pos: t.pos(at.Pos())})
	return &loops.For{Counter: counter.Var, Declares: true, Init: loops.Int(length.Type, 0), Step: 1, Pos: t.pos(at.Pos()),
		Cond: t.located(at, loops.Apply(loops.Less, counter, t.snapshot(at, length)))}
}

// repeat gives a loop its body, and emits it.
func (t *translator) repeat(loop *loops.For, body func(counter *loops.Expr)) {
	loop.Body = t.nested(func() { body(loops.Ref(loop.Counter)) })
	t.emit(loop)
}

func (t *translator) rangeLoop(s *ast.RangeStmt) {
	typ, name := t.typeOf(s.X), "i"
	if key, ok := s.Key.(*ast.Ident); ok && key.Name != "_" {
		name = key.Name
	}
	var over place
	var length *loops.Expr
	switch {
	case t.storedAs(typ).IsInteger():
		length = t.number(s.X)
	case t.isString(typ):
		panic(t.refuse(s.X, "range over its length to get bytes", "the loop decodes the runes of a string"))
	case t.elementOf(typ) == nil:
		panic(t.refuse(s.X, "range over an integer, a slice or an array", "the loop ranges over %s", types.TypeString(typ, types.RelativeTo(t.pkg))))
	default:
		over = t.frozen(s.X, t.place(s.X))
		length = t.length(s.X, over, typ)
	}
	if s.Tok == token.ASSIGN && !areNames(s.Key, s.Value) {
		panic(t.refuse(s, "use :=", "the loop assigns its key or value to something that is not a variable"))
	}
	t.iterate(s, t.countTo(s, name, length), over)
}

// iterate translates the body of a loop that ranges over a number, or else over a place.
func (t *translator) iterate(s *ast.RangeStmt, loop *loops.For, over place) {
	typ, swapped, start := t.typeOf(s.X), len(t.swapped), len(t.out)
	_, isLocal := over.(record)
	hasValue := s.Value != nil && !t.isBlank(s.Value)
	if isLocal && hasValue {
		over = t.copyOf(s.X, "range", over, typ) // as Go does
	}
	body := func(counter *loops.Expr) {
		if key, ok := t.defined(s.Key).(*types.Var); ok && counter.Op == loops.Const {
			t.locals[key] = local{number{counter}, t.depth}
		} else {
			t.bind(s.Key, func() place { return number{counter} })
		}
		t.bind(s.Value, func() place { return t.element(s.X, over, typ, counter) })
		t.statements(s.Body.List, token.CONTINUE)
	}
	if needed := isLocal && hasValue || t.indexesLocalArray(s.Body, s.Key); !needed || !t.unroll(loop, body) {
		t.repeat(loop, body)
	}
	if slices.ContainsFunc(t.swapped[swapped:], func(o outside) bool { return leadsInto(over, o.text) }) {
		panic(t.refuse(s.X, "range over a number", "the loop swaps the slice that it ranges over"))
	}
	if _, isArray := t.shape(typ).(*types.Array); isArray && hasValue && !isLocal {
		// Go takes the values from a copy. The overlap check sees to stores by other names.
		if variablesWrittenBy(t.out[start:])[t.window(s.X, over, typ).array] {
			panic(t.refuse(s.X, "range over a slice of it", "the loop changes the array whose copy it ranges over"))
		}
	}
}

func areNames(list ...ast.Expr) bool {
	return !slices.ContainsFunc(list, func(e ast.Expr) bool {
		_, isName := e.(*ast.Ident)
		return e != nil && !isName
	})
}

// bind sets the key or the value of a range loop, if it has one.
func (t *translator) bind(target ast.Expr, value func() place) {
	if target == nil || t.isBlank(target) {
		return
	}
	var p place
	if t.defined(target) == nil {
		p = t.place(target)
	}
	t.set(target, p, value())
}
