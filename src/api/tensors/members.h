// What the functions on tensors, vectors and dictionaries share.
#pragma once

#include "api/call.h"

namespace kiln::api {

using Longs = std::vector<int64_t>;
using TensorReader = c10::function_ref<Value(const Tensor&)>;

// Fails unless the value is a handle on a tensor, a vector or a dictionary.
Object& need_tensors(Call& call, View value, std::string_view name);
// Fails unless the value is a handle on a defined tensor.
Tensor& need_defined(Call& call, View value, std::string_view name);

// One value for each tensor: bare for a tensor, a list for a vector, a dictionary for a dictionary.
Value map_tensors(Call& call, View handle, TensorReader read, int type_if_empty);
Value map_list(const Tensors& tensors, TensorReader read, int type_if_empty);
// As map_tensors, and also by parameter name for a module, a loss or a model.
Value map_parameters(Call& call, View handle, TensorReader read, int type_if_empty);

// Where a tensor, vector or dictionary keeps its tensors: all, or those at some indices or keys.
std::vector<Tensor*> member_slots(Call& call, Object& object, std::optional<View> selection = {});
// Rows of a tensor, members of a vector or dictionary, or parameters and buffers by dotted name.
Tensors selected_tensors(Call& call, Object& object, View selection);

// Applies `part` to a tensor. The result is a q array if x is t, and a handle if x is enlist t.
Value tensor_part(Call& call, View x, std::string_view what,
                  c10::function_ref<Tensor(const Tensor&)> part);

// Reads x | (x;..). A rectangular list is taken as the one array x, and not as several arguments.
Reader array_arguments(Call& call, View x);
// Reads a shape: longs, or a tensor whose shape is used.
Longs read_size(Call& call, Reader& arguments);
// Where a new dimension is to go: at an index, or before the one with this name.
int64_t read_new_dimension(Reader& arguments);
// Reads an atom to fill a tensor of this dtype with. q's nulls and infinities become the dtype's.
at::Scalar read_fill_value(Call& call, View value, at::ScalarType type);

// A long selects and drops the dimension. Longs, or a tensor of them, keep it.
Tensor index_along(Call& call, const Tensor& tensor, int64_t dim, View index);

// A copy into an existing tensor, outside autograd. The constructor does all the checks, so that
// `run` does not fail.
class Overwrite {
 public:
  Overwrite(Tensor target, Tensor values);
  void run(bool async = false) const;

 private:
  Tensor target_;
  Tensor values_;
};

}  // namespace kiln::api
