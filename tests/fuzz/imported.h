// What the targets of the two readers of networks share.
#pragma once

#include "fuzz.h"
#include "nn/imported/imported.h"
#include "tensor/memory.h"

// Reads a network, and runs it on a few rows. Any step may refuse, but none may crash.
template <class Read>
void fuzz_network(Read read) {
  using namespace kiln;
  constexpr double most_bytes = 1 << 22;
  const FileMemoryBudget budget(most_bytes);
  const auto read_and_run = [&] {
    const nn::ModulePointer module = nn::imported_module(read());
    const std::optional<nn::Ports> ports = nn::ports_of(*module);
    if (!ports) return expect(false, "an imported module has ports");
    Tensors inputs;
    for (nn::Port port : ports->inputs) {
      std::ranges::replace(port.sizes, -1, 3);
      tensor::check_dense_fits(port.sizes, port.type);
      inputs.push_back(at::ones(port.sizes, port.type));
    }
    expect(module->forward(inputs).size() == ports->outputs.size(), "each output has a result");
  };
  accepts<c10::Error>([&] { accepts<Error>(read_and_run); });
}
