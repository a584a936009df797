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
	// Output: [n] -> { [2*floor(n/2) - 1] : n >= 2 }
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

func ExampleParseSet() {
	_, err := presburger.ParseSet("{ [i] : 0 <= i < n }")
	fmt.Println(err)
	fmt.Println(must(presburger.ParseSet("[n] -> { [i] : 0 <= i < n and exists (k : i = 3k) }")))
	// Output:
	// 1:18: unknown name "n"; declare a parameter as in [n] -> { ... }
	// [n] -> { [i] : 0 <= i < n and i mod 3 = 0 }
}

// A set can be built from constraints as well as parsed.
func ExampleNewSet() {
	i, j, n := presburger.Var("i"), presburger.Var("j"), presburger.Var("n")
	triangle := presburger.Where(presburger.GE(j, presburger.Const(0)), presburger.LE(j, i), presburger.LT(i, n))
	fmt.Println(presburger.NewSet(presburger.Tuple{Name: "S", Dims: []string{"i", "j"}}, triangle))
	// Output: [n] -> { S[i, j] : 0 <= j <= i and i < n }
}

func ExampleSet_Subtract() {
	square := must(presburger.ParseSet("{ [i, j] : 0 <= i, j < 10 }"))
	lower := must(presburger.ParseSet("{ [i, j] : j <= i }"))
	upper := square.Subtract(lower)
	fmt.Println(upper, upper.IsSubset(square))
	// Output: { [i, j] : i >= 0 and i < j <= 9 } true
}

func ExampleSet_Sample() {
	solutions := must(presburger.ParseSet("{ [x, y] : 17x + 31y = 1030 and 0 <= x < 31 }"))
	fmt.Println(solutions.Sample())
	// Output: map[x:15 y:25] true
}

func ExampleSet_Count() {
	triangle := must(presburger.ParseSet("{ [i, j] : 0 <= j <= i < 1000000000000 }"))
	fmt.Println(triangle.Count())
	// Output: 500000000000500000000000 true
}

// The last write before each read: the read of A[i] in T[i] sees the last j of S[i, j].
func ExampleMap_LexMax() {
	writes := must(presburger.ParseMap("[n] -> { S[i, j] -> A[i] : 0 <= j <= i < n }"))
	reads := must(presburger.ParseMap("[n] -> { T[i] -> A[i] : 0 <= i < n }"))
	fmt.Println(reads.Then(writes.Inverse()).LexMax())
	// Output: [n] -> { T[i] -> S[i, i] : 0 <= i < n }
}

func ExampleUnionSet_Apply() {
	instances := must(presburger.ParseUnionSet("{ S[i] : 0 <= i < 8; T[] }"))
	accesses := must(presburger.ParseUnionMap("{ S[i] -> A[i + 1]; T[] -> A[0]; T[] -> B[7] }"))
	fmt.Println(instances.Apply(accesses).Coalesce())
	// Output: { A[o0] : 0 <= o0 <= 8; B[7] }
}
