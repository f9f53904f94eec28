// Linear layers and embeddings.
#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

Lowered lower_linear(const Layer& layer) {
  const auto x = along(layer, {layer.x.dim(-1)});
  if (!x) return {};
  return layer.plan.dense("linear", *x, layer.module.parameters[0], layer.module.parameters[1]);
}

Lowered lower_embedding(const Layer& layer) {
  // With maxnorm, looking a row up changes it.
  if (!layer.x.is_index || layer.module.writes_when_evaluated()) return {};
  const Tensor table = frozen(layer.module.parameters[0]);
  Value y = layer.x;
  y.is_index = false;
  y.order.push_back(y.rank());
  y.sizes.push_back(table.size(1));
  y = layer.plan.fresh(y);
  layer.plan.note_can_fail();
  layer.plan.emit(
      "embed", {layer.x}, y,
      [table, weights = table.const_data_ptr<float>(), rows = table.size(0), width = table.size(1),
       from = layer.x.buffer, to = y.buffer, count = layer.x.count()](const Frame& frame) {
        const std::span indices(reinterpret_cast<const int32_t*>(frame.at(from)),
                                count * frame.batch);
        for (const int32_t index : indices) {
          if (index < 0 || index >= rows)
            fail("embed has ", counted(rows, "row"), ", and got the index ", index);
        }
        kernels().gather_rows(weights, width, indices.data(), std::ssize(indices), width,
                              frame.at(to));
      });
  layer.plan.report().weight_bytes = static_cast<int64_t>(table.nbytes());
  return y;
}

Lowered lower_sequence_embedding(const Layer& layer) {
  if (!layer.x.is_index || layer.x.rank() != 2 || layer.x.batch_dim != 0) return {};
  const Value tokens = layer.plan.lower_child(layer.module, 0, {layer.x});
  const Value x = layer.plan.arranged(layer.plan.whole(tokens), {1, 2});
  const Tensor positions = frozen(layer.module.child(1).parameters[0].narrow(1, 0, x.sizes[1]));
  const Value y = layer.plan.fresh(x);
  return layer.plan.emit("embedpos", {x}, y,
                         [positions, added = positions.const_data_ptr<float>(), from = x.buffer,
                          to = y.buffer, count = x.count()](const Frame& frame) {
                           for (int64_t at = 0; at < frame.batch * count; at += count) {
                             kernels().add(frame.at(from) + at, added, count, frame.at(to) + at);
                           }
                         });
}

}  // namespace

// The last dimension of x must be innermost.
Value Lowering::dense(const char* operation, const Value& x, const Tensor& weight,
                      const Tensor& bias) {
  Value y = x;
  y.sizes.back() = weight.size(0);
  y = fresh(y);
  const auto make = [this, from = x.buffer, to = y.buffer, rows = x.count() / weight.size(1),
                     width = weight.size(0)](const Linear& linear) -> Run {
    const auto packed =
        matrix(linear.weight, linear.bias,
               {.activation = linear.activation, .expects_zeros = linear.expects_zeros});
    return [=, addend = linear.addend](const Frame& frame) {
      packed->multiply({frame.at(from), rows * frame.batch, frame.at(to), frame.scratch,
                        addend < 0 ? nullptr : frame.at(addend), width});
    };
  };
  return emit_linear(operation, {x}, y, linear_of(weight, bias, x), make);
}

void add_linear_rules(Rules& rules) {
  rules["linear"] = lower_linear;
  rules["embed"] = lower_embedding;
  rules["embedseq"] = lower_sequence_embedding;
}

}  // namespace kiln::plan
