#include "nn/slots.h"

#include "nn/kind.h"
#include "tensor/dtype.h"
#include "tensor/messages.h"

namespace kiln::nn {

bool holds_given_tensors(const Module& module) {
  return module.kind().has(Trait::holds_given_tensors);
}

void check_fits_slot(const Module& module, const std::string& name, const Tensor& slot,
                     const Tensor& values) {
  const std::string& type = module.kind().name;
  if (!slot.defined()) fail("the options of ", type, " leave no place for `", name);
  if (slot.sizes() != values.sizes()) {
    fail("`", name, " of ", type, " must be ", tensor::shape_text(slot.sizes()), ", got ",
         tensor::shape_text(values.sizes()));
  }
  if (can_have_gradient(slot) != can_have_gradient(values)) {
    fail("`", name, " of ", type, " cannot hold ", tensor::dtype_of(values.scalar_type()).name,
         " values");
  }
  if (values.is_sparse() && !slot.is_sparse()) fail("`", name, " of ", type, " must be dense");
}

}  // namespace kiln::nn
