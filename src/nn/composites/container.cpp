// Containers that run their children one after another.
// Each counts its children before it starts, since a callback may add more.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"

namespace kiln::nn {
namespace {

struct Sequential {
  static constexpr InputCount inputs{1, 8};

  std::string name_child(const Module& parent, const Module& child) const {
    check_can_run(parent, child);
    return own_name_or(child, next_position(parent));
  }

  size_t most_inputs(const Module& module) const {
    return module.children().empty() ? inputs.most : module.child(0).most_inputs();
  }

  Tensors forward(Module& module, Tensors values) const {
    if (module.children().empty()) return {values.front()};
    for (size_t i = 0, count = module.children().size(); i < count; ++i) {
      if (i > 0 && values.size() > 1) {
        const Kind& kind = module.child(i - 1).kind();
        if (!kind.has(Trait::recurrent)) {
          fail(kind.name, " gives several results, so it must come last");
        }
        values.resize(1);  // pass on the output, and drop the recurrent state
      }
      values = module.child(i).forward(values);
    }
    return values;
  }
};

template <bool keeps_names>
struct SequenceChain {
  static constexpr InputCount inputs{1, 8};

  std::string name_child(const Module& parent, const Module& child) const {
    check_is_sequence(parent, child);
    return keeps_names ? own_name_or(child, next_position(parent)) : next_position(parent);
  }

  Tensor forward(Module& module, Tensors values) const {
    for (size_t i = 0, count = module.children().size(); i < count; ++i) {
      const auto taken = std::min(values.size(), module.child(i).most_inputs());
      values[0] = run_for_one(module.child(i), {values.begin(), values.begin() + taken});
    }
    return values[0];
  }
};

struct NBeats {
  std::string name_child(const Module& parent, const Module& child) const {
    if (!child.kind().has(Trait::list)) check_is_sequence(parent, child);
    return next_position(parent);
  }

  Tensor forward(Module& module, Tensor residue) const {
    Tensor forecast;
    run_blocks(module, residue, forecast);
    if (!forecast.defined()) fail("nbeats has no blocks");
    return forecast;
  }

  static void run_blocks(Module& stack, Tensor& residue, Tensor& forecast) {
    for (size_t i = 0, count = stack.children().size(); i < count; ++i) {
      Module& block = stack.child(i);
      if (block.kind().has(Trait::list)) {
        run_blocks(block, residue, forecast);
        continue;
      }
      const Tensors pair = block.forward({residue});
      if (pair.size() != 2) {
        fail("a block of nbeats must give a backcast and a forecast, as a fork does, got ",
             counted(pair.size(), "result"));
      }
      residue = residue - pair[0];
      forecast = forecast.defined() ? forecast + pair[1] : pair[1];
    }
  }
};

}  // namespace

void add_containers(Kinds& kinds) {
  kinds.push_back(declare<Sequential>("sequential", "torch.nn.Sequential")
                      .with(Trait::sequence, Trait::transparent));
  kinds.push_back(declare<Sequential>("seqnest", "torch.nn.Sequential").with(Trait::sequence));
  kinds.push_back(declare<SequenceChain<true>>("seqdict", "")
                      .described("Runs named sequentials in turn, and gives each as many of the "
                                 "further inputs as it takes."));
  kinds.push_back(declare<SequenceChain<false>>("seqlist", "")
                      .described("Runs numbered sequentials in turn, and gives each as many of the "
                                 "further inputs as it takes."));
  kinds.push_back(declare<NBeats>("nbeats", "")
                      .described("N-BEATS: subtracts each block's backcast from the next block's "
                                 "input, and sums the blocks' forecasts."));
}

}  // namespace kiln::nn
