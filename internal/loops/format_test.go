package loops

import "testing"

func TestFormat(t *testing.T) {
	i, a, v := &Var{Name: "i", Type: Index}, &Var{Name: "a", Type: Float32, Rank: 1}, &Var{Name: "v", Type: Float32, Lanes: 4}
	one, half := Int(Index, 1), &Expr{Op: Const, Type: Float32, Float: 0.5}
	next := Apply(Add, Ref(i), one)
	body := []Stmt{&For{Counter: i, Declares: true, Init: one, Step: 2, Threads: &Threads{},
		Cond: Apply(Less, Ref(i), Apply(Min, Apply(Mul, next, one), Apply(Sub, next, next))),
		Body: []Stmt{
			&Declare{Var: v, Value: &Expr{Op: LoadLanes, Type: Float32, Lanes: 4, Var: a, Args: []*Expr{Ref(i), one}}},
			&If{Cond: Apply(Not, Apply(Equal, Ref(i), one)),
				Else: []Stmt{&Assign{Target: Ref(a, next), Value: Apply(Select, Int(Bool, 1), half, Apply(Neg, next).As(Float32))}}},
		}}}
	const want = `parallel for (int64 i = 1; i < min((i + 1) * 1, i + 1 - (i + 1)); i += 2) {
  float32x4 v = a.lanes(i, 1);
  if (!(i == 1)) {
  } else {
    a[i + 1] = true ? 0.5f : float32(-(i + 1));
  }
}
`
	if got := Format(body); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
