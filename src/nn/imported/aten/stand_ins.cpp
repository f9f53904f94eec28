// Public operators in place of those that trust their caller, or serve only PyTorch's compiler.
#include "nn/imported/aten/allowed.h"
#include "nn/imported/recurrence.h"
#include "nn/layers/common.h"
#include "ops/limits.h"
#include "ops/name_patterns.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

using ops::is_among;

template <Recurrence::Cell cell>
Stack recurrent_layers(const AtenCall& call) {
  if (call["input"].isNone()) fail("packed sequences are not supported");
  const Recurrence layers{.cell = cell,
                          .has_biases = call["has_biases"].toBool(),
                          .layers = call["num_layers"].toInt(),
                          .dropout = call["train"].toBool() ? call["dropout"].toDouble() : 0,
                          .training = call.settings.training,
                          .is_bidirectional = call["bidirectional"].toBool(),
                          .batch_first = call["batch_first"].toBool()};
  const Tensors state =
      call["hx"].isTensor() ? Tensors{call.tensor("hx")} : call["hx"].toTensorVector();
  return Results(layers.run(call.tensor("input"), state, call["params"].toTensorVector())).values;
}

Stack normalized_weight(const AtenCall& call) {
  const Tensor direction = call.tensor("v");
  const int64_t dim = call["dim"].toInt();
  Longs others(direction.dim());
  std::iota(others.begin(), others.end(), 0);
  // To PyTorch, -1 here means the norm of the whole tensor.
  if (dim != -1) std::erase(others, at::maybe_wrap_dim(dim, direction.dim()));
  const Tensor norm =
      others.empty() ? direction.abs() : at::linalg_vector_norm(direction, 2, others, true);
  return {direction * (call.tensor("g") / norm)};
}

Stack any_padding(const AtenCall& call) {
  const bool is_general = call["mode"].isString();
  const Longs pads = call.integers(is_general ? "pad" : "padding");
  const auto is_large = [](int64_t pad) { return pad < -max_extent || pad > max_extent; };
  if (pads.size() % 2 != 0 || std::ranges::any_of(pads, is_large)) fail("the pads are not valid");
  const bool reflects = call.schema.name().starts_with("aten::reflection");
  const std::string mode = is_general ? call["mode"].toStringRef()
                           : reflects ? "reflect"
                                      : "replicate";
  return {padded(call.tensor("self"), pads, mode, call["value"].toOptional<double>().value_or(0))};
}

// The strides at run time need not be those at export, so a view may have to be a copy.
Stack reshaped(const AtenCall& call) {
  if (call["dtype"].isInt()) fail("a view of another dtype is not supported");
  const Tensor other = call.tensor("other");
  const Longs sizes = other.defined() ? other.sizes().vec() : call.integers("size");
  check_fits_in_memory(ops::extent(sizes), "the result");
  return {call.tensor("self").reshape(sizes)};
}

Stack converted_copy(const AtenCall& call) {
  const Tensor x = call.tensor("self");
  return {x.to(call["dtype"].toOptional<at::ScalarType>().value_or(x.scalar_type()), false, true)};
}

Stack copied_into_shape(const AtenCall& call) {
  const Tensor like = call.tensor("self");
  return {call.tensor("src").expand_as(like).to(like.scalar_type(), false, true)};
}

Stack assumption(const AtenCall& call) {
  if (!call["self"].toScalar().toBool()) fail(printable(call["assert_msg"].toStringRef()));
  return {};
}

Stack plain_softmax(const AtenCall& call) {
  const bool is_log = call.schema.name() == "aten::_log_softmax";
  const Tensor x =
      call["half_to_float"].toBool() ? call.tensor("self").to(at::kFloat) : call.tensor("self");
  return {is_log ? x.log_softmax(call["dim"].toInt()) : x.softmax(call["dim"].toInt())};
}

Stack plain_layer_norm(const AtenCall& call) {
  return {at::layer_norm(call.tensor("input"), call.integers("normalized_shape"),
                         call.tensor("weight"), call.tensor("bias"), call["eps"].toDouble())};
}

Stack plain_group_norm(const AtenCall& call) {
  if (call["group"].toInt() < 1) fail("there must be at least one group");
  return {at::group_norm(call.tensor("input"), call["group"].toInt(), call.tensor("weight"),
                         call.tensor("bias"), call["eps"].toDouble())};
}

Stack plain_batch_norm(const AtenCall& call) {
  return {at::batch_norm(call.tensor("input"), call.tensor("weight"), call.tensor("bias"),
                         call.tensor("running_mean"), call.tensor("running_var"),
                         /*training=*/false, /*momentum=*/0, call["eps"].toDouble(),
                         /*cudnn_enabled=*/true)};
}

constexpr StandIn stand_ins[] = {
    {"lstm", recurrent_layers<Recurrence::Cell::lstm>, 3},
    {"gru", recurrent_layers<Recurrence::Cell::gru>, 2},
    {"rnn_tanh", recurrent_layers<Recurrence::Cell::tanh>, 2},
    {"rnn_relu", recurrent_layers<Recurrence::Cell::relu>, 2},
    {"_weight_norm _weight_norm_interface", normalized_weight},
    {"pad reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d", any_padding},
    {"view view_as _unsafe_view", reshaped},
    {"_to_copy lift_fresh_copy", converted_copy},
    {"copy", copied_into_shape},
    {"_softmax _log_softmax", plain_softmax},
    {"native_layer_norm", plain_layer_norm},
    {"native_group_norm", plain_group_norm},
    {"_native_batch_norm_legit_no_training", plain_batch_norm},
    {"sym_size",
     [](const AtenCall& call) { return Stack{call.tensor("self").size(call["dim"].toInt())}; }},
    {"sym_numel", [](const AtenCall& call) { return Stack{call.tensor("self").numel()}; }},
    {"_assert_scalar", assumption, 0},
    // These only restate what the exporter knew.
    {"_assert_tensor_metadata sym_constrain_range_for_size",
     [](const AtenCall&) { return Stack(); }, 0},
};

}  // namespace

const StandIn* stand_in_for(std::string_view name) {
  const auto* found = std::ranges::find_if(stand_ins, [&](const StandIn& row) {
    return !name.ends_with('_') && is_among(name, row.names);
  });
  return found == std::end(stand_ins) ? nullptr : found;
}

}  // namespace kiln::nn::imported
