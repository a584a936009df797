/* Answers questions about sets and maps with isl, for comparison in tests.
 *
 * Each input line has four fields separated by tabs: an operation, two operands
 * (the second may be unused) and a claimed result. Each output line has a verdict
 * (same, different or undecided), a tab and isl's own result. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static isl_ctx *ctx;

static isl_union_set *set(const char *text) { return isl_union_set_read_from_str(ctx, text); }
static isl_union_map *map(const char *text) { return isl_union_map_read_from_str(ctx, text); }

static void answer(isl_bool same, const char *result) {
  const char *verdict = same == isl_bool_true ? "same" : "different";
  if (isl_ctx_last_error(ctx) == isl_error_quota)
    verdict = "undecided";
  printf("%s\t%s\n", verdict, result ? result : "error");
}

static void answer_set(isl_union_set *result, const char *claim) {
  isl_union_set *claimed = set(claim);
  char *text = isl_union_set_to_str(result);
  answer(isl_union_set_is_equal(result, claimed), text);
  free(text);
  isl_union_set_free(result);
  isl_union_set_free(claimed);
}

static void answer_map(isl_union_map *result, const char *claim) {
  isl_union_map *claimed = map(claim);
  char *text = isl_union_map_to_str(result);
  answer(isl_union_map_is_equal(result, claimed), text);
  free(text);
  isl_union_map_free(result);
  isl_union_map_free(claimed);
}

static void answer_subset(isl_union_set *a, isl_union_set *b, const char *claim) {
  isl_bool subset = isl_union_set_is_subset(a, b);
  const char *text = subset == isl_bool_error ? "error" : subset ? "true" : "false";
  answer(isl_bool_ok(strcmp(text, claim) == 0), text);
  isl_union_set_free(a);
  isl_union_set_free(b);
}

static void run(const char *op, const char *a, const char *b, const char *claim) {
#define ON(name) else if (strcmp(op, name) == 0)
  if (strcmp(op, "subset") == 0) answer_subset(set(a), set(b), claim);
  ON("set") answer_set(set(a), claim);
  ON("intersect") answer_set(isl_union_set_intersect(set(a), set(b)), claim);
  ON("subtract") answer_set(isl_union_set_subtract(set(a), set(b)), claim);
  ON("apply") answer_set(isl_union_set_apply(set(a), map(b)), claim);
  ON("domain") answer_set(isl_union_map_domain(map(a)), claim);
  ON("range") answer_set(isl_union_map_range(map(a)), claim);
  ON("deltas") answer_set(isl_union_map_deltas(map(a)), claim);
  ON("inverse") answer_map(isl_union_map_reverse(map(a)), claim);
  ON("then") answer_map(isl_union_map_apply_range(map(a), map(b)), claim);
  ON("intersect_range") answer_map(isl_union_map_intersect_range(map(a), set(b)), claim);
  ON("lexmin") answer_map(isl_union_map_lexmin(map(a)), claim);
  ON("lexmax") answer_map(isl_union_map_lexmax(map(a)), claim);
  else answer(isl_bool_false, "unknown operation");
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  ctx = isl_ctx_alloc();
  isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(ctx, 500000);
  while (getline(&line, &capacity, stdin) > 0) {
    const char *op = strtok(line, "\t");
    const char *a = strtok(NULL, "\t");
    const char *b = strtok(NULL, "\t");
    isl_ctx_reset_error(ctx);
    isl_ctx_reset_operations(ctx);
    run(op, a, b, strtok(NULL, "\n"));
  }
  free(line);
  isl_ctx_free(ctx);
  return 0;
}
