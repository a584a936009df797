/* Explicit diffusion on a square grid, between two planes that swap roles. */
#include "bench.h"

__attribute__((noinline))
void kernel(int steps, int n, float *u)
{
#pragma scop
    for (int t = 0; t < steps; t++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                u[((t + 1) % 2 * n + y) * n + x] =
                    0.25f * (u[(t % 2 * n + y - 1) * n + x] + u[(t % 2 * n + y + 1) * n + x] +
                             u[(t % 2 * n + y) * n + x - 1] + u[(t % 2 * n + y) * n + x + 1]);
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int steps = bench_size(200, 9);
    int n = bench_size(1500, 43);
    int reps = bench_repeats(2000);

    size_t u_len = (size_t)2 * n * n;
    float *u = bench_alloc(u_len, sizeof *u);

    while (bench_next_run()) {
        bench_fill_f32(u, u_len, 1, 0, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(steps, n, u);
        bench_stop();
    }

    bench_checksum(u, u_len * sizeof *u);
    bench_report();
    free(u);
    return 0;
}
