// quantize and dequantize. A packed tensor keeps its format, and its padding has no scale.
#include "api/layouts/catalog.h"
#include "tensor/annotations.h"
#include "tensor/quantized.h"

namespace kiln::api {
namespace {

struct QuantizedType {
  std::string_view name;
  at::ScalarType type;
};

constexpr QuantizedType quantized_types[] = {{"int8", at::kChar}, {"int16", at::kShort}};

using CarriedBlocking = std::optional<tensor::Blocking>;

Tensor blocks_removed(const Tensor& t, const CarriedBlocking& blocking) {
  if (!blocking || blocking->layout.is_plain()) return t;
  return tensor::repacked(t, *blocking, tensor::Layout(blocking->layout.roles()));
}

Tensor blocks_restored(const Tensor& t, const CarriedBlocking& blocking) {
  if (!blocking || blocking->layout.is_plain()) return t;
  return tensor::packed(t, blocking->layout.roles(), blocking->layout.name());
}

Value quantize_tensor(Call& call, View x) {
  Reader arguments(x, call);
  const Tensor t = call.tensor(arguments.next("t"), "t");
  const auto type = find_named(quantized_types, "dtype", arguments.need<std::string>("dtype")).type;
  std::optional<int64_t> dim;
  if (!arguments.done()) dim = arguments.need<int64_t>("dim");
  arguments.finish();
  if (const auto& outdated = tensor::outdated_annotations_of(t).blocking) {
    fail("t has changed since it was packed as `", outdated->layout.name(), "; pack it again");
  }

  const CarriedBlocking& blocking = tensor::annotations_of(t).blocking;
  const auto [values, factors] = tensor::quantized(blocks_removed(t, blocking), type, dim);
  if (dim) dim = at::maybe_wrap_dim(*dim, values.dim());
  return call.handle(tensor::annotated(blocks_restored(values, blocking),
                                       {blocking, tensor::Scale{factors.cpu(), dim}}));
}

Value dequantize_tensor(Call& call, View x) {
  const Tensor& t = call.need<Tensor>(x, "t");
  if (tensor::outdated_annotations_of(t).scale) fail("t has changed since it was quantized");
  const auto& [blocking, scale] = tensor::annotations_of(t);
  if (!scale) fail("t has no scale; expected a tensor from quantize");
  const Tensor numbers =
      tensor::dequantized({blocks_removed(t, blocking), scale->factors}, scale->dim);
  return call.handle(tensor::annotated(blocks_restored(numbers, blocking), {blocking, {}}));
}

}  // namespace

void add_quantizing_functions(Functions& functions) {
  add(functions,
      {
          {"dequantize", "t", "The numbers that a quantized tensor stands for.", dequantize_tensor,
           Access::reads},
          {"quantize", "(t;dtype;dim?)",
           "An `int8 or `int16 tensor that carries its scale, or one for each index of dim.",
           quantize_tensor, Access::reads},
      });
}

}  // namespace kiln::api
