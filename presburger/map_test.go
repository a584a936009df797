package presburger

import (
	"fmt"
	"testing"
)

func TestTuples(t *testing.T) {
	set := func(text string) Set { return must(ParseSet(text)) }
	relation := func(text string) Map { return must(ParseMap(text)) }
	sets := func(text string) UnionSet { return must(ParseUnionSet(text)) }
	relations := func(text string) UnionMap { return must(ParseUnionMap(text)) }
	domain := sets("[n] -> { S[i] : 0 <= i < n; T[i, j] : 0 <= i, j < 2 }")
	access := relations("{ S[i] -> A[i + 1]; T[i, j] -> A[j]; U[] -> B[] }")
	order := relations("{ S[i] -> S[j] : i < j <= i + 2; S[i] -> T[i, 0] }")
	for _, c := range []struct {
		got  any
		want string
	}{
		{set("{ S[i] : i > 0 }").Intersect(set("[i] -> { S[j] : j < i }")), "[i] -> { S[i'] : 0 < i' < i }"},
		{set("{ S[i] : i > 0 }").Intersect(set("[i] -> { : i < 0 }")), "[i] -> { S[i'] : i' > 0 and i < 0 }"},
		{set("{ S[i] }").Intersect(set("{ T[i] }")), "{ S[i] : false }"},
		{set("{ S[i] }").Subtract(set("{ S[i, j] }")), "{ S[i] }"},
		{set("{ S[i] }").IsSubset(set("{ T[i] }")), "false"},
		{set("{ S[i] : false }").Equal(set("{ T[i] : false }")), "true"},
		{set("[n] -> { S[i, j] : i < n }").Params(), "[n]"},
		{set("{ S[i, j] : 2 <= i <= j }").LexMin(), "{ S[2, 2] }"},
		{set("{ S[i] }").Apply(relation("{ T[i] -> A[i] }")), "{ A[o0] : false }"},
		{relation("{ [i] -> [2i] }").Then(relation("{ [i] -> [i + 1] }")), "{ [i] -> [2*i + 1] }"},
		{relation("{ [i] -> [2i] }").Range(), "{ [o0] : o0 mod 2 = 0 }"},
		{relation("{ [i] -> A[i] }").Then(relation("{ B[i] -> [i] }")).IsEmpty(), "true"},
		{relation("{ S[i] -> T[i] }").Deltas().IsEmpty(), "true"},
		{relation("{ [i] -> [j] : j > i > 0 }").Gist(relation("{ [a] -> [b] : a > 0 }")), "{ [i] -> [j] : j > i }"},
		{domain.Apply(access).Coalesce(), "[n] -> { A[o0] : 0 < o0 <= n or 0 <= o0 <= 1 }"},
		{domain.Subtract(sets("{ T[i, j]; S[0] }")), "[n] -> { S[i] : 0 < i < n }"},
		{domain.Intersect(sets("{ T[1, 1]; V[] }")), "{ T[1, 1] }"},
		{domain.Gist(sets("{ S[i] : i >= 0; T[i, j] : i, j >= 0 }")), "[n] -> { S[i] : i < n; T[i, j] : i <= 1 and j <= 1 }"},
		{domain.IntersectParams(where("n = 0")).Simplify(), "[n] -> { T[i, j] : 0 <= i <= 1 and 0 <= j <= 1 and n = 0 }"},
		{domain.LexMin(), "[n] -> { S[0] : n > 0; T[0, 0] }"},
		{domain.LexMax(), "[n] -> { S[n - 1] : n > 0; T[1, 1] }"},
		{sets("{ S[n] : n > 0 }").Union(sets("[n] -> { T[n] }")), "[n] -> { S[n'] : n' > 0; T[n] }"},
		{domain.Equal(domain.Union(sets("{ T[0, 0]; V[] : false }"))), "true"},
		{domain.IsEmpty(), "false"},
		{len(domain.Sets()), "2"},
		{access.Domain(), "{ S[i]; T[i, j]; U[] }"},
		{access.IntersectRange(sets("{ B[] }")), "{ U[] -> B[] }"},
		{access.Intersect(order), "{ }"},
		{access.Subtract(access).IsEmpty(), "true"},
		{access.IntersectParams(where("false")).Maps(), "[]"},
		{access.Union(order).Simplify().Coalesce().Equal(order.Union(access)), "true"},
		{order.Deltas(), "{ S[i] : 0 < i <= 2 }"},
		{order.Gist(order), "{ S[i] -> S[j]; S[i] -> T[o0, o1] }"},
		{order.LexMin(), "{ S[i] -> S[i + 1]; S[i] -> T[i, 0] }"},
		{order.LexMax().Then(access), "{ S[i] -> A[i + 3]; S[i] -> A[0] }"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("\n got %s\nwant %s", got, c.want)
		}
	}
}
