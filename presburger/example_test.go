package presburger_test

import (
	"fmt"

	"polyloop/presburger"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The dependences of
//
//	for (i = 1; i < n; i++)
//		for (j = 0; j < n - 1; j++)
//			A[i][j] = A[i-1][j+1];
//
// have the distance (1, -1), so its loops cannot be interchanged.
func Example() {
	domain := must(presburger.ParseSet("[n] -> { S[i, j] : 1 <= i < n and 0 <= j < n - 1 }"))
	writes := must(presburger.ParseMap("{ S[i, j] -> A[i, j] }")).IntersectDomain(domain)
	reads := must(presburger.ParseMap("{ S[i, j] -> A[i - 1, j + 1] }")).IntersectDomain(domain)
	fmt.Println(writes.Then(reads.Inverse()).Deltas())
	// Output: [n] -> { S[1, -1] : n >= 3 }
}

func ExampleSet_Eliminate() {
	i, t, n := presburger.Var("i"), presburger.Var("t"), presburger.Var("n")
	tiled := presburger.Where(presburger.GE(i, presburger.Const(0)), presburger.LT(i, n), presburger.EQ(t, i.FloorDiv(32)))
	fmt.Println(tiled.Eliminate("i").Condition())
	// Output: t >= 0 and n > 32*t
}

func ExampleSet_LexMax() {
	odd := must(presburger.ParseSet("[n] -> { [i] : 0 <= i < n and i mod 2 = 1 }"))
	fmt.Println(odd.LexMax())
	// Output: [n] -> { [2*floor((n)/2) - 1] : n >= 2 }
}

func ExampleSet_Gist() {
	guard := must(presburger.ParseCondition("0 <= j <= i < n"))
	loops := must(presburger.ParseCondition("0 <= i, j < n"))
	fmt.Println(guard.Gist(loops).Condition())
	// Output: i >= j
}

func ExampleTry() {
	fmt.Println(presburger.Try(func() error {
		presburger.Var("i").Scale(1 << 62).Scale(2)
		return nil
	}))
	// Output: a coefficient does not fit in 64 bits
}
