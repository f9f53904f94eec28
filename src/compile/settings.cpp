#include "compile/settings.h"

namespace kiln::compile {

plan::Options Settings::plan_options() const {
  plan::Options options{.max_groups = maxgroups, .measures_drift = drift};
  if (columns) options.columns = columns->names;
  if (bad) options.skips_bad_rows = *bad == "skip";
  if (leap) {
    const auto* span = std::get_if<std::chrono::nanoseconds>(&*leap);
    options.leap = {span ? static_cast<double>(span->count()) : std::get<double>(*leap),
                    span != nullptr};
  }
  return options;
}

const args::Signature& settings_signature() {
  using args::option;
  static const args::Signature signature = args::describe<Settings>({
      option("size", &Settings::size,
             "the shape of one input, unless a table or an imported file has fixed it")
          .at_least(1),
      option("weights", &Settings::weights, "how weights are stored")
          .one_of({"float", "bfloat16", "int8"}),
      option("window", &Settings::window,
             "feed such a module one row at a time, and give it the latest so many")
          .at_least(1)
          .at_most(1 << 20),
      option("carry", &Settings::carry,
             "recurrent layers keep their state, and take one step for each row"),
      option("probabilities", &Settings::probabilities,
             "give what `probabilities` gives, and not what `predict` does"),
      option("device", &Settings::device, "a GPU on which to replay the network as a graph"),
      option("trace", &Settings::trace, "record callback modules, so that the plan runs no q"),
      option("arithmetic", &Settings::arithmetic, "the type in which to multiply by weights")
          .one_of({"float", "bfloat16", "int8"}),
      option("columns", &Settings::columns,
             "a table's column names in order, or its schema: score then reads a list as a row of "
             "that table, or as its columns"),
      option("bad", &Settings::bad,
             "for a row with a null or a time out of order: signal an error, as by default, or "
             "skip it")
          .one_of({"error", "skip"}),
      option("leap", &Settings::leap, "a row whose time is further ahead than this is bad")
          .above(0),
      option("maxgroups", &Settings::maxgroups, "past so many groups, forget the idlest")
          .at_least(1),
      option("drift", &Settings::drift, "have health compare the features with those of training"),
  });
  return signature;
}

}  // namespace kiln::compile
