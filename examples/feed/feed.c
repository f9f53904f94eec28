/* A feed handler in C that scores each trade as it arrives, with no q and no libtorch.
 *
 * Usage: feed PLAN <trades
 *
 * Each line of the input is a trade: nanoseconds since midnight, symbol, price and size. The plan
 * is one that reads the columns time, sym, price and size, and predicts one number.
 */
#include <inttypes.h>
#include <kilnscore.h>
#include <stdio.h>

static int report_failure(void) {
  fprintf(stderr, "feed: %s\n", kiln_error());
  return 1;
}

static int score_trades(kiln_plan* plan) {
  int64_t time = 0, size = 0;
  double price = 0, score = 0;
  char line[256], name[64];
  const char* sym = name;
  /* The columns point at the variables, so they are described only once. */
  const kiln_column columns[] = {{"time", KILN_TIMESPAN, 0, &time},
                                 {"sym", KILN_SYMBOL, 0, &sym},
                                 {"price", KILN_FLOAT, 0, &price},
                                 {"size", KILN_LONG, 0, &size}};

  for (int64_t number = 1; fgets(line, sizeof line, stdin); ++number) {
    char extra = 0;
    if (sscanf(line, " %c", &extra) != 1) continue;
    if (sscanf(line, "%" SCNd64 " %63s %lf %" SCNd64 " %c", &time, name, &price, &size, &extra) !=
        4) {
      fprintf(stderr, "feed: line %" PRId64 " is not: time symbol price size\n", number);
      return 1;
    }
    if (kiln_score(plan, columns, 4, 1, &score, 1) != 0) return report_failure();
    printf("%s %.9g\n", sym, score);
    fflush(stdout);
    /* The answer is out, so now is the time for the work that the next tick can be spared. */
    if (kiln_prepare(plan, -1) < 0) return report_failure();
  }
  return 0;
}

int main(int count, char** arguments) {
  if (count != 2) {
    fprintf(stderr, "Usage: feed PLAN <trades\n");
    return 2;
  }
  kiln_plan* plan = kiln_load(arguments[1]);
  if (!plan) return report_failure();
  const int status = score_trades(plan);
  kiln_free(plan);
  return status;
}
