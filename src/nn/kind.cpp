#include "nn/kind.h"

#include "nn/composites/catalog.h"
#include "nn/imported/imported.h"
#include "nn/layers/catalog.h"
#include "nn/losses/catalog.h"

namespace kiln::nn {
namespace {

Kinds gather_kinds(std::initializer_list<void (*)(Kinds&)> sources) {
  Kinds kinds;
  for (const auto add : sources) add(kinds);
  std::ranges::sort(kinds, {}, &Kind::name);
  return kinds;
}

}  // namespace

const Kinds& module_kinds() {
  static const Kinds kinds = gather_kinds({add_layers, add_composites, add_imported});
  return kinds;
}

const Kinds& loss_kinds() {
  static const Kinds kinds = gather_kinds({add_losses});
  return kinds;
}

}  // namespace kiln::nn
