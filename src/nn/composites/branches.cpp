// Containers with a few children, each of which has a fixed role that its position decides.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "tensor/integer_nulls.h"

namespace kiln::nn {
namespace {

void check_has_room(const Module& parent, size_t positions) {
  if (parent.children().size() < positions) return;
  fail(parent.kind().name, " is full: it holds at most ", counted(positions, "module"));
}

// The child's result, or x if there is no such child.
Tensor run_if_present(Module& parent, size_t index, const Tensor& x) {
  return index < parent.children().size() ? parent.child(index)(x) : x;
}

// One or two sequences, and then one module that ends the container.
size_t count_branches(const Module& parent) {
  const size_t count = std::min<size_t>(parent.children().size(), 2);
  return count == 2 && !is_sequence(parent.child(1)) ? 1 : count;
}

std::string name_branch_or_end(const Module& parent, const Module& child,
                               const std::array<const char*, 3>& names) {
  const size_t branches = count_branches(parent);
  if (branches < parent.children().size()) {
    fail(parent.kind().name, " is full: it ends with ", parent.child(branches).kind().name);
  }
  if (branches == 0) check_is_sequence(parent, child);
  check_can_run(parent, child);
  return own_name_or(child, names.at(is_sequence(child) ? branches : 2));
}

struct Residual {
  static constexpr InputCount inputs{1, 3};

  std::string name_child(const Module& parent, const Module& child) const {
    return name_branch_or_end(parent, child, {"q1", "q2", "fn"});
  }

  size_t most_inputs(const Module& module) const {
    size_t most = inputs.most;
    for (size_t i = 0; i < count_branches(module); ++i) {
      most = std::min(most, module.child(i).most_inputs());
    }
    return most;
  }

  Tensor forward(Module& module, const Tensors& in) const {
    const size_t branches = count_branches(module);
    if (branches == 0) fail("residual has no sequential to run");
    const Tensor first = run_for_one(module.child(0), in);
    const Tensor second = branches == 2 ? run_for_one(module.child(1), in) : in[0];
    Tensor sum = first + second;
    if (Tensors terms{first, second}; tensor::promote_if_null(terms, sum))
      sum = terms[0] + terms[1];
    return run_if_present(module, branches, sum);
  }
};

struct SequenceJoin {
  static constexpr InputCount inputs{1, 2};

  std::string name_child(const Module& parent, const Module& child) const {
    return name_branch_or_end(parent, child, {"qx", "qy", "join"});
  }

  Tensor forward(Module& module, const Tensors& in) const {
    const size_t branches = count_branches(module);
    if (branches == module.children().size()) fail("seqjoin has no module to join its inputs with");
    const Tensor& y = in.back().defined() ? in.back() : in[0];
    return run_for_one(module.child(branches),
                       {module.child(0)(in[0]), branches == 2 ? module.child(1)(y) : y});
  }
};

struct Fork {
  static constexpr InputCount inputs{1, 1};

  std::string name_child(const Module& parent, const Module& child) const {
    check_has_room(parent, 2);
    check_can_run(parent, child);
    return own_name_or(child,
                       text(is_sequence(child) ? "q" : "", parent.children().empty() ? "a" : "b"));
  }

  Tensors forward(Module& module, const Tensors& in) const {
    return {run_if_present(module, 0, in[0]), run_if_present(module, 1, in[0])};
  }
};

struct TransformByMode {
  std::string name_child(const Module& parent, const Module& child) const {
    check_has_room(parent, 2);
    check_is_sequence(parent, child);
    return own_name_or(child, parent.children().empty() ? "train" : "eval");
  }

  Tensor forward(Module& module, const Tensor& x) const {
    return run_if_present(module, module.training() ? 0 : 1, x);
  }
};

struct Recur {
  static constexpr InputCount inputs{1, 3};
  bool detach = true;

  // Where the recurrent layer is, or will be.
  static size_t core_position(const Module& module) {
    return !module.children().empty() && is_sequence(module.child(0)) ? 1 : 0;
  }

  std::string name_child(const Module& parent, const Module& child) const {
    const size_t position = parent.children().size();
    const std::string& type = child.kind().name;
    check_has_room(parent, core_position(parent) + 2);
    if (position == 0 && is_sequence(child)) return "in";
    if (position > core_position(parent)) {
      check_is_sequence(parent, child);
      return "out";
    }
    if (!child.kind().has(Trait::recurrent)) {
      fail("recur needs an lstm, a gru or an rnn here, got ", type);
    }
    return type;
  }

  Tensors forward(Module& module, Tensors values) const {
    const size_t position = core_position(module);
    if (position == module.children().size()) fail("recur has no lstm, gru or rnn");
    Module& core = module.child(position);
    if (position == 1) values[0] = module.child(0)(values[0]);
    while (!values.back().defined()) values.pop_back();
    if (core.kind().has(Trait::has_cell_state) && values.size() == 2) values.pop_back();
    values = core.forward(values);
    values[0] = run_if_present(module, position + 1, values[0]);
    for (size_t i = 1; detach && i < values.size(); ++i) values[i] = values[i].detach();
    return values;
  }
};

}  // namespace

void add_branches(Kinds& kinds) {
  kinds.push_back(declare<Fork>("fork", "")
                      .described("Gives its input to two children, and returns both results. A "
                                 "missing child passes the input on.")
                      .gives("tuple"));
  kinds.push_back(
      declare<Recur>("recur", "",
                     {option("detach", &Recur::detach, "cut the new state from the graph")})
          .described("An lstm, a gru or an rnn, with optional sequentials before and after it. It "
                     "takes and returns the hidden state.")
          .gives("vector"));
  kinds.push_back(declare<Residual>("residual", "")
                      .described("Adds a sequential's result to the input, or to a second "
                                 "sequential's result, and then runs an optional last module."));
  kinds.push_back(
      declare<SequenceJoin>("seqjoin", "")
          .described("Runs a sequential on its first input and optionally another on its second, "
                     "and gives both results to a joining module such as cat."));
  kinds.push_back(declare<TransformByMode>("transform", "")
                      .described("Runs its first sequential in training and its second in "
                                 "evaluation. A missing one passes the input on."));
}

}  // namespace kiln::nn
