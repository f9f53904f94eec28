#include "nn/imported/aten/nodes.h"

#include "nn/imported/aten/allowed.h"
#include "nn/imported/aten/arguments.h"
#include "ops/guards.h"
#include "ops/name_patterns.h"

namespace kiln::nn::imported {
namespace {

std::string_view plain_name(const c10::FunctionSchema& schema) {
  return std::string_view(schema.name()).substr(std::string_view("aten::").size());
}

// A node's name has the form "aten.add.Tensor".
std::optional<c10::OperatorHandle> allowed_overload(std::string_view target) {
  constexpr std::string_view prefix = "aten.";
  const size_t dot = target.rfind('.');
  if (!target.starts_with(prefix) || dot < prefix.size()) return std::nullopt;
  const auto name = allowed_name(target.substr(prefix.size(), dot - prefix.size()));
  const std::string_view overload = target.substr(dot + 1);
  if (!name) return std::nullopt;
  return c10::Dispatcher::singleton().findSchema(
      {text("aten::", *name), overload == "default" ? "" : std::string(overload)});
}

bool writes_first_argument(const c10::FunctionSchema& schema) {
  const auto& arguments = schema.arguments();
  return !arguments.empty() && arguments[0].alias_info() && arguments[0].alias_info()->isWrite();
}

// The out-of-place form of an in-place operator, if one takes the same arguments.
std::optional<c10::OperatorHandle> plain_form_of(const c10::FunctionSchema& schema) {
  const std::string_view name = plain_name(schema).substr(0, plain_name(schema).size() - 1);
  auto plain = allowed_overload(text("aten.", name, ".", schema.overload_name()));
  const auto is_same = [](const c10::Argument& a, const c10::Argument& b) {
    return a.name() == b.name() && *a.type() == *b.type();
  };
  if (plain && std::ranges::equal(plain->schema().arguments(), schema.arguments(), is_same))
    return plain;
  return std::nullopt;
}

// Some operators may return their input, or a view of it, though their schemas do not say so.
bool may_return_view(const c10::FunctionSchema& schema) {
  return (!schema.arguments().empty() && schema.arguments()[0].alias_info()) ||
         ops::is_among(plain_name(schema), "*dropout einsum type_as _unsafe_view");
}

// Alias analysis: tracks which values may share memory, node by node.
class Aliases {
 public:
  Aliases(const Program& program, const Longs& last_reader)
      : last_reader_(last_reader), owners_(last_reader.size()), blocks_(last_reader.size()) {
    std::iota(owners_.begin(), owners_.end(), 0);
    for (size_t value = 0; value < blocks_.size(); ++value)
      blocks_[value].last_reader = last_reader[value];
    for (const Terminal& input : program.inputs) blocks_[input.value].is_input = true;
    for (const Weight& weight : program.weights) blocks_[weight.value].is_kept = true;
    for (const Constant& constant : program.constants) blocks_[constant.value].is_kept = true;
  }

  struct Block {
    int64_t last_reader = -1;  // of any view that has been made so far
    bool is_input = false;
    bool is_kept = false;  // a weight or a constant, which outlasts the run
  };

  const Block& block_of(int64_t value) const { return blocks_[owners_[value]]; }

  void add_views(const Longs& views, int64_t base) {
    for (const int64_t view : views) {
      if (view == absent) continue;
      owners_[view] = owners_[base];
      int64_t& last = blocks_[owners_[base]].last_reader;
      last = std::max(last, last_reader_[view]);
    }
  }

 private:
  const Longs& last_reader_;
  Longs owners_;
  std::vector<Block> blocks_;
};

// The value of the first argument that is a tensor, or of the first item of one.
int64_t first_tensor_value(const c10::FunctionSchema& schema, const Operation& node) {
  for (const c10::Argument& argument : schema.arguments()) {
    const auto given = std::ranges::find(node.attributes, argument.name(), &Attribute::name);
    if (given == node.attributes.end() || !argument.type()->str().starts_with("Tensor")) continue;
    const auto* input =
        given->items.empty() ? nullptr : std::get_if<InputPosition>(&given->items[0]);
    const bool is_valid = input && static_cast<size_t>(input->position) < node.inputs.size();
    return is_valid ? node.inputs[input->position] : absent;
  }
  return absent;
}

class AtenKernel {
 public:
  // `stands_for_write` gives the result the type of the first argument, as writing to it would.
  AtenKernel(const c10::OperatorHandle& handle, const Operation& node, bool stands_for_write)
      : handle_(handle),
        arguments_(handle.schema(), node),
        stand_in_(stand_in_for(plain_name(handle.schema()))),
        checks_(checks_for(plain_name(handle.schema()))),
        outputs_(node.outputs.size()),
        has_computed_integers_(arguments_.has_computed_integers()),
        stands_for_write_(stands_for_write),
        makes_tensor_(first_tensor_value(handle.schema(), node) == absent) {
    if (stand_in_) return;
    const auto schema = ops::Schema::of(handle);
    if (!schema || schema->result == ops::Result::atom) fail("in this overload");
    guards_ = ops::Guards(*schema, ops::from_export);
    Stack literals = arguments_.literals();
    guards_.check_integers(literals);
  }

  size_t most_results() const { return stand_in_ ? stand_in_->results : outputs_; }

  Stack operator()(const Frame& in) const {
    Stack stack = arguments_.stack(in);
    const AtenCall call{handle_.schema(), stack, in.settings()};
    if (stand_in_) return stand_in_->run(call);
    if (has_computed_integers_) guards_.check_integers(stack);
    guards_.run(stack);
    for (const AtenCheck check : checks_) check(call);
    const Tensor target = stands_for_write_ ? stack[0].toTensor() : Tensor();
    handle_.callBoxed(stack);

    if (stack.size() == 1 && stack[0].isList()) {
      stack = stack[0].toListRef().vec();
      if (stack.size() != outputs_)
        fail("it gives ", stack.size(), " pieces, and gave ", outputs_, " at export");
    } else if (stands_for_write_ || makes_tensor_) {
      const Tensor result = stack[0].toTensor();
      const auto type =
          stands_for_write_ ? target.scalar_type() : in.settings().type_for(result.scalar_type());
      if (type != result.scalar_type()) stack[0] = result.to(type);
    }
    return stack;
  }

 private:
  c10::OperatorHandle handle_;
  Arguments arguments_;
  const StandIn* stand_in_;
  ops::Guards guards_;  // none for a stand-in
  std::vector<AtenCheck> checks_;
  size_t outputs_;
  bool has_computed_integers_, stands_for_write_, makes_tensor_;
};

class AtenPreparation {
 public:
  AtenPreparation(const Program& program, const Longs& last_reader)
      : last_reader_(last_reader), aliases_(program, last_reader) {}

  bool writes_inputs() const { return writes_inputs_; }

  Kernel prepare(const Operation& node, int64_t index) {
    auto handle = allowed_overload(node.name);
    if (!handle) return prepare_size_arithmetic(node);
    const int64_t first = first_tensor_value(handle->schema(), node);
    bool stands_for_write = false;
    if (writes_first_argument(handle->schema())) {
      const auto plain = form_for_write(*handle, first, index);
      stands_for_write = plain.has_value();
      handle = plain.value_or(*handle);
    }
    if (first != absent && may_return_view(handle->schema()))
      aliases_.add_views(node.outputs, first);
    if (ops::is_among(plain_name(handle->schema()), "broadcast_tensors meshgrid")) {
      for (size_t i = 0; i < node.outputs.size() && i < node.inputs.size(); ++i) {
        if (node.inputs[i] != absent) aliases_.add_views({node.outputs[i]}, node.inputs[i]);
      }
    }
    AtenKernel kernel(*handle, node, stands_for_write);
    for (size_t i = kernel.most_results(); i < node.outputs.size(); ++i) {
      if (node.outputs[i] != absent && last_reader_[node.outputs[i]] >= 0)
        fail("with result ", i + 1);
    }
    return kernel;
  }

 private:
  // The out-of-place operator to call instead. Empty if the write must really be made in place.
  std::optional<c10::OperatorHandle> form_for_write(const c10::OperatorHandle& handle,
                                                    int64_t target, int64_t index) {
    if (target == absent) fail("without a tensor to write to");
    auto plain = plain_form_of(handle.schema());
    if (handle.hasTag(at::Tag::inplace_view)) {
      if (!plain) fail("in this overload");
      return plain;
    }
    const Aliases::Block& block = aliases_.block_of(target);
    if (block.is_kept) fail("changing the network's own tensors: call eval() before exporting");
    if (plain && block.last_reader <= index) return plain;
    writes_inputs_ |= block.is_input;
    return std::nullopt;
  }

  const Longs& last_reader_;
  Aliases aliases_;
  bool writes_inputs_ = false;
};

}  // namespace

std::vector<Kernel> prepare_aten(const Program& program, const Longs& last_reader,
                                 bool& writes_inputs) {
  AtenPreparation preparation(program, last_reader);
  UnsupportedFeatures unsupported;
  std::vector<Kernel> kernels;
  kernels.reserve(program.nodes.size());
  for (const Operation& node : program.nodes) {
    kernels.push_back(
        unsupported.attempt(node, [&] { return preparation.prepare(node, std::ssize(kernels)); }));
  }
  unsupported.fail_if_any();
  writes_inputs = preparation.writes_inputs();
  return kernels;
}

}  // namespace kiln::nn::imported
