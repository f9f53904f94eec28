// Lays a batch of images out as one image, as torchvision's make_grid does.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

// What is left out follows from the number of images.
struct GridShape {
  std::optional<int64_t> rows, columns;
};

// `pad` pixels of `value` surround each image.
Tensor image_grid(Tensor images, GridShape shape, int64_t pad, const at::Scalar& value);

}  // namespace kiln::tensor
