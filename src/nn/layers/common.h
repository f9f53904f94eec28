// Helpers for layers: common options, and checks of the arguments that ATen leaves unchecked.
#pragma once

#include "nn/kind.h"
#include "ops/limits.h"

namespace kiln::nn {

inline constexpr int64_t max_extent = ops::largest_window;

args::Field extent(args::Field field, int64_t least = 1);

template <class Layer>
args::Field inplace_option() {
  return option("inplace", &Layer::inplace, "overwrite the input").trailing();
}

// A list of numbers that is reported as an atom when it has one item.
template <class T>
struct AtomOrList {
  std::vector<T> items;

  // Expands to an item for each of `count` dimensions. `name` is the option's name, for errors.
  std::vector<T> spread(size_t count, std::string_view name) const {
    if (items.size() == 1) return std::vector<T>(count, items.front());
    if (items.size() == count) return items;
    fail(name, " must have one item, or one for each of ", counted(count, "dimension"), ", got ",
         items.size());
  }
};

using ops::element_count;

// Refuses a result that could not fit in memory.
void check_result_fits(double elements, const Tensor& like);

// Module::add_parameter, after checking that the sizes that a user chose fit in memory.
void add_checked_parameter(Module& module, std::string name, at::IntArrayRef sizes,
                           bool present = true);

// Fails unless x is channels and `spatial` more dimensions, with or without a batch before them.
void check_spatial(const Module& module, const Tensor& x, size_t spatial);

// Casts `values` to the dtype of `model` if both are floating-point, and otherwise leaves them.
Tensor in_precision_of(const Tensor& model, const Tensor& values);

// Casts integers of any width to longs. `name` describes the values in errors.
Tensor as_indices(const Tensor& values, std::string_view name);

using ops::check_index_range;
using ops::indices_in_range;

// Adaptive average pooling of the last one to three dimensions, to these sizes.
Tensor adaptive_average(const Tensor& x, at::IntArrayRef sizes);

// torch.nn.functional.pad: amounts come in pairs, the last dimension first.
Tensor padded(const Tensor& x, at::IntArrayRef amounts, const std::string& mode, double value = 0);

}  // namespace kiln::nn

namespace kiln::args {

template <class T>
struct Codec<nn::AtomOrList<T>> {
  using List = Codec<std::vector<T>>;
  static std::string expected() { return List::expected(); }
  static std::optional<nn::AtomOrList<T>> read(View value, Objects& objects) {
    auto items = List::read(value, objects);
    if (!items || items->empty()) return std::nullopt;
    return nn::AtomOrList<T>{std::move(*items)};
  }
  static Value write(const nn::AtomOrList<T>& list) {
    return list.items.size() == 1 ? Codec<T>::write(list.items[0]) : List::write(list.items);
  }
  static Value absent() { return List::absent(); }
};

}  // namespace kiln::args
