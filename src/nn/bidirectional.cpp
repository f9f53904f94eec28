#include "nn/bidirectional.h"

#include "args/option_values.h"
#include "nn/kind.h"

namespace kiln::nn {

void warn_of_unfinished_directions(Module& root) {
  std::optional<int64_t> time_dim;  // set while the data is a bidirectional layer's output
  for (const Node& node : root.nodes()) {
    const std::string& name = node.module->kind().name;
    const args::OptionValues options(node.module->kind().signature, node.module->options());
    if (name == "lstm" || name == "gru" || name == "rnn") {
      time_dim.reset();
      if (options.flag("bi")) time_dim = options.flag("batchfirst") ? 1 : 0;
    } else if (name == "laststep" || name == "select") {
      const bool takes_last =
          name == "select" ? options.integer("ind") == -1 && options.integer("dim") == time_dim
                           : !options.flag("bi");
      if (!std::exchange(time_dim, std::nullopt) || !takes_last) continue;
      TORCH_WARN(name, " follows a bidirectional layer, whose backward direction has seen only ",
                 "one row at the last step: for the final state of each direction, use laststep ",
                 "with its option bi");
    } else if (name.ends_with("attention") || name.ends_with("conv1d") ||
               name.starts_with("encoder")) {
      time_dim.reset();  // these layers mix the other steps into the last
    }
  }
}

}  // namespace kiln::nn
