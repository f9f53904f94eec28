#include "api/layouts/catalog.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"

namespace kiln::api {
namespace {

Value link_vector(Call& call, View x) {
  const auto type = x.is_simple_list() ? tensor::dtype_for(x.type()) : std::nullopt;
  if (!type) call.mismatch("x", "a vector of booleans, bytes, chars or numbers", x);
  return call.handle(tensor::linked(x, *type));
}

}  // namespace

void add_link_functions(Functions& functions) {
  add(functions, {{"link", "x", "A read-only tensor over an in-memory vector, without a copy.",
                   link_vector, Access::reads}});
}

}  // namespace kiln::api
