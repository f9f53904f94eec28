/* Scores Kiln's saved plans from C, with no q and no libtorch. Link with -lkilnscore, or with the
 * CMake package KilnScore's target Kiln::score.
 *
 * A function that fails gives NULL or -1 and changes nothing, and kiln_error says why. Any number
 * of threads may use one plan. The library starts none.
 */
#ifndef KILNSCORE_H
#define KILNSCORE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(modernize-use-using) */

typedef struct kiln_plan kiln_plan;

/* q's types, by q's numbers. Nulls are q's too: NaN, the lowest integer, and the empty string. */
enum {
  KILN_BOOLEAN = 1,    /* uint8_t */
  KILN_GUID = 2,       /* 16 bytes */
  KILN_BYTE = 4,       /* uint8_t */
  KILN_SHORT = 5,      /* int16_t */
  KILN_INT = 6,        /* int32_t */
  KILN_LONG = 7,       /* int64_t */
  KILN_REAL = 8,       /* float */
  KILN_FLOAT = 9,      /* double */
  KILN_CHAR = 10,      /* char */
  KILN_SYMBOL = 11,    /* const char*, to any string that ends in a zero */
  KILN_TIMESTAMP = 12, /* int64_t nanoseconds from 2000 */
  KILN_MONTH = 13,     /* int32_t months from 2000 */
  KILN_DATE = 14,      /* int32_t days from 2000 */
  KILN_DATETIME = 15,  /* double days from 2000 */
  KILN_TIMESPAN = 16,  /* int64_t nanoseconds */
  KILN_MINUTE = 17,    /* int32_t */
  KILN_SECOND = 18,    /* int32_t */
  KILN_TIME = 19       /* int32_t milliseconds */
};

typedef struct {
  const char* name;
  int type;
  int64_t width;     /* of a cell that is a vector, and 0 for atoms */
  const void* items; /* row after row */
} kiln_column;

/* As q's `health` gives them. `early` is its `short`. */
typedef struct {
  int64_t scored, early, skipped, nulls, late, leaps, unseen, forgotten, swaps;
  int64_t groups, waiting, bytes;
} kiln_counts;

/* Why this thread's last call failed, or what its last kiln_swap could not keep. */
const char* kiln_error(void);

kiln_plan* kiln_load(const char* file);
int kiln_save(const char* file, kiln_plan* plan);
void kiln_free(kiln_plan* plan);

/* Scores rows with a fitted model's plan. The columns are found by name, and others are ignored.
 * `results` has room for `width` numbers for each row, and that must be kiln_result_width. They
 * are in the target's own units, or a class's position, or NaN for a row with no score. */
int kiln_score(kiln_plan* plan, const kiln_column* columns, int column_count, int64_t rows,
               double* results, int64_t width);
/* The same, but leaves the plan as it was. */
int kiln_peek(kiln_plan* plan, const kiln_column* columns, int column_count, int64_t rows,
              double* results, int64_t width);
int64_t kiln_result_width(kiln_plan* plan);
/* The name of a class, by its target's position and its own. It lasts as long as the process. */
const char* kiln_class_name(kiln_plan* plan, int target, int position);

/* Scores `count` inputs with the plan of a module that was not fitted to a table. Each input and
 * output of the network is a column, in order and with any name, of KILN_REAL or, for indices,
 * KILN_INT. Its width is the number of values for one input. The outputs' items are written. */
int kiln_score_arrays(kiln_plan* plan, const kiln_column* inputs, int input_count, int64_t count,
                      const kiln_column* outputs, int output_count);

/* Gives the number of groups that still wait. A negative budget sets no limit. */
int64_t kiln_prepare(kiln_plan* plan, int64_t budget_nanoseconds);
/* Gives the number of things that could not be kept, which kiln_error then lists. */
int kiln_swap(kiln_plan* plan, kiln_plan* retrained);
int kiln_forget(kiln_plan* plan);
int kiln_health(kiln_plan* plan, kiln_counts* counts);

/* NOLINTEND(modernize-use-using) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
