/* Successive over-relaxation: each point uses its neighbours' newest values. */
#include "bench.h"

__attribute__((noinline))
void kernel(int sweeps, int n, double *u)
{
#pragma scop
    for (int s = 0; s < sweeps; s++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                u[y * n + x] = 0.3 * (u[(y - 1) * n + x] + u[y * n + x - 1] + u[y * n + x + 1] +
                                      u[(y + 1) * n + x]) - 0.2 * u[y * n + x];
#pragma endscop
}

int main(int argc, char **argv)
{
    bench_init(argc, argv);
    int sweeps = bench_size(40, 5);
    int n = bench_size(1200, 45);
    int reps = bench_repeats(500);

    size_t u_len = (size_t)n * n;
    double *u = bench_alloc(u_len, sizeof *u);

    while (bench_next_run()) {
        bench_fill_f64(u, u_len, 1, 0, 1);
        bench_start();
        for (int r = 0; r < reps; r++)
            kernel(sweeps, n, u);
        bench_stop();
    }

    bench_checksum(u, u_len * sizeof *u);
    bench_report();
    free(u);
    return 0;
}
