/* A quantised matrix times a vector. */
#include "bench.h"

__attribute__((noinline))
void kernel(int m, int n, const int8_t *a, const int8_t *x, int32_t *y)
{
#pragma scop
    for (int i = 0; i < m; i++) {
        int32_t sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int m = bench_size(8192, 21);
    int n = bench_size(8192, 83);
    int reps = bench_repeats(40000);

    size_t a_len = (size_t)m * n;
    size_t x_len = (size_t)n;
    size_t y_len = (size_t)m;
    int8_t *a = bench_alloc(a_len, sizeof *a);
    int8_t *x = bench_alloc(x_len, sizeof *x);
    int32_t *y = bench_alloc(y_len, sizeof *y);

    while (bench_next_run()) {
        bench_fill_i8(a, a_len, 1, -100, 100);
        bench_fill_i8(x, x_len, 2, -100, 100);
        bench_fill_i32(y, y_len, 3, 0, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(m, n, a, x, y);
        bench_stop();
    }

    bench_checksum(y, y_len * sizeof *y);
    bench_report();
    free(a);
    free(x);
    free(y);
    return 0;
}
