/* Adds to the cells of a table that a mask selects, and touches no others. */
#include "bench.h"

__attribute__((noinline))
void kernel(int m, int n, const int32_t *mask, const float *x, float *y)
{
#pragma scop
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            if (mask[i * n + j] > 0)
                y[i * n + j] += x[i * n + j];
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int m = bench_size(4000, 21);
    int n = bench_size(4000, 45);
    int reps = bench_repeats(10000);

    size_t mask_len = (size_t)m * n;
    size_t x_len = (size_t)m * n;
    size_t y_len = (size_t)m * n;
    int32_t *mask = bench_alloc(mask_len, sizeof *mask);
    float *x = bench_alloc(x_len, sizeof *x);
    float *y = bench_alloc(y_len, sizeof *y);

    while (bench_next_run()) {
        bench_fill_i32(mask, mask_len, 1, -1, 1);
        bench_fill_f32(x, x_len, 2, -1, 1);
        bench_fill_f32(y, y_len, 3, -1, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(m, n, mask, x, y);
        bench_stop();
    }

    bench_checksum(y, y_len * sizeof *y);
    bench_report();
    free(mask);
    free(x);
    free(y);
    return 0;
}
