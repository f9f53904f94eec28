// blocking, pack and unpack.
#include "api/layouts/catalog.h"
#include "tensor/annotations.h"
#include "tensor/dtype.h"

namespace kiln::api {
namespace {

// A format's name, or a description as `blocking` gives it.
tensor::Blocking read_source_blocking(Call& call, View source, const Tensor& t) {
  const auto& carried = tensor::annotations_of(t).blocking;
  if (const auto name = source.symbol()) {
    const tensor::Layout layout(*name);
    if (carried && carried->layout.name() == *name) return *carried;
    if (!layout.is_plain()) {
      fail("`", *name, " does not say how much of t is padding; give a description from blocking");
    }
    return {layout, t.sizes().vec()};
  }
  if (!source.is_dictionary()) call.mismatch("source", "a format or a description", source);
  const k::Entries entries(source);
  return {tensor::Layout(args::read<std::string>(entries.at("format"), "format", call)),
          args::read<std::vector<int64_t>>(entries.at("sizes"), "sizes", call)};
}

// The format of t: the last argument, or else the one that t was annotated with. They must agree.
std::optional<tensor::Blocking> known_blocking(Call& call, Reader& arguments, const Tensor& t) {
  const auto& carried = tensor::annotations_of(t).blocking;
  if (arguments.done()) {
    if (const auto& outdated = tensor::outdated_annotations_of(t).blocking) {
      fail("t has changed since it was packed as `", outdated->layout.name(),
           "; give its source format");
    }
    return carried;
  }
  tensor::Blocking given = read_source_blocking(call, arguments.next("source"), t);
  arguments.finish();
  if (carried && (carried->layout.name() != given.layout.name() || carried->sizes != given.sizes)) {
    fail("t holds ", tensor::shape_text(carried->sizes), " as `", carried->layout.name(), ", not ",
         tensor::shape_text(given.sizes), " as `", given.layout.name());
  }
  given.check_describes(t);
  return given;
}

// Assumes that t has the target's dimensions in PyTorch's order. Sequences have no standard order.
tensor::Blocking assumed_blocking(const Tensor& t, const tensor::Layout& target) {
  if (target.roles().find('T') != std::string::npos) {
    fail("a sequence could be `NCT, `NTC or `TNC; give its source format");
  }
  std::string roles = "NGKCHWRS";
  std::erase_if(roles, [&](char role) { return target.roles().find(role) == std::string::npos; });
  return tensor::plain_blocking(t, tensor::Layout(roles));
}

Value describe_blocking(Call& call, View x) {
  const bool bare = call.object(x) || tensor::is_array(x);
  Reader arguments(bare ? k::Items::single(x) : k::Items(x), call);
  const Tensor t = call.tensor(arguments.next("t"), "t");
  auto blocking = known_blocking(call, arguments, t);
  if (!blocking) {
    if (t.dim() != 2 && t.dim() != 4) {
      fail("only 2 or 4 dimensions have a default format, and t has ", t.dim(),
           "; give its format");
    }
    blocking = tensor::plain_blocking(t, tensor::Layout(t.dim() == 2 ? "NC" : "NCHW"));
  }
  std::vector<std::string> roles;
  roles.reserve(blocking->sizes.size());
  for (const char role : blocking->layout.roles()) roles.emplace_back(1, role);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(t.numel(), t.element_size(), &bytes)) fail("the size is too large");
  k::Dictionary description;
  description.add("roles", k::symbols(roles))
      .add("sizes", k::integers(blocking->sizes))
      .add("format", k::symbol(blocking->layout.name()))
      .add("dtype", k::symbol(tensor::dtype_of(t.scalar_type()).name))
      .add("elements", k::integer(bytes == 0 ? 0 : c10::multiply_integers(blocking->sizes)))
      .add("bytes", k::integer(bytes));
  return std::move(description).finish();
}

template <bool allows_blocks>
Value change_layout(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor t = call.tensor(arguments.next("t"), "t");
  const tensor::Layout target(arguments.need<std::string>("format"));
  if (!allows_blocks && !target.is_plain()) {
    fail("format must have no blocks, got `", target.name(), "; pack makes those");
  }
  const auto known = known_blocking(call, arguments, t);
  const tensor::Blocking source = known ? *known : assumed_blocking(t, target);

  const std::vector<int64_t> order = target.order_in(source.layout);
  tensor::Blocking blocking{target, {}};
  blocking.sizes.reserve(order.size());
  for (const int64_t role : order) blocking.sizes.push_back(source.sizes[role]);

  auto [carried, scale] = tensor::annotations_of(t);
  if (scale && scale->dim) {
    if (!carried && !source.layout.is_plain()) {
      fail("t was quantized along a dimension without its format; unpack it before quantizing");
    }
    scale->dim = std::ranges::find(order, *scale->dim) - order.begin();
  }
  return call.handle(tensor::annotated(tensor::repacked(t, source, target),
                                       {std::move(blocking), std::move(scale)}));
}

}  // namespace

void add_packing_functions(Functions& functions) {
  add(functions,
      {
          {"blocking", "t | (t;source)",
           "Describes a tensor's layout: roles, sizes, format, dtype, elements and bytes.",
           describe_blocking, Access::reads},
          {"pack", "(t;format;source?)",
           "A copy in another format, such as `NCHW16c, padded with zeros.", change_layout<true>,
           Access::reads},
          {"unpack", "(t;format;source?)", "A copy in a plain format, without any padding.",
           change_layout<false>, Access::reads},
      });
}

}  // namespace kiln::api
