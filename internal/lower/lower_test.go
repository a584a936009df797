package lower_test

import (
	"testing"

	"polyloop/internal/testregion"
)

func TestRegisters(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "accumulators stay across the driver", Steps: "jam(i, 2)",
			Statements: "for i in 0..2 for k in 0..n x[i] += A[i][k] * y[k];", Code: `
if (n >= 1) {
  float64 x_r = x[0];
  float64 x_r2 = x[1];
  for (int64 k = 0; k < n; k += 1) {
    float64 y_r = y[k];
    x_r = x_r + A[k] * y_r;
    x_r2 = x_r2 + A[k + A_dim1] * y_r;
  }
  x[0] = x_r;
  x[1] = x_r2;
}`},
		{Name: "a cell that another access may meet stays in memory", Steps: "",
			Statements: "for k in 0..n x[m] += x[k];", Code: `
for (int64 k = 0; k < n; k += 1) {
  x[m] = x[m] + x[k];
}`},
		{Name: "stores are forwarded and dropped", Steps: "unroll(k, 2)",
			Statements: "for i in 0..n for k in 0..2 x[i] += A[k][i];", Code: `
for (int64 i = 0; i < n; i += 1) {
  float64 t = x[i] + A[i];
  x[i] = t + A[i + A_dim1];
}`},
		{Name: "a guarded store stays a guarded store", Steps: "",
			Statements: "for k in 0..n if (x[k] > 0) y[0] = x[k];", Code: `
for (int64 k = 0; k < n; k += 1) {
  float64 x_r = x[k];
  if (x_r > 0.0) {
    y[0] = x_r;
  }
}`},
		{Name: "lanes of a sum are folded at the end", Steps: "vectorise(i, 4)",
			Statements: "for i in 0..8 u[0] += v[i];", Code: `
int32 u_r = u[0];
int32x4 u_r2 = splat(0);
for (int64 i_block = 0; i_block <= 1; i_block += 1) {
  u_r2 = u_r2 + v.lanes(4 * i_block, 1);
}
int32x4 u_r_r = u_r2;
int32x4 t = u_r_r + odd(u_r_r, u_r_r);
u_r = int32(uint32(u_r) + uint32(first(t + odd(t, t))));
u[0] = u_r;`},
	})
}

func TestMasks(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "last vector", Steps: "vectorise(i, 2)",
			Statements: "for i in 0..n x[i] = y[i] + i;", Code: `
int64 i_block = 0;
if (n >= 2) {
  for (; i_block < floordiv(n, 2); i_block += 1) {
    x.lanes(2 * i_block, 1) = y.lanes(2 * i_block, 1) + float64x2(splat(int32(2 * i_block)) + iota());
  }
}
for (; i_block < floordiv(n + 1, 2); i_block += 1) {
  x.lanes(2 * i_block, 1, 0, n - 2 * i_block) = y.lanes(2 * i_block, 1, 0, n - 2 * i_block) + float64x2(splat(int32(2 * i_block)) + iota());
}`},
		{Name: "conditional load", Steps: "vectorise(i, 2)",
			Statements: "for i in 0..2 x[i] = x[i] > 0 ? y[i] : 0;", Code: `
float64x2 x_r = x.lanes(0, 1);
x.lanes(0, 1) = x_r > splat(0.0) ? y.lanes(0, 1, x_r > splat(0.0)) : splat(0.0);`},
		{Name: "guarded store", Steps: "vectorise(i, 2)",
			Statements: "for i in 0..2 if (y[i] > 0) x[i] = 1;", Code: "x.lanes(0, 1, y.lanes(0, 1) > splat(0.0)) = splat(1.0);"},
		{Name: "conditional scalar", Steps: "vectorise(i, 2)",
			Statements: "g = y[9]; for i in 0..2 if (y[i] > 0) x[i] = g;", Code: `
g = y[9];
x.lanes(0, 1, y.lanes(0, 1) > splat(0.0)) = splat(g);`},
		{Name: "spare rows compute in vectors, which wrap", Steps: "tile(i, 2); jam(i, 2); vectorise(j, 4); pack(i_tile, u[i]); pack(S0.i_tile, N[k][i])",
			Statements: "for o in 0..n for i in 0..m for j in 0..4 for k in 0..n M[i][j] += u[i] * N[k][i];", Code: `
heap N_pack[max(n, 1) 2], per thread: false
if (m >= 1) {
  for (int64 o = 0; o < n; o += 1) {
    for (int64 i_tile = 0; i_tile < floordiv(m + 1, 2); i_tile += 1) {
      int32 u_pack[2];
      for (int64 i = 0; i < min(2, m - 2 * i_tile); i += 1) {
        u_pack[i] = u[2 * i_tile + i];
      }
      for (int64 k = 0; k < n; k += 1) {
        for (int64 i = 0; i < min(2, m - 2 * i_tile); i += 1) {
          N_pack[2 * k + i] = N[k * N_dim1 + 2 * i_tile + i];
        }
      }
      if (2 * i_tile + 2 <= m) {
        int32x4 m_r = M.lanes(2 * i_tile * M_dim1, 1);
        int32 u_r = u_pack[0];
        int32x4 m_r2 = M.lanes((2 * i_tile + 1) * M_dim1, 1);
        int32 u_r2 = u_pack[1];
        for (int64 k = 0; k < n; k += 1) {
          m_r = m_r + splat(u_r * N_pack[2 * k]);
          m_r2 = m_r2 + splat(u_r2 * N_pack[2 * k + 1]);
        }
        M.lanes(2 * i_tile * M_dim1, 1) = m_r;
        M.lanes((2 * i_tile + 1) * M_dim1, 1) = m_r2;
      } else {
        int32x4 m_r3 = M.lanes(2 * i_tile * M_dim1, 1, 0, 2 * i_tile < m ? 4 : 0);
        int32 u_r3 = u_pack[0];
        int32x4 m_r4 = M.lanes((2 * i_tile + 1) * M_dim1, 1, 0, 2 * i_tile + 2 <= m ? 4 : 0);
        int32 u_r4 = u_pack[1];
        for (int64 k = 0; k < n; k += 1) {
          m_r3 = m_r3 + splat(u_r3) * splat(N_pack[2 * k]);
          m_r4 = m_r4 + splat(u_r4) * splat(N_pack[2 * k + 1]);
        }
        M.lanes(2 * i_tile * M_dim1, 1, 0, 2 * i_tile < m ? 4 : 0) = m_r3;
        M.lanes((2 * i_tile + 1) * M_dim1, 1, 0, 2 * i_tile + 2 <= m ? 4 : 0) = m_r4;
      }
    }
  }
}`},
	})
}

func TestTransposition(t *testing.T) {
	testregion.ExpectCode(t, []testregion.Example{
		{Name: "loads", Steps: "vectorise(j, 2); jam(i, 2)",
			Statements: "for i in 0..2 for j in 0..2 A[i][j] = B[j][i];", Code: `
float64x2 b_r = B.lanes(0, 1);
float64x2 b_r2 = B.lanes(B_dim1, 1);
A.lanes(0, 1) = even(b_r, b_r2);
A.lanes(A_dim1, 1) = odd(b_r, b_r2);`},
		{Name: "stores", Steps: "vectorise(j, 2); jam(i, 2)",
			Statements: "for i in 0..2 for j in 0..2 A[j][i] = B[i][j];", Code: `
float64x2 b_r = B.lanes(0, 1);
float64x2 b_r2 = B.lanes(B_dim1, 1);
A.lanes(0, 1) = even(b_r, b_r2);
A.lanes(A_dim1, 1) = odd(b_r, b_r2);`},
	})
}
