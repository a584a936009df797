// Package presburger computes exactly with sets of integer points and relations
// between them, described by affine constraints with floor divisions. It reads and
// writes the notation of isl, the Integer Set Library:
//
//	[n] -> { S[i, j] : 0 <= j <= i < n and i mod 2 = 0 }
//	{ S[i, j] -> A[i + 1, floor(j/4)]; T[i] -> A[i, 0] }
//
// An [Expr] is a quasi-affine expression over named integers, and a [Constraint] compares
// one with zero. A [Set] is a union of conjunctions of constraints, a [Map] relates the
// points of two tuples, and a [UnionSet] or [UnionMap] mixes different tuples. Names that
// are not coordinates of a tuple are parameters, and the same name is the same parameter
// in every operand. All values are immutable and safe for concurrent use.
//
// # Where to start
//
//   - Make: [ParseSet], [ParseMap], or [Var], [GE] and [Where] with [NewSet] and [NewMap]
//   - Combine: [Set.Union], [Set.Intersect], [Set.Subtract], [Set.Apply], [Map.Then], [Map.Inverse]
//   - Ask: [Set.IsEmpty], [Set.Meets], [Set.Implies], [Set.IsSubset], [Set.Sample], [Set.Min], [Set.Count]
//   - Project: [Set.Eliminate], [Map.Domain], [Map.Range], [Map.Deltas], [Map.LexMin]
//   - Tidy: [Set.Simplify], [Set.Coalesce], [Set.Gist]
//   - Take apart: [Set.Disjuncts], [Expr.Terms]
//
// # Notation
//
//	parameters   [n, m] -> { ... }
//	elements     { S[i] : ...; T[i, j] : ... }   { : n > 0 } has no tuple
//	coordinates  S[i, i + 1, 0, k = 2i]          a new name, an expression or both
//	logic        and  or  not  implies  true  false  exists (a, b : ...)   also && || !
//	comparisons  <  <=  =  !=  >=  >             in chains and lists: 0 <= i, j < n
//	arithmetic   2i  2*i  i mod 3  i % 3  floor(i/2)  ceil(i/2)  floord(i, 2)  ceild(i, 2)
//	             min(i, n)  max(i, 0, n)
//	names        i  i'  #3  p.x  "any text"
//
// As in isl, 2i mod 3 is 2*(i mod 3), and -i mod 3 is -(i mod 3). Nested tuples and
// rational sets are not supported. Quantifiers are eliminated as they are read, so a set
// never prints with one.
//
// # Limits
//
// The solvers use integers of any size, but the coefficients of an Expr have 64 bits.
// An operation panics with a [*LimitError] if its result does not fit, if it makes more
// than 16384 disjuncts, or if it exceeds a fixed budget of steps, about a second of work.
// Whether it does depends on the operands alone. [Try] turns the panic into an error.
//
// # Methods
//
// Emptiness is the basis of all else. The exact steps of the Omega test decide most
// questions about loop nests; the rest go to the simplex method with branching, and in the
// end to Lenstra's algorithm, which always terminates. Projection is Fourier-Motzkin
// elimination where that is exact, and otherwise parametric integer programming, which
// also finds lexicographic optima. Points are counted by Barvinok's algorithm.
package presburger
