#ifndef MATRIX_H
#define MATRIX_H

/* c += a * b, for n by n matrices. */
void multiply(int n, const double *a, const double *b, double *c);

#endif
