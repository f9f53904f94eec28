// How a tensor's logical dimensions are ordered and blocked in memory.
#pragma once

#include <string_view>

#include "tensor/aten.h"

namespace kiln::tensor {

// A memory format, parsed from a name in the style of oneDNN. A capital is a whole dimension, or
// the outer part of a blocked one. A size and a small letter are an inner block, so that
// NCHW16c is N x ceil(C/16) x H x W x 16.
// Each letter is a role: N (batch), C and K (channels in and out), H and W (height and width), R
// and S (a kernel's height and width), T (time) and G (group or gate).
class Layout {
 public:
  static constexpr int64_t max_block_size = 1024;
  static constexpr size_t max_blocks = 4;

  struct Block {
    size_t role;  // an index into roles()
    int64_t size;
  };

  explicit Layout(std::string_view name);

  const std::string& name() const { return name_; }
  // The capitals, outermost first. Logical sizes are always listed in this order.
  const std::string& roles() const { return roles_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  bool is_plain() const { return blocks_.empty(); }

  // The shape of the tensor that holds these logical sizes.
  std::vector<int64_t> stored_sizes(at::IntArrayRef sizes) const;
  // For each of the roles, its index in `source`. Fails unless both have the same roles.
  std::vector<int64_t> order_in(const Layout& source) const;

 private:
  std::string name_;
  std::string roles_;
  std::vector<Block> blocks_;
};

// A layout, with the logical size of each role before padding.
struct Blocking {
  Layout layout;
  std::vector<int64_t> sizes;

  // Fails unless the tensor is dense and its shape is `layout.stored_sizes(sizes)`.
  void check_describes(const Tensor& tensor) const;
};

// Fails if the layout is blocked, or has another number of dimensions than the tensor.
Blocking plain_blocking(const Tensor& tensor, const Layout& layout);

// The same values in another layout: always a contiguous copy, padded with zeros.
Tensor repacked(const Tensor& tensor, const Blocking& from, const Layout& to);

// packed(w, "KC", "KC64k") is ceil(K/64) x C x 64.
Tensor packed(const Tensor& plain, std::string_view from, std::string_view to);

}  // namespace kiln::tensor
