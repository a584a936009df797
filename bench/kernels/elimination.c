/* Gaussian elimination without pivoting, in place. */
#include "bench.h"

__attribute__((noinline))
void kernel(int n, double *a)
{
#pragma scop
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int n = bench_size(1300, 77);
    int reps = bench_repeats(1);

    size_t a_len = (size_t)n * n;
    double *a = bench_alloc(a_len, sizeof *a);

    while (bench_next_run()) {
        bench_fill_f64(a, a_len, 1, -1, 1);
        for (int i = 0; i < n; i++)
            a[i * n + i] += n;
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(n, a);
        bench_stop();
    }

    bench_checksum(a, a_len * sizeof *a);
    bench_report();
    free(a);
    return 0;
}
