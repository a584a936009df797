/* One step of all-pairs shortest paths: a product that takes minima of sums. */
#include "bench.h"

__attribute__((noinline))
void kernel(int n, const float *a, const float *b, float *best)
{
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                float via = a[i * n + k] + b[k * n + j];
                if (via < best[i * n + j])
                    best[i * n + j] = via;
            }
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int n = bench_size(700, 37);
    int reps = bench_repeats(500);

    size_t a_len = (size_t)n * n;
    size_t b_len = (size_t)n * n;
    size_t best_len = (size_t)n * n;
    float *a = bench_alloc(a_len, sizeof *a);
    float *b = bench_alloc(b_len, sizeof *b);
    float *best = bench_alloc(best_len, sizeof *best);

    while (bench_next_run()) {
        bench_fill_f32(a, a_len, 1, 0, 1);
        bench_fill_f32(b, b_len, 2, 0, 1);
        bench_fill_f32(best, best_len, 3, 0, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(n, a, b, best);
        bench_stop();
    }

    bench_checksum(best, best_len * sizeof *best);
    bench_report();
    free(a);
    free(b);
    free(best);
    return 0;
}
