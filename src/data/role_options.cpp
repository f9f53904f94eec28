#include "data/role_options.h"

namespace kiln::data {

const args::Signature& roles_signature() {
  using args::option;
  static const args::Signature signature = args::describe<Roles>({
      option("x", &Roles::x, "feature columns; by default those with no other part, keys aside"),
      option("y", &Roles::y, "target columns; by default the last with no other part"),
      option("by", &Roles::by, "columns whose values make a group"),
      option("time", &Roles::time, "the column that orders each group, and places the split"),
      option("weight", &Roles::weight, "the column that weighs each row"),
      option("window", &Roles::window, "rows of its group in each input, ending with the row's own")
          .at_least(1)
          .at_most(1 << 20),
      option("encode", &Roles::encode,
             "encodings by column: standard, raw, change, log, logreturn, robust, quantile, "
             "withingroup, isnull, timeofday, dayofweek, onehot or index"),
      option("nulls", &Roles::nulls, "what to do with a null or infinite feature")
          .one_of({"error", "drop", "mean", "fill"}),
      option("scaleby", &Roles::scaleby,
             "the column whose values are the groups of withingroup; by default that of by"),
      option("mincount", &Roles::mincount,
             "a category with fewer training rows than this is encoded as an unseen one")
          .at_least(1),
      option("partial", &Roles::partial, "train on a row's other targets where some are null"),
      option("outputs", &Roles::outputs,
             "with a loss function: the number of outputs, which predict gives as they are")
          .at_least(1)
          .at_most(1 << 24),
  });
  return signature;
}

}  // namespace kiln::data
