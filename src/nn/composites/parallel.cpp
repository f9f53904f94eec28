// Containers that give their input to any number of branches, and join the results.
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "tensor/dtype.h"
#include "tensor/integer_nulls.h"

namespace kiln::nn {
namespace {

enum class Joining { cat, sum, product };

template <Joining joining>
struct Parallel {
  static constexpr InputCount inputs{1, 8};
  int64_t dim = 1;  // only cat uses this

  std::string name_child(const Module& parent, const Module& child) const {
    check_can_run(parent, child);
    return own_name_or(child, next_position(parent));
  }

  size_t most_inputs(const Module& module) const {
    size_t most = 1;
    for (const Child& branch : module.children()) {
      most = std::max(most, branch.module->most_inputs());
    }
    return std::min(most, inputs.most);
  }

  static Tensor run_branch(Module& branch, Tensors given) {
    given.resize(std::min(given.size(), branch.most_inputs()));
    return run_for_one(branch, unshared_inputs(branch, std::move(given)));
  }

  Tensor join(const Tensors& results, const std::string& name) const {
    if (joining == Joining::cat) return at::cat(results, dim);
    Tensor whole = results.front();
    for (size_t i = 1; i < results.size(); ++i) {
      // A missing dimension would line the batch up with the features.
      if (results[i].dim() != whole.dim()) {
        fail("the branches of ", name, " must give the same number of dimensions, got ",
             tensor::shape_text(whole.sizes()), " and ", tensor::shape_text(results[i].sizes()));
      }
      whole = joining == Joining::sum ? whole + results[i] : whole * results[i];
    }
    return whole;
  }

  Tensor forward(Module& module, const Tensors& given) const {
    const std::string& name = module.kind().name;
    if (module.children().empty()) fail(name, " has no branches");
    if (given.size() > most_inputs(module)) {
      fail("no branch of ", name, " takes ", given.size(), " inputs");
    }
    Tensors results;
    // The children are counted first, since a callback may add more.
    for (size_t i = 0, count = module.children().size(); i < count; ++i) {
      results.push_back(run_branch(module.child(i), given));
    }
    Tensor whole = join(results, name);
    if (tensor::promote_if_null(results, whole)) whole = join(results, name);
    return whole;
  }
};

}  // namespace

// Each way of joining is a kind of its own, since a symbol after the type would be taken as a name.
void add_parallels(Kinds& kinds) {
  using Cat = Parallel<Joining::cat>;
  kinds.push_back(
      declare<Cat>("branchcat", "", {required("dim", &Cat::dim, "dimension to join along")})
          .described("Gives its input to each child, and concatenates their results.")
          .beyond_ktorch());
  kinds.push_back(declare<Parallel<Joining::sum>>("branchsum", "")
                      .described("Gives its input to each child, and adds their results.")
                      .beyond_ktorch());
  kinds.push_back(declare<Parallel<Joining::product>>("branchproduct", "")
                      .described("Gives its input to each child, and multiplies their results.")
                      .beyond_ktorch());
}

}  // namespace kiln::nn
