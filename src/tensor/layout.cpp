#include "tensor/layout.h"

#include <charconv>

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::tensor {
namespace {

constexpr std::string_view layout_roles = "NCKHWRSTG";

// Where each stored dimension is to be found once every role's blocks follow its outer part.
std::vector<int64_t> dimensions_by_role(const Layout& layout) {
  std::vector<int64_t> order;
  const size_t outer = layout.roles().size();
  for (size_t role = 0; role < outer; ++role) {
    order.push_back(static_cast<int64_t>(role));
    for (size_t block = 0; block < layout.blocks().size(); ++block) {
      if (layout.blocks()[block].role == role) order.push_back(static_cast<int64_t>(outer + block));
    }
  }
  return order;
}

std::vector<int64_t> padded_sizes(const Layout& layout, at::IntArrayRef stored) {
  std::vector<int64_t> sizes = stored.slice(0, layout.roles().size()).vec();
  for (const auto& block : layout.blocks()) sizes[block.role] *= block.size;
  return sizes;
}

Tensor without_blocks(const Tensor& tensor, const Blocking& blocking) {
  const Layout& layout = blocking.layout;
  if (layout.is_plain()) return tensor;
  Tensor plain =
      tensor.permute(dimensions_by_role(layout)).reshape(padded_sizes(layout, tensor.sizes()));
  for (int64_t role = 0; role < plain.dim(); ++role) {
    plain = plain.narrow(role, 0, blocking.sizes[role]);
  }
  return plain;
}

Tensor with_blocks(Tensor plain, const Layout& layout) {
  const std::vector<int64_t> stored = layout.stored_sizes(plain.sizes());
  check_dense_fits(stored, plain.scalar_type());
  const std::vector<int64_t> padded = padded_sizes(layout, stored);
  if (plain.sizes() != at::IntArrayRef(padded)) {
    std::vector<int64_t> padding;
    for (int64_t role = plain.dim() - 1; role >= 0; --role) {
      padding.insert(padding.end(), {0, padded[role] - plain.size(role)});
    }
    plain = at::constant_pad_nd(plain, padding, 0);
  }
  const std::vector<int64_t> by_role = dimensions_by_role(layout);
  std::vector<int64_t> split(stored.size());
  std::vector<int64_t> order(stored.size());
  for (size_t index = 0; index < by_role.size(); ++index) {
    split[index] = stored[by_role[index]];
    order[by_role[index]] = static_cast<int64_t>(index);
  }
  return plain.reshape(split).permute(order).clone(at::MemoryFormat::Contiguous);
}

}  // namespace

Layout::Layout(std::string_view name) : name_(name) {
  const auto refuse = [&](const auto&... why) { fail("`", name_, " is not a format: ", why...); };
  const std::string_view capitals = name.substr(0, name.find_first_not_of(layout_roles));
  if (capitals.empty()) {
    refuse("expected capitals out of ", layout_roles, ", then any blocks, as in NCHW or NCHW16c");
  }
  for (const char role : capitals) {
    if (roles_.find(role) != std::string::npos) refuse(role, " comes twice");
    roles_ += role;
  }
  const char* const end = name.data() + name.size();
  for (const char* next = name.data() + roles_.size(); next != end;) {
    if (*next < '1' || *next > '9') {
      refuse("expected ", blocks_.empty() ? text("one of ", layout_roles, " or ") : "",
             "a block such as 16c, got ", std::string_view(next, end));
    }
    int64_t size = 0;
    const auto [letter, error] = std::from_chars(next, end, size);
    if (error != std::errc() || size > max_block_size) {
      refuse("a block holds at most ", max_block_size, " elements");
    }
    const bool small = letter != end && *letter >= 'a' && *letter <= 'z';
    const size_t role =
        small ? roles_.find(static_cast<char>(*letter - 'a' + 'A')) : std::string::npos;
    if (role == std::string::npos) {
      refuse("expected the small letter of one of ", roles_, " after ", size);
    }
    if (blocks_.size() == max_blocks) refuse("there can be at most ", max_blocks, " blocks");
    blocks_.push_back({role, size});
    next = letter + 1;
  }
}

std::vector<int64_t> Layout::stored_sizes(at::IntArrayRef sizes) const {
  if (sizes.size() != roles_.size()) {
    fail("`", name_, " has ", counted(std::ssize(roles_), "dimension"), ", got ",
         shape_text(sizes));
  }
  check_sizes(sizes);
  std::vector<int64_t> stored = sizes.vec();
  stored.reserve(stored.size() + blocks_.size());
  for (const auto& [role, size] : blocks_) {
    // Only an empty tensor can have such a size, whose padding would overflow.
    if (sizes[role] > INT64_MAX / 2) fail("the size ", sizes[role], " is too large to block");
    stored[role] = (stored[role] + size - 1) / size;
    stored.push_back(size);
  }
  return stored;
}

std::vector<int64_t> Layout::order_in(const Layout& source) const {
  if (!std::ranges::is_permutation(roles_, source.roles_)) {
    fail("cannot make `", name_, " from `", source.name_, ", which has other dimensions");
  }
  std::vector<int64_t> order;
  order.reserve(roles_.size());
  for (const char role : roles_) order.push_back(static_cast<int64_t>(source.roles_.find(role)));
  return order;
}

void Blocking::check_describes(const Tensor& tensor) const {
  if (tensor.layout() != at::kStrided) fail("a format describes a dense tensor, got a sparse one");
  const std::vector<int64_t> stored = layout.stored_sizes(sizes);
  if (tensor.sizes() != at::IntArrayRef(stored)) {
    fail("`", layout.name(), " holds ", shape_text(sizes), " as ", shape_text(stored), ", got ",
         shape_text(tensor.sizes()));
  }
}

Blocking plain_blocking(const Tensor& tensor, const Layout& layout) {
  if (!layout.is_plain()) fail("expected a format without blocks, got `", layout.name());
  Blocking blocking{layout, tensor.sizes().vec()};
  blocking.check_describes(tensor);
  return blocking;
}

Tensor repacked(const Tensor& tensor, const Blocking& from, const Layout& to) {
  from.check_describes(tensor);
  const std::vector<int64_t> order = to.order_in(from.layout);
  check_dense_fits(tensor.sizes(), tensor.scalar_type());
  return with_blocks(without_blocks(tensor, from).permute(order), to);
}

Tensor packed(const Tensor& plain, std::string_view from, std::string_view to) {
  return repacked(plain, plain_blocking(plain, Layout(from)), Layout(to));
}

}  // namespace kiln::tensor
