// Purging, for the option `gap`: which training rows are left out because their targets may look
// ahead into validation rows. The training rows may come in chunks, and the validation rows may lie
// anywhere among them in time.
#pragma once

#include "args/duration.h"
#include "data/split.h"

namespace kiln::data {

// A number of rows in each group, or a length of time.
using Gap = std::variant<int64_t, std::chrono::nanoseconds>;

// Tables that are read one at a time. If a single table is split, it serves as both the training
// and the validation tables.
struct SplitTables {
  int64_t count;
  std::function<std::shared_ptr<const SplitTable>(int64_t index)> read;
};

class Purge {
 public:
  virtual ~Purge() = default;
  // Marks the rows to leave out of one of the training tables.
  virtual void apply(int64_t index, SplitTable& training) const = 0;
};

// Reads the validation tables, and as many of the training tables as it must.
std::unique_ptr<const Purge> plan_purge(const Roles& roles, Gap gap, const SplitTables& training,
                                        const SplitTables& validation);

}  // namespace kiln::data
