#include <cstring>

#include "base/error.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

// What an array must be, judging by its first items.
struct ArrayShape {
  at::DimVector sizes;
  int q_type = k::type::list;  // stays so if the array ends in ()
  k::View innermost;
};

ArrayShape first_shape(k::View array) {
  ArrayShape shape{.innermost = array};
  k::View& level = shape.innermost;
  while (level.is_list() && !level.is_boxed_long()) {
    if (shape.sizes.size() == max_dimensions) {
      fail("a list is nested more deeply than the limit of ", max_dimensions, " dimensions");
    }
    shape.sizes.push_back(level.count());
    if (!level.is_general_list() || level.count() == 0) break;
    level = level.child(0);
  }
  shape.q_type = level.is_mapped_list() ? k::type::list : std::abs(level.type());
  // Shared sublists can describe far more than they occupy, and each would have to be visited.
  double items = 1;
  for (const int64_t size : shape.sizes) items *= static_cast<double>(std::max<int64_t>(size, 1));
  check_fits_in_memory(items, "the array");
  return shape;
}

bool has_dtype(const ArrayShape& shape) {
  return dtype_for(shape.q_type) ||
         (shape.innermost.is_general_list() && shape.innermost.count() == 0);
}

struct Misfit {
  k::View part;
  size_t depth;
};

// Visits each run of items in order, and stops at the first part that breaks the shape.
template <class Visit>
std::optional<Misfit> walk_array(k::View part, const ArrayShape& shape, size_t depth,
                                 Visit& visit) {
  const size_t rank = shape.sizes.size();
  if (depth == rank ? part.type() == -shape.q_type
                    : depth + 1 == rank && part.type() == shape.q_type &&
                          part.count() == shape.sizes[depth]) {
    visit(part);
    return std::nullopt;
  }
  if (depth == rank || !part.is_general_list() || part.is_boxed_long() ||
      part.count() != shape.sizes[depth]) {
    return Misfit{part, depth};
  }
  for (int64_t i = 0; i < part.count(); ++i) {
    if (auto misfit = walk_array(part.child(i), shape, depth + 1, visit)) return misfit;
  }
  return std::nullopt;
}

// Fills a tensor with runs of items. A change of type goes through a small buffer, so that it
// needs no second copy of the array and libtorch's threads never read q's memory.
class ArrayFiller {
 public:
  ArrayFiller(Tensor& target, at::ScalarType source_type)
      : target_(target), item_size_(c10::elementSize(source_type)) {
    constexpr int64_t buffer_items = 1 << 15;
    if (source_type != target.scalar_type()) {
      buffer_ = at::empty({std::min(target.numel(), buffer_items)}, source_type);
    }
    const Tensor& first = buffer_.defined() ? buffer_ : target;
    start_ = static_cast<char*>(first.mutable_data_ptr());
    capacity_ = first.nbytes();
  }

  void operator()(k::View run) {
    const auto* bytes = static_cast<const char*>(run.data());
    for (size_t left = run.count() * item_size_; left > 0;) {
      const size_t step = std::min(left, capacity_ - used_);
      std::memcpy(start_ + used_, bytes, step);
      bytes += step;
      left -= step;
      used_ += step;
      if (used_ == capacity_) flush();
    }
  }

  void flush() {
    if (!buffer_.defined() || used_ == 0) return;
    const auto count = static_cast<int64_t>(std::exchange(used_, 0) / item_size_);
    const Tensor converted = cast(buffer_.narrow(0, 0, count), target_.scalar_type());
    target_.view(-1).narrow(0, filled_, count).copy_(converted);
    filled_ += count;
  }

 private:
  Tensor& target_;
  Tensor buffer_;
  size_t item_size_;
  char* start_ = nullptr;
  size_t capacity_ = 0;
  size_t used_ = 0;
  int64_t filled_ = 0;
};

}  // namespace

bool is_array(k::View value) {
  const ArrayShape shape = first_shape(value);
  const auto ignore = [](k::View) {};
  return has_dtype(shape) && !walk_array(value, shape, 0, ignore);
}

Tensor from_q(k::View array, std::string_view name, std::optional<at::ScalarType> type) {
  if (array.is_null()) return {};
  const ArrayShape shape = first_shape(array);
  if (!has_dtype(shape)) {
    fail(name, " must be a tensor or an array of booleans, bytes, chars or numbers, got ",
         shape.innermost.raw() == array.raw() ? "" : "a list that holds ",
         k::describe(shape.innermost));
  }
  const auto source_type = dtype_for(shape.q_type).value_or(at::get_default_dtype_as_scalartype());
  const auto walk = [&](auto&& visit) {
    if (const auto misfit = walk_array(array, shape, 0, visit)) {
      fail(name, " must be rectangular and of one type: it starts as ", shape_text(shape.sizes),
           " of ", dtype_of(source_type).name, ", but holds ", k::describe(misfit->part),
           " at depth ", misfit->depth);
    }
  };
  // A small ragged list can have the first items of a huge array, so a large shape is checked
  // first.
  constexpr int64_t most_items_unchecked = 1 << 22;
  if (c10::multiply_integers(shape.sizes) > most_items_unchecked) {
    check_dense_fits(shape.sizes, type.value_or(source_type));
    walk([](k::View) {});
  }
  Tensor result = at::empty(shape.sizes, type.value_or(source_type));
  prefer_huge_pages(result.mutable_data_ptr(), result.nbytes());
  ArrayFiller filler(result, source_type);
  walk(filler);
  filler.flush();
  return result;
}

}  // namespace kiln::tensor
