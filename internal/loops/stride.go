package loops

import (
	"maps"
	"slices"

	"polyloop/internal/diag"
)

// Counted returns statements that do what the loop would if it added step, and not Step. They end
// with a loop that counts the iterations, and takes over the body:
//
//	for (i = a; i + c < b; i += s)     =>     require s >= 1
//	  x[i] = 0;                               for (i = 0; i < (b - (a + c) + s - 1)/s; i++)
//	                                            x[a + i*s] = 0;
//
// They do not assign the counter, whose last value is returned too. They are nil unless the loop
// has this form, and its body changes none of a, b, c and s. A requirement that cannot be met fails with why.
func (s *For) Counted(step *Expr, why *diag.Diagnostic) (counted []Stmt, last *Expr) {
	if s.Cond.Op != Less && s.Cond.Op != LessEqual || !isOffsetFrom(s.Cond.Args[0], s.Counter) {
		return nil, nil
	}
	counter, one := s.Counter, Int(Index, 1)
	tested := s.Cond.Args[0].Replace(Ref(counter), s.Init)
	start, first, bound, stride := s.Init.As(Index), tested.As(Index), s.Cond.Args[1].As(Index), step.As(Index)
	changing := slices.Collect(maps.Keys(CountStores(s.Body)))
	if slices.ContainsFunc(changing, Fold(Add, first, bound, stride).Reads) || bound.Reads(counter) {
		return nil, nil
	}
	beyond := Apply(Add, bound, stride) // what is tested never passes this
	if s.Cond.Op == Less {
		beyond = Apply(Sub, beyond, one)
	}
	require := func(ascending ...*Expr) { counted = append(counted, &Require{Ascending: ascending, Why: why}) }
	require(one, stride)
	if !tested.Type.IsSigned() {
		require(start, first)
		require(bound)
	}
	if tested.Type.Size() < Index.Size() {
		require(Apply(Sub, greatest(tested.Type), beyond))
	}
	if counter.Type.Size() < Index.Size() {
		require(Apply(Sub, greatest(counter.Type), Apply(Add, beyond, Apply(Sub, start, first))))
	}

	after := func(steps *Expr) *Expr { return Apply(Add, start, Apply(Mul, steps, stride)).As(counter.Type) }
	done, trips, zero := Ref(&Var{Name: counter.Name, Type: Index, Pos: counter.Pos}), Apply(Div, Apply(Sub, beyond, first), stride), Int(Index, 0)
	ReplaceIn(s.Body, Ref(counter), after(done))
	loop := &For{Counter: done.Var, Declares: true, Init: zero, Cond: Apply(Less, done, trips), Step: 1, Body: s.Body, Pos: s.Pos}
	return append(counted, loop), after(Apply(Select, Apply(Greater, trips, zero), trips, zero))
}

// isOffsetFrom reports whether e is the counter, widened or not, plus anything else.
func isOffsetFrom(e *Expr, counter *Var) bool {
	switch {
	case !e.Type.IsInteger():
		return false
	case e.Op == Convert:
		return e.Type.Size() >= e.Args[0].Type.Size() && e.Args[0].Var == counter
	case e.Op == Add:
		return isOffsetFrom(e.Args[0], counter) && !e.Args[1].Reads(counter)
	}
	return e.Var == counter
}

// greatest returns, as an Index, the greatest value of a type of at most 32 bits.
func greatest(t Type) *Expr {
	_, high := t.Range()
	return Int(Index, high)
}
