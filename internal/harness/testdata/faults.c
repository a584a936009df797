/* Two plain functions, and versions of them by hand. */
#include <omp.h>
#include <stdlib.h>

typedef struct { int n; double scale, *x; } vector;

void axpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}

void unrolled(int n, float a, const float *x, float *y) {
  int i = 0;
  for (; i + 2 <= n; i += 2)
    y[i] += a * x[i], y[i + 1] += a * x[i + 1];
  while (i < n)
    y[i] += a * x[i], i++;
}

void off_by_one(int n, float a, const float *x, float *y) { axpy(n - 1, a, x + 1, y + 1); }

void no_remainder(int n, float a, const float *x, float *y) { axpy(n < 32 ? n : n & ~15, a, x, y); }

void writes_past(int n, float a, const float *x, float *y) { axpy(n, a, x, y), y[n + 1] = 0; }

void writes_before(int n, float a, const float *x, float *y) { axpy(n, a, x, y), y[-1] = 0; }

void reads_past(int n, float a, const float *x, float *y) { axpy(n, a, x, y), (void)*(const volatile float *)(x + n); }

void writes_input(int n, float a, const float *x, float *y) { axpy(n, a, x, y), *(float *)x = 0; }

void needs_even_threads(int n, float a, const float *x, float *y) {
#pragma omp parallel
  {
    int share = n / omp_get_num_threads(), first = share * omp_get_thread_num();
    axpy(share + (omp_get_thread_num() == omp_get_num_threads() - 1 ? n % 2 * (omp_get_num_threads() > 1) : 0), a, x + first, y + first);
  }
}

void crashes(int n, float a, const float *x, float *y) { n == 0 ? axpy(n, a, x, y) : abort(); }

void exits(int n, float a, const float *x, float *y) { exit(0); }

void hangs(int n, float a, const float *x, float *y) {
  extern int pause(void);
  pause();
}

double total(const vector *v) {
  double sum = 0;
  int last = v->n - 1;
  for (int i = 0; i <= last; i++)
    sum += v->x[i];
  return v->scale * sum;
}

double reassociated(const vector *v) {
  double sum = 0;
  for (int i = v->n; i-- > 0;)
    sum += v->x[i];
  return v->scale * sum;
}

double drops_a_term(const vector *v) { return total(&(vector){v->n - (v->n > 40), v->scale, v->x}); }

/* Its loops say less than it touches. */
void bordered(int n, const int *in, int *out) {
  for (int i = 1; i < n; i++)
    out[i] = in[i - 1];
  out[n + 3] = in[n + 5];
}

void borderless(int n, const int *in, int *out) {
  for (int i = 1; i < n; i++)
    out[i] = in[i - 1];
}
