/* A second-order recursive filter on each of several channels. */
#include "bench.h"

__attribute__((noinline))
void kernel(int channels, int n, const float *x, float *y)
{
#pragma scop
    for (int c = 0; c < channels; c++)
        for (int i = 2; i < n; i++)
            y[c * n + i] = 0.3f * x[c * n + i] + 0.2f * x[c * n + i - 1]
                         + 0.5f * y[c * n + i - 1] - 0.1f * y[c * n + i - 2];
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int channels = bench_size(64, 19);
    int n = bench_size(400000, 75);
    int reps = bench_repeats(5000);

    size_t x_len = (size_t)channels * n;
    size_t y_len = (size_t)channels * n;
    float *x = bench_alloc(x_len, sizeof *x);
    float *y = bench_alloc(y_len, sizeof *y);

    while (bench_next_run()) {
        bench_fill_f32(x, x_len, 1, -1, 1);
        bench_fill_f32(y, y_len, 2, -1, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(channels, n, x, y);
        bench_stop();
    }

    bench_checksum(y, y_len * sizeof *y);
    bench_report();
    free(x);
    free(y);
    return 0;
}
