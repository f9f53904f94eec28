#include "compile/settings.h"

namespace kiln::compile {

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
  });
  return signature;
}

}  // namespace kiln::compile
