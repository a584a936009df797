package codegen_test

import (
	"testing"

	"polyloop/internal/testregion"
)

func TestBounds(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "triangle", Steps: "interchange(i, j)",
			Statements: "for i in 0..n for j in 0..i A[i][j] = 0;", Code: `
for (int64 j = 0; j < n - 1; j += 1) {
  for (int64 i = j + 1; i < n; i += 1) {
    A[i * A_dim1 + j] = 0.0;
  }
}`},
		{Name: "stride", Steps: "interchange(i, j)",
			Statements: "for i in 0..n for (int j = 1; j < m; j += 2) A[i][j] = 0;", Code: `
if (n >= 1) {
  for (int64 j = 1; j < m; j += 2) {
    for (int64 i = 0; i < n; i += 1) {
      A[i * A_dim1 + j] = 0.0;
    }
  }
}`},
		{Name: "falling stride", Steps: "reverse(i)",
			Statements: "for (int i = n; i >= 0; i -= 3) x[i] = 0;", Code: `
for (int64 i = n - 3 * floordiv(n, 3); i <= n; i += 3) {
  x[i] = 0.0;
}`},
		{Name: "tiles", Steps: "tile(i, j, 4, 8)",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
if (m >= 1) {
  for (int64 i_tile = 0; i_tile < floordiv(n + 3, 4); i_tile += 1) {
    for (int64 j_tile = 0; j_tile < floordiv(m + 7, 8); j_tile += 1) {
      for (int64 i = 4 * i_tile; i < min(4 * i_tile + 4, n); i += 1) {
        for (int64 j = 8 * j_tile; j < min(8 * j_tile + 8, m); j += 1) {
          A[i * A_dim1 + j] = x[j];
        }
      }
    }
  }
}`},
		{Name: "wavefront", Steps: "wavefront(i, j)",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
if (n >= 1 && m >= 1) {
  for (int64 wave = 0; wave < m + n - 1; wave += 1) {
    parallel for (int64 j = max(wave + 1 - n, 0); j < min(wave + 1, m); j += 1) {
      A[(wave - j) * A_dim1 + j] = x[j];
    }
  }
}`},
		{Name: "fusion of unequal loops", Steps: "fuse(S0.i, S1.i)",
			Statements: "for i in 0..n x[i] = 0; for i in 2..m y[i] = 1;", Code: `
int64 i = 0;
for (; i < 2 && i <= max(n - 1, m - 1); i += 1) {
  if (i < n) {
    x[i] = 0.0;
  }
  if (i >= 2 && i < m) {
    y[i] = 1.0;
  }
}
if (n >= 3 && m >= 3) {
  for (; i < min(n, m); i += 1) {
    x[i] = 0.0;
    y[i] = 1.0;
  }
}
for (; i <= max(n - 1, m - 1); i += 1) {
  if (i < n) {
    x[i] = 0.0;
  }
  if (i >= 2 && i < m) {
    y[i] = 1.0;
  }
}`},
		{Name: "collapsed triangle", Steps: "parallel(i, j)",
			Statements: "for i in 0..n for j in 0..i A[i][j] = 0;", Code: `
parallel for (int64 i = 1; i < n; i += 1) {
  for (int64 j = 0; j < n - 1; j += 1) {
    if (j < i) {
      A[i * A_dim1 + j] = 0.0;
    }
  }
}`},
		{Name: "unrolling with a remainder", Steps: "unroll(i, 2)",
			Statements: "for i in 0..n x[i] = 0;", Code: `
int64 i_block = 0;
if (n >= 2) {
  for (; i_block < floordiv(n, 2); i_block += 1) {
    x[2 * i_block] = 0.0;
    x[2 * i_block + 1] = 0.0;
  }
}
for (; i_block < floordiv(n + 1, 2); i_block += 1) {
  for (int64 i = 0; i < min(2, n - 2 * i_block); i += 1) {
    x[2 * i_block + i] = 0.0;
  }
}`},
	})
}

func TestBuffers(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "small on the stack", Steps: "tile(j, 8); pack(j_tile, x[j])",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
if (m >= 1) {
  for (int64 i = 0; i < n; i += 1) {
    for (int64 j_tile = 0; j_tile < floordiv(m + 7, 8); j_tile += 1) {
      float64 x_pack[8];
      for (int64 j = 8 * j_tile; j < min(8 * j_tile + 8, m); j += 1) {
        x_pack[j - 8 * j_tile] = x[j];
      }
      for (int64 j = 8 * j_tile; j < min(8 * j_tile + 8, m); j += 1) {
        A[i * A_dim1 + j] = x_pack[j - 8 * j_tile];
      }
    }
  }
}`},
		{Name: "one for each thread", Steps: "pack(i, x[j]); parallel(i)",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
heap x_pack[max(m, 1)], per thread: true
if (m >= 1) {
  parallel for (int64 i = 0; i < n; i += 1) {
    for (int64 j = 0; j < m; j += 1) {
      x_pack[j] = x[j];
    }
    for (int64 j = 0; j < m; j += 1) {
      A[i * A_dim1 + j] = x_pack[j];
    }
  }
}`},
		{Name: "no new threads inside a thread's buffer", Steps: "pack(i, x[j]); parallel(i); parallel(k)",
			Statements: "for i in 0..1 for k in 0..n for j in 0..m A[k][j] = x[j];", Code: `
heap x_pack[max(m, 1)], per thread: true
if (n >= 1 && m >= 1) {
  int64 i = 0;
  for (int64 j = 0; j < m; j += 1) {
    x_pack[j] = x[j];
  }
  for (int64 k = 0; k < n; k += 1) {
    for (int64 j = 0; j < m; j += 1) {
      A[k * A_dim1 + j] = x_pack[j];
    }
  }
}`},
		{Name: "contracted", Steps: "expand(g, i); tile(i, 4); distribute(i); contract(g_i, i_tile)",
			Statements: "for i in 0..n { g = x[i]; y[i] = g; }", Code: `
for (int64 i_tile = 0; i_tile < floordiv(n + 3, 4); i_tile += 1) {
  float64 g_i[4];
  for (int64 i = 4 * i_tile; i < min(4 * i_tile + 4, n); i += 1) {
    g_i[i - 4 * i_tile] = x[i];
  }
  if (n <= 4 * i_tile + 4) {
    float64 g_r = g;
    for (int64 i = n - 1; i < min(4 * i_tile + 4, n); i += 1) {
      g_r = g_i[i - 4 * i_tile];
    }
    g = g_r;
  }
  for (int64 i = 4 * i_tile; i < min(4 * i_tile + 4, n); i += 1) {
    y[i] = g_i[i - 4 * i_tile];
  }
}`},
		{Name: "wider than one user's point loop", Steps: "pack(i, x[j]); split(S0, j < 2); distribute(S0a.j); unroll(S0a.j, 2)",
			Statements: "for i in 0..n for j in 0..9 A[i][j] = x[j];", Code: `
for (int64 i = 0; i < n; i += 1) {
  float64 x_pack[9];
  for (int64 j = 0; j <= 8; j += 1) {
    x_pack[j] = x[j];
  }
  A[i * A_dim1] = x_pack[0];
  A[i * A_dim1 + 1] = x_pack[1];
  for (int64 j = 2; j <= 8; j += 1) {
    A[i * A_dim1 + j] = x_pack[j];
  }
}`},
	})
}

func TestRefusesOverflow(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "skews", Steps: "skew(j, i, 1000); skew(i, j, 1000); skew(j, i, 1000)",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
f.c:4:57: the loops around S0 could overflow 64 bits
  hint: use smaller factors in the plan`},
		{Name: "schedule", Steps: "schedule(i, [p], S0: [1000000000000000000i])",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
f.c:4:57: the loops around S0 could overflow 64 bits
  hint: use smaller factors in the plan`},
		{Name: "split", Steps: "split(S0, 1000000000000000000i > 999999999999999999j + 7n)",
			Statements: "for i in 0..n for j in 0..m A[i][j] = x[j];", Code: `
f.c:4:57: the loops around S0a could overflow 64 bits
  hint: use smaller factors in the plan`},
	})
}
