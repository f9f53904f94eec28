#include "nn/bidirectional.h"

#include "args/option_values.h"
#include "nn/kind.h"

namespace kiln::nn {

void warn_of_unfinished_directions(Module& root) {
  std::optional<int64_t> time_dim;  // set while the data is a bidirectional layer's output
  for (const Node& node : root.nodes()) {
    const Kind& kind = node.module->kind();
    if (kind.has(Trait::recurrent)) {
      const args::OptionValues options(kind.signature, node.module->options());
      time_dim.reset();
      if (options.flag("bi")) time_dim = options.flag("batchfirst") ? 1 : 0;
    } else if (kind.takes_last_step) {
      const std::optional<int64_t> dim = std::exchange(time_dim, std::nullopt);
      if (!dim || !kind.takes_last_step(*node.module, *dim)) continue;
      TORCH_WARN(kind.name,
                 " follows a bidirectional layer, whose backward direction has seen only ",
                 "one row at the last step: for the final state of each direction, use laststep ",
                 "with its option bi");
    } else if (kind.has(Trait::mixes_steps)) {
      time_dim.reset();  // these layers mix the other steps into the last
    }
  }
}

}  // namespace kiln::nn
