#include "compile/lowering.h"

#include <map>
#include <set>

#include "base/error.h"
#include "compile/access.h"
#include "nn/module.h"
#include "runtime/placement.h"

namespace kiln::compile {
namespace {

using graph::Address;
using graph::Id;
using graph::Node;
using graph::Operand;
using runtime::Phase;

std::vector<float> floats_of(const Tensor& tensor) {
  if (!tensor.defined()) return {};
  const Tensor values = tensor.to(at::kFloat).contiguous();
  return {values.const_data_ptr<float>(), values.const_data_ptr<float>() + values.numel()};
}

bool zeroes_negatives(const runtime::Activation& activation) {
  return activation.function == runtime::Activation::relu ||
         (activation.function == runtime::Activation::clamp && activation.a == 0);
}

// Runs an External node on a plan's buffers.
runtime::External called_in_aten(const Node& node) {
  return [external = *node.as<graph::External>(), count = node.count(), is_index = node.is_index,
          label = node.label](std::span<const float* const> operands, int64_t inputs,
                              float* result) {
    const nn::ForcedMode mode(false, false);
    const int64_t rows = external.takes_batches ? inputs : 1;
    for (int64_t first = 0; first < inputs; first += rows) {
      Tensors given;
      for (size_t i = 0; i < operands.size(); ++i) {
        auto [sizes, type] = external.operands[i];
        auto* start = const_cast<float*>(operands[i]) + first * c10::multiply_integers(sizes);
        if (rows > 1) sizes[0] = rows;
        // A copy, since the function may keep it or write to it.
        given.push_back(
            at::from_blob(start, sizes, at::isIntegralType(type, false) ? at::kInt : at::kFloat)
                .to(type, false, /*copy=*/true));
      }
      const Tensor output = external.function(given);
      if (!output.defined() || output.numel() != rows * count) {
        fail(label, " gives another size than when the plan was compiled");
      }
      const Tensor target =
          at::from_blob(result + first * count, output.sizes(), is_index ? at::kInt : at::kFloat);
      target.copy_(output);
      if (is_index && !target.eq(output).all().item<bool>()) {
        fail(label, " gives an integer that is past a plan's 32 bits");
      }
    }
  };
}

class Lowering {
 public:
  explicit Lowering(const graph::Graph& graph) : graph_(graph), buffers_(graph.nodes.size(), -1) {}

  Lowered run() && {
    for (Id id = 0; id < std::ssize(graph_.nodes); ++id) {
      node_ = &graph_.nodes[id];
      phase_ = node_->phase;
      state_before_ = program().state_floats;
      buffers_[id] =
          std::visit([this](const auto& each) { return lowered(each); }, node_->operation);
    }
    phase_ = Phase::answer;
    for (const Operand& output : graph_.outputs) program().outputs.push_back(gathered(output));
    runtime::place_buffers(program());
    return std::move(result_);
  }

 private:
  using Work = decltype(runtime::Step::work);

  runtime::Program& program() { return result_.program; }
  const Operand& operand(size_t position) const { return node_->operands[position]; }

  int new_buffer(int64_t count, std::vector<float> constants = {}) {
    program().buffers.push_back({count, 0, std::move(constants)});
    return static_cast<int>(program().buffers.size()) - 1;
  }

  int add_step(Work work, std::string label, graph::Sizes sizes) {
    const int to = new_buffer(c10::multiply_integers(sizes));
    program().steps.push_back({std::move(work), to, phase_});
    program().reports.push_back({node_->module, std::move(label), "", std::move(sizes)});
    return to;
  }

  // Adds the step that computes the current node.
  int add_own_step(Work work) {
    graph::Sizes sizes = node_->sizes;
    if (node_->shows_channels_first && !sizes.empty()) std::ranges::rotate(sizes, sizes.end() - 1);
    const int to = add_step(std::move(work), node_->label, std::move(sizes));
    program().reports.back().state_bytes =
        (program().state_floats - state_before_) * int64_t{sizeof(float)};
    for (const Tensor& weight : graph::weights_of(graph_, *node_)) {
      if (!weight.defined() || !counted_.insert(weight.unsafeGetTensorImpl()).second) continue;
      program().reports.back().parameters += weight.numel();
    }
    return to;
  }

  int64_t reserve_state(int64_t floats) {
    return std::exchange(program().state_floats, program().state_floats + floats);
  }

  // Nodes that were made from one node share its weights.
  int weights_for(const Tensor& weight) {
    const auto [entry, is_new] =
        weights_.try_emplace(weight.unsafeGetTensorImpl(), program().weights.size());
    if (is_new) program().weights.push_back(floats_of(weight));
    return entry->second;
  }

  bool is_constant(Id node) const { return graph_.nodes[node].as<graph::Constant>() != nullptr; }

  // An index is stored as its int32 bits, and is not converted to a float.
  std::vector<float> constants_at(std::span<const Address> addresses) const {
    std::vector<float> values(addresses.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (!graph::is_of_node(addresses[i])) continue;
      const Tensor& all = graph_.nodes[graph::node_of(addresses[i])].as<graph::Constant>()->values;
      std::memcpy(&values[i],
                  static_cast<const float*>(all.const_data_ptr()) + graph::index_of(addresses[i]),
                  sizeof(float));
    }
    return values;
  }

  bool is_all_constant(const Operand& addresses) const {
    return std::ranges::all_of(graph::sources_of(addresses),
                               [this](Id id) { return is_constant(id); });
  }

  // The buffer of the one computed node that the addresses are of, if there is one.
  std::optional<int> sole_source(const Operand& addresses) const {
    const std::vector<Id> sources = graph::sources_of(addresses);
    if (sources.size() != 1 || is_constant(sources[0])) return std::nullopt;
    return buffers_[sources[0]];
  }

  runtime::JoinStep joined(const Operand& addresses) {
    const auto is_fixed = [&](Address each) {
      return graph::is_of_node(each) && is_constant(graph::node_of(each));
    };
    Operand fixed;
    std::ranges::copy_if(addresses, std::back_inserter(fixed), is_fixed);
    const int constants = fixed.empty() ? -1 : new_buffer(std::ssize(fixed), constants_at(fixed));
    runtime::JoinStep step;
    for (int32_t taken = 0; const Address each : addresses) {
      const bool is_zero = !graph::is_of_node(each);
      const int from = is_zero ? -1 : is_fixed(each) ? constants : buffers_[graph::node_of(each)];
      const int32_t start = is_zero ? 0 : is_fixed(each) ? taken++ : graph::index_of(each);
      auto* last = step.stretches.empty() ? nullptr : &step.stretches.back();
      if (last && last->from == from && (is_zero || last->start + last->count == start)) {
        ++last->count;
      } else {
        step.stretches.push_back({from, start, 1});
      }
    }
    return step;
  }

  // A buffer that has just these values for each input.
  int gathered(const Operand& addresses) {
    const std::optional<int> source = sole_source(addresses);
    if (source && graph_.whole_node(addresses)) return *source;
    const auto [entry, is_new] = gathered_[phase_].try_emplace(addresses);
    if (!is_new) return entry->second;
    const int64_t count = std::ssize(addresses);
    if (!source || is_contiguous_run(addresses)) {
      return entry->second = add_step(joined(addresses), source ? "select" : "cat", {count});
    }
    return entry->second = add_step(runtime::GatherStep{*source, rows_of(addresses, count)},
                                    "reorder", {count});
  }

  // As `gathered`, where one constant buffer will do for all inputs.
  int gathered_or_constant(const Operand& addresses) {
    return is_all_constant(addresses) ? new_buffer(std::ssize(addresses), constants_at(addresses))
                                      : gathered(addresses);
  }

  bool has_many_zeros(const Operand& addresses) const {
    const std::vector<Id> sources = graph::sources_of(addresses);
    return !sources.empty() &&
           std::ranges::all_of(sources, [this](Id id) { return has_many_zeros(graph_.nodes[id]); });
  }

  bool has_many_zeros(const Node& node) const {
    if (const auto* input = node.as<graph::Input>()) return input->has_zeros;
    if (const auto* linear = node.as<graph::Linear>()) return zeroes_negatives(linear->activation);
    if (const auto* chain = node.as<graph::Elementwise>()) {
      const auto* last = std::get_if<runtime::Activation>(&chain->instructions.back().operation);
      return last && zeroes_negatives(*last);
    }
    const auto* pool = node.as<graph::Pool>();
    const bool passes_on =
        node.as<graph::Copy>() || node.as<graph::Remember>() || (pool && pool->factors[0] == 0);
    return passes_on && has_many_zeros(node.operands[0]);
  }

  int lowered(const graph::Input&) {
    return program().inputs.emplace_back(new_buffer(node_->count()));
  }
  // A constant has no buffer: each reader lays out the part that it needs.
  static int lowered(const graph::Constant&) { return -1; }
  int lowered(const graph::Copy&) { return gathered(operand(0)); }

  int lowered(const graph::Elementwise& chain) {
    runtime::ElementwiseStep step{.instructions = chain.instructions};
    for (const Operand& each : node_->operands) {
      const std::optional<int> source = sole_source(each);
      if (source && is_contiguous_run(each)) {
        step.operands.push_back({*source, graph::index_of(each[0]), false});
      } else if (is_all_constant(each) && std::ranges::count(each, each[0]) == std::ssize(each)) {
        step.operands.push_back({new_buffer(1, constants_at({each.data(), 1})), 0, true});
      } else {
        step.operands.push_back({gathered_or_constant(each), 0, false});
      }
    }
    return add_own_step(std::move(step));
  }

  int lowered(const graph::Linear& linear) {
    const Operand& rows = operand(0);
    runtime::LinearStep step{.groups = linear.groups,
                             .weights = weights_for(linear.weight),
                             .bias = floats_of(linear.bias),
                             .addend = node_->operands.size() > 1 ? gathered(operand(1)) : -1,
                             .activation = linear.activation,
                             .expects_zeros = has_many_zeros(rows)};
    const std::optional<int> source = sole_source(rows);
    const bool gathers_as_it_goes =
        source && !graph_.whole_node(rows) && !gathered_[phase_].contains(rows);
    step.from = gathers_as_it_goes ? *source : gathered(rows);
    if (gathers_as_it_goes || linear.groups > 1) {
      const int64_t width = linear.weight.size(1);
      const Tensor all = gathers_as_it_goes
                             ? at::tensor(rows, at::kLong)
                             : at::arange(std::ssize(rows), at::kLong) + graph::address(0, 0);
      const Tensor by_group = all.view({-1, linear.groups, width}).transpose(0, 1).contiguous();
      step.patches = rows_of({by_group.const_data_ptr<Address>(), rows.size()}, width);
    }
    return add_own_step(std::move(step));
  }

  runtime::ProductStep::Matrices matrices(const Operand& addresses, int64_t rows, int64_t columns) {
    auto found = strided_matrices(addresses, rows, columns);
    if (const std::optional<int> source = sole_source(addresses); found && source) {
      found->from = *source;
      return *found;
    }
    runtime::ProductStep::Matrices own{
        gathered_or_constant(addresses), {}, static_cast<int32_t>(columns)};
    for (int64_t start = 0; start < std::ssize(addresses); start += rows * columns) {
      own.starts.push_back(static_cast<int32_t>(start));
    }
    return own;
  }

  int lowered(const graph::Product& product) {
    const Tensor by_column =
        at::tensor(operand(1), at::kLong).view({-1, product.inner, product.columns}).mT().flatten();
    const Operand turned(by_column.const_data_ptr<Address>(),
                         by_column.const_data_ptr<Address>() + by_column.numel());
    // Attention's keys are stored transposed.
    const bool is_transposed = 2 * contiguous_runs_in(turned) < contiguous_runs_in(operand(1));
    return add_own_step(runtime::ProductStep{
        matrices(operand(0), product.rows, product.inner),
        is_transposed ? matrices(turned, product.columns, product.inner)
                      : matrices(operand(1), product.inner, product.columns),
        static_cast<int32_t>(product.rows), static_cast<int32_t>(product.inner),
        static_cast<int32_t>(product.columns), is_transposed});
  }

  // Taps of several nodes are first brought into one buffer, in the order of their addresses.
  int lowered(const graph::Pool& pool) {
    Operand taps = operand(0);
    std::optional<int> source = sole_source(taps);
    if (!source) {
      Operand all = taps;
      std::erase(all, graph::absent);
      if (all.empty()) all = {graph::zero};
      std::ranges::sort(all);
      all.erase(std::ranges::unique(all).begin(), all.end());
      for (Address& tap : taps) {
        if (tap == graph::absent) continue;
        tap = graph::address(0, std::ranges::lower_bound(all, tap) - all.begin());
      }
      source = gathered_or_constant(all);
    }
    runtime::PoolStep step = pool_over(taps, pool);
    step.from = *source;
    return add_own_step(std::move(step));
  }

  int lowered(const graph::Normalize& norm) {
    return add_own_step(runtime::NormalizeStep{gathered(operand(0)), static_cast<float>(norm.eps),
                                               floats_of(norm.scale), floats_of(norm.shift)});
  }

  int lowered(const graph::Softmax& softmax) {
    return add_own_step(
        runtime::SoftmaxStep{gathered(operand(0)), softmax.width, softmax.factor, softmax.as_log});
  }

  int lowered(const graph::Lookup& lookup) {
    return add_own_step(
        runtime::LookupStep{gathered(operand(0)), lookup.table.size(1), floats_of(lookup.table)});
  }

  int lowered(const graph::Interpolate& curves) {
    return add_own_step(runtime::InterpolateStep{gathered(operand(0)), curves.knots.size(0),
                                                 floats_of(curves.knots),
                                                 floats_of(curves.values)});
  }

  int lowered(const graph::Recurrent& layer) {
    using Order = graph::Recurrent::Order;
    const int64_t gates = layer.weight.size(0), width = layer.weight.size(1);
    const int64_t sequences = std::ssize(operand(0)) / gates / layer.steps;
    Operand first_rows;
    bool repeats = layer.order == Order::staggered;
    for (auto own = operand(0).begin(); own != operand(0).end(); own += layer.steps * gates) {
      first_rows.insert(first_rows.end(), own, own + gates);
      repeats = repeats && std::equal(own + gates, own + layer.steps * gates, own);
    }
    const runtime::RecurrentStep step{
        .from = gathered(repeats ? first_rows : operand(0)),
        .repeats_input = repeats,
        .first_state = node_->operands.size() > 1 ? gathered_or_constant(operand(1)) : -1,
        .first_projection = node_->operands.size() > 2 ? gathered(operand(2)) : -1,
        .cell = layer.cell,
        .activation = layer.activation,
        .weights = weights_for(layer.weight),
        .bias = floats_of(layer.bias),
        .width = width,
        .steps = layer.steps,
        .order = layer.order,
        .gives_cell = layer.gives_cell,
        .state = reserve_state(runtime::RecurrentStep::state_floats(layer.order, layer.cell,
                                                                    sequences, layer.steps, width)),
        .delay = layer.delay};
    if (layer.order == Order::carried) phase_ = Phase::both;
    return add_own_step(step);
  }

  int lowered(const graph::Remember& memory) {
    const Operand& kept = operand(0);
    const std::optional<int> source = is_contiguous_run(kept) ? sole_source(kept) : std::nullopt;
    phase_ = memory.written;
    runtime::RingBufferStep step{.from = source ? *source : gathered(kept),
                                 .start = source ? graph::index_of(kept[0]) : 0,
                                 .width = std::ssize(kept),
                                 .steps = memory.steps,
                                 .state = reserve_state(memory.steps * std::ssize(kept)),
                                 .delay = memory.delay,
                                 .written = memory.written,
                                 .read = node_->phase};
    for (const int64_t pick : memory.picks) {
      auto* last = step.stretches.empty() ? nullptr : &step.stretches.back();
      last && last->start + last->count == pick ? void(++last->count)
                                                : step.stretches.push_back({pick, 1});
    }
    if (memory.written != node_->phase) phase_ = Phase::both;
    const int from = step.from;
    const int to = add_own_step(std::move(step));
    // A whole buffer is handed over in place, so that a whole tick has nothing to move.
    const bool is_whole = node_->count() == program().buffers[from].count && memory.steps == 1;
    return is_whole ? program().steps.back().to = from : to;
  }

  int lowered(const graph::External& external) {
    runtime::ExternalStep step{.function = static_cast<int>(result_.externals.size())};
    for (const Operand& each : node_->operands) step.from.push_back(gathered(each));
    result_.externals.push_back(called_in_aten(*node_));
    result_.runs_alone |= external.runs_alone;
    const int to = add_own_step(std::move(step));
    program().reports.back().engine = external.engine;
    return to;
  }

  const graph::Graph& graph_;
  Lowered result_;
  std::vector<int> buffers_;  // by node
  std::map<Phase, std::map<Operand, int>> gathered_;
  std::map<const c10::TensorImpl*, int> weights_;
  std::set<const c10::TensorImpl*> counted_;  // the weights that a step has counted as parameters
  const Node* node_ = nullptr;                // the node being lowered
  Phase phase_ = Phase::answer;               // of the steps that are being added
  int64_t state_before_ = 0;
};

}  // namespace

Lowered lower(const graph::Graph& graph, runtime::Precisions precisions) {
  Lowered lowered = Lowering(graph).run();
  lowered.program.precisions = precisions;
  return lowered;
}

}  // namespace kiln::compile
