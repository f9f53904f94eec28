#include "data/dataset.h"

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::data {

Dataset::Dataset(Side inputs, Side targets)
    : inputs_(std::move(inputs)), targets_(std::move(targets)) {
  rows();
}

int64_t Dataset::rows() const {
  Tensors all = inputs_.tensors;
  all.insert(all.end(), targets_.tensors.begin(), targets_.tensors.end());
  const int64_t count = common_length(all, 0, "inputs and targets");
  if ((order_.defined() && count != order_.size(0)) ||
      (window_ && count < window_->first + window_->count)) {
    fail("the data was resized: set it again");
  }
  return count;
}

int64_t Dataset::batch_count(int64_t batch_size, bool drop_last) const {
  return drop_last ? rows() / batch_size : batches_in(rows(), batch_size);
}

Batch Dataset::current() const {
  const int64_t first = window_ ? window_->first : 0;
  const int64_t count = current_rows();
  const Tensor picks = order_.defined() ? order_.narrow(0, first, count) : Tensor();
  const auto cut = [&](Tensors tensors) {
    for (Tensor& tensor : tensors) {
      if (picks.defined()) {
        tensor = picked(tensor, 0, picks);
      } else if (window_) {
        tensor = tensor.is_sparse() ? tensor.narrow_copy(0, first, count)
                                    : tensor.narrow(0, first, count);
      }
    }
    return tensors;
  };
  return {cut(inputs_.tensors), cut(targets_.tensors), count};
}

int64_t Dataset::current_rows() const {
  const int64_t all = rows();
  return window_ ? window_->count : all;
}

std::optional<int64_t> Dataset::selected() const {
  return window_ ? std::make_optional(window_->index) : std::nullopt;
}

void Dataset::select(int64_t index, int64_t batch_size) {
  const int64_t first = index * batch_size;
  window_ = {index, first, std::min(batch_size, rows() - first)};
}

void Dataset::narrow(int64_t first, int64_t count) {
  if (window_) window_ = {window_->index, window_->first + first, count};
}

void Dataset::shuffle(const std::optional<at::Generator>& generator) {
  const Tensor next = permutation(rows(), generator);
  order_ = order_.defined() ? picked(order_, 0, next) : next;
  select_all();
}

void Dataset::unshuffle() {
  order_.reset();
  select_all();
}

int64_t common_length(const Tensors& tensors, int64_t dimension, std::string_view what) {
  std::optional<int64_t> length;
  for (const Tensor& tensor : tensors) {
    if (!tensor.defined() || dimension >= tensor.dim() || dimension < -tensor.dim()) {
      fail(what, " must have ", dimension == 0 ? "rows" : text("a dimension ", dimension), ", got ",
           tensor.defined() ? tensor::shape_text(tensor.sizes()) : "an undefined tensor");
    }
    if (length && length != tensor.size(dimension)) {
      fail(what, " must have as many ", dimension == 0 ? "rows" : "slices", ", got ", *length,
           " and ", tensor.size(dimension));
    }
    length = tensor.size(dimension);
  }
  return length.value_or(0);
}

int64_t batches_in(int64_t length, int64_t batch_size) {
  return length / batch_size + (length % batch_size == 0 ? 0 : 1);
}

Tensor permutation(int64_t length, const std::optional<at::Generator>& generator) {
  check_fits_in_memory(static_cast<double>(length) * sizeof(int64_t), "the permutation");
  const at::Device device = generator ? generator->device() : at::Device(at::kCPU);
  return at::randperm(length, generator, at::dtype(at::kLong).device(device));
}

Tensor picked(const Tensor& tensor, int64_t dimension, const Tensor& indices) {
  if (!tensor.is_sparse() && tensor.numel() > 0) {
    const int64_t slice = tensor.numel() / tensor.size(dimension);
    const auto elements = static_cast<double>(slice * indices.numel());
    check_fits_in_memory(elements * static_cast<double>(tensor.itemsize()), "the copy");
  }
  return tensor.index_select(dimension, indices.to(tensor.device()));
}

}  // namespace kiln::data
