/* Times isl on recorded operations, for BenchmarkRecorded.
 *
 * Each input line has an operation, the number of last variables that it acts on, and one or two
 * sets, separated by tabs. The output is the processor time of the operations alone, in
 * nanoseconds, and the number that answered yes. isl caches what it learns about a set, so each
 * is read afresh. What isl simplifies while it reads is not counted. */
#define _POSIX_C_SOURCE 200809L
#include <isl/aff.h>
#include <isl/ctx.h>
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/val.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  char name[16];
  int last;
  isl_set *a, *b;
} operation;

/* Returns the answer to a question, or 0 for an operation that gives a set. */
static int run(const operation *op) {
  int first = isl_set_dim(op->a, isl_dim_set) - op->last, yes = 0;
  isl_set *a = isl_set_copy(op->a), *b = isl_set_copy(op->b);
#define ON(text) else if (strcmp(op->name, text) == 0)
  if (strcmp(op->name, "empty") == 0) yes = isl_set_is_empty(a);
  ON("subset") yes = isl_set_is_subset(a, b);
  ON("subtract") a = isl_set_subtract(a, isl_set_copy(b));
  ON("gist") a = isl_set_gist(a, isl_set_copy(b));
  ON("simplify") a = isl_set_remove_redundancies(a);
  ON("coalesce") a = isl_set_coalesce(a);
  ON("hull") a = isl_set_from_basic_set(isl_set_simple_hull(a));
  ON("shadow") a = isl_set_remove_redundancies(isl_set_remove_dims(a, isl_dim_set, first, op->last));
  ON("eliminate") a = isl_set_compute_divs(isl_set_project_out(a, isl_dim_set, first, op->last));
  ON("lexmax") a = isl_set_lexmax(isl_set_move_dims(a, isl_dim_param, 0, isl_dim_set, 0, first));
  ON("min") {
    isl_aff *last = isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(a)), isl_dim_set, first);
    isl_val *least = isl_set_min_val(a, last);
    yes = isl_val_is_int(least);
    isl_val_free(least);
    isl_aff_free(last);
  }
  else abort();
  isl_set_free(a);
  isl_set_free(b);
  return yes;
}

static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec * 1000000000LL + t.tv_nsec;
}

int main(void) {
  isl_ctx *ctx = isl_ctx_alloc();
  operation *ops = NULL;
  char *line = NULL;
  size_t capacity = 0;
  int count = 0, yes = 0;
  for (; getline(&line, &capacity, stdin) > 0; count++) {
    ops = realloc(ops, (count + 1) * sizeof *ops);
    snprintf(ops[count].name, sizeof ops->name, "%s", strtok(line, "\t"));
    ops[count].last = atoi(strtok(NULL, "\t"));
    ops[count].a = isl_set_read_from_str(ctx, strtok(NULL, "\t\n"));
    const char *second = strtok(NULL, "\t\n");
    ops[count].b = second ? isl_set_read_from_str(ctx, second) : NULL;
  }
  long long start = now();
  for (int i = 0; i < count; i++)
    yes += run(&ops[i]);
  printf("%lld %d\n", now() - start, yes);
  return 0;
}
