// Operators that move or cast values without computing any. Views need no rule.
#include "graph/tracing/call.h"
#include "graph/tracing/memory.h"

namespace kiln::graph {
namespace {

// A tensor's values cast to `type`, in the form in which a graph holds that type.
Term cast_to(at::ScalarType type, const Call& call, const Tensor& tensor) {
  const at::ScalarType own = tensor.scalar_type();
  if (!call.is_traced(tensor)) return call.unconverted(tensor.to(type));
  if (type == at::kBool && own != type)
    return apply(runtime::Binary::differs, call.term(tensor), 0);
  if (!holds_indices(type)) return call.term(tensor);
  if (!holds_indices(own) || (own != type && type != at::kLong && type != at::kInt)) {
    throw Unsupported("rounds to integers");
  }
  return call.unconverted(tensor);
}

// The operator is run on the addresses of its values, and so shows where each goes. They are given
// as doubles, since some of these operators take nothing else.
Terms moved(const Call& call) {
  if (call.flag("accumulate")) throw Unsupported("adds where it writes");
  const at::ScalarType type = call.results[0].scalar_type();
  std::vector<c10::IValue> arguments = call.arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = call.op.schema().arguments()[i].name();
    const bool is_data = name == "self" || name == "tensors" || name == "src" || name == "values";
    arguments[i] = with_tensors(arguments[i], [&](const Tensor& tensor) {
      if (!is_data) return call.fixed(tensor);
      if (tensor.numel() == 0) return tensor.to(at::kDouble);
      return cast_to(type, call, tensor).addresses.to(at::kDouble, false, true);
    });
    if (name == "value" && call.number(name) != 0) {  // what a pad fills with
      const Term filling = call.unconverted(at::scalar_tensor(call[name].toScalar(), type));
      arguments[i] = filling.addresses.item<double>();
    }
  }
  if (call.has("pad")) {
    for (const int64_t amount : call.each("pad", 1)) call.builder.padding += std::abs(amount);
  }
  return {{&call.builder, call.run(std::move(arguments))[0].to(at::kLong)}};
}

Terms filled_with(const Call& call, const Tensor& values) {
  const Term term = cast_to(call.results[0].scalar_type(), call, values);
  return {term.with(term.addresses.expand(call.results[0].sizes()))};
}

Terms looked_up(const Call& call, const Tensor& table, const Tensor& indices) {
  if (!table.is_floating_point() || table.dim() == 0) throw Unsupported("looks up no floats");
  const Tensor rows =
      call.fixed(table).detach().to(at::kFloat, false, true).reshape({table.size(0), -1});
  const Tensor addresses = call.unconverted(indices).addresses;
  Sizes sizes = addresses.sizes().vec();
  sizes.push_back(rows.size(1));
  return {call.builder.add(Lookup{rows.contiguous()}, {addresses}, sizes)};
}

Terms selected(const Call& call) {
  const Tensor& self = call["self"].toTensor();
  const Tensor& index = call["index"].toTensor();
  return call.is_traced(index) && call.dimensions() == Sizes{0} ? looked_up(call, self, index)
                                                                : moved(call);
}

}  // namespace

void add_moving_rules(Rules& rules) {
  for (const char* name : {"cat",
                           "stack",
                           "clone",
                           "flip",
                           "roll",
                           "repeat",
                           "constant_pad_nd",
                           "reflection_pad1d",
                           "reflection_pad2d",
                           "reflection_pad3d",
                           "replication_pad1d",
                           "replication_pad2d",
                           "replication_pad3d",
                           "index",
                           "index_put",
                           "gather",
                           "take",
                           "tril",
                           "triu",
                           "slice_scatter",
                           "select_scatter",
                           "diag_embed",
                           "im2col",
                           "pixel_shuffle",
                           "pixel_unshuffle",
                           "channel_shuffle",
                           "upsample_nearest1d",
                           "upsample_nearest2d"}) {
    rules[name] = {moved, Rule::anything};
  }
  rules["index_select"] = {selected, Rule::anything};
  rules["embedding"] = {[](const Call& call) {
    return looked_up(call, call["weight"].toTensor(), call["indices"].toTensor());
  }};
  rules["_to_copy"] = {[](const Call& call) { return filled_with(call, call["self"].toTensor()); },
                       Rule::anything};
  rules["copy"] = {[](const Call& call) { return filled_with(call, call["src"].toTensor()); },
                   Rule::anything};
  rules["zero"] = {[](const Call& call) { return filled_with(call, at::zeros({})); },
                   Rule::anything};
  rules["fill"] = {[](const Call& call) {
                     const c10::IValue& value = call["value"];
                     return filled_with(
                         call, value.isTensor() ? value.toTensor()
                                                : at::scalar_tensor(value.toScalar(), at::kDouble));
                   },
                   Rule::anything};
}

}  // namespace kiln::graph
