// Steps that multiply matrices.
#include <algorithm>

#include "runtime/binding.h"

namespace kiln::runtime {
namespace {

Run multiplied_patches(const LinearStep& step, const RowTable& table, std::vector<Matrix> matrices,
                       Binding& binding) {
  // The patches of this many rows are gathered at a time.
  constexpr int64_t tile = 64;
  const int64_t groups = step.groups;
  const int64_t out = std::ssize(step.bias) / groups;
  const int64_t patch = matrices[0].inputs();
  const int64_t rows = binding.to.count / (groups * out);
  const int64_t work = matrices[0].scratch_floats();
  binding.need_scratch(work + tile * patch);
  const auto addend = binding.slot_if_any(step.addend);
  return
      [=, &table, matrices = std::move(matrices), from = binding.slots[step.from], to = binding.to,
       pieces = patch / table.width, gather = kernels().gather_rows](const Frame& frame) {
        float* patches = frame.scratch + work;
        for (int64_t first = 0; first < rows * frame.batch; first += tile) {
          const int64_t end = std::min(first + tile, rows * frame.batch);
          for (int64_t group = 0; group < groups; ++group) {
            for (int64_t next = first, run = 0; next < end; next += run) {
              const int64_t within = next % rows;
              run = std::min(end - next, rows - within);
              gather(frame.of(from, next / rows), table.width,
                     table.rows.data() + (group * rows + within) * pieces, run * pieces,
                     table.width, patches + (next - first) * patch);
            }
            const int64_t at = (first * groups + group) * out;
            matrices[group].multiply({patches, end - first, frame.at(to) + at, frame.scratch,
                                      addend ? frame.at(*addend) + at : nullptr, groups * out});
          }
        }
      };
}

template <class Multiply>
Run for_each_pair(const ProductStep& step, const Binding& binding, Multiply multiply) {
  return [step, multiply = std::move(multiply), left = binding.slots[step.left.from],
          right = binding.slots[step.right.from], to = binding.to](const Frame& frame) {
    float* target = frame.at(to);
    for (int64_t i = 0; i < frame.batch; ++i) {
      for (size_t pair = 0; pair < step.left.starts.size(); ++pair) {
        multiply(frame.of(left, i) + step.left.starts[pair],
                 frame.of(right, i) + step.right.starts[pair], target, frame.scratch);
        target += int64_t{step.rows} * step.columns;
      }
    }
  };
}

}  // namespace

Run bind_step(const LinearStep& step, Binding& binding) {
  const int64_t out = std::ssize(step.bias);
  std::vector<Matrix> matrices = binding.matrices(
      step.weights, step.groups, step.bias,
      {.activation = step.activation, .expects_zeros = step.expects_zeros, .y_stride = out});
  if (step.patches) return multiplied_patches(step, *step.patches, std::move(matrices), binding);
  const auto addend = binding.slot_if_any(step.addend);
  return [matrix = std::move(matrices[0]), from = binding.slots[step.from], to = binding.to, addend,
          out, rows = binding.to.count / out](const Frame& frame) {
    matrix.multiply({frame.at(from), rows * frame.batch, frame.at(to), frame.scratch,
                     addend ? frame.at(*addend) : nullptr, out});
  };
}

Run bind_step(const ProductStep& step, Binding& binding) {
  if (step.is_transposed) {
    binding.need_scratch(product_scratch(step.inner));
    return for_each_pair(step, binding,
                         [step, product = kernels().product](const float* left, const float* right,
                                                             float* result, float* scratch) {
                           product({left, step.left.stride, 1}, {right, 1, step.right.stride},
                                   nullptr, step.rows, step.inner, step.columns, result, scratch);
                         });
  }
  const Product product({.m = step.columns,
                         .n = step.rows,
                         .k = step.inner,
                         .lda = step.right.stride,
                         .ldb = step.left.stride,
                         .ldc = step.columns});
  if (product.is_jitted()) binding.engine = "libxsmm";
  return for_each_pair(step, binding,
                       [product](const float* left, const float* right, float* result, float*) {
                         product(right, left, result);
                       });
}

}  // namespace kiln::runtime
