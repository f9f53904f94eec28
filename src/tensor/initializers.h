// The initialisers of torch.nn.init, which draw the same random numbers as PyTorch's. Each fills a
// dense tensor in place, and must be called with gradients off.
#pragma once

#include "tensor/aten.h"

namespace kiln::tensor {

bool is_nonlinearity(std::string_view name);
// As torch.nn.init.calculate_gain. `slope` is the negative slope of leakyrelu.
double gain(std::string_view nonlinearity, double slope);

enum class Draw { normal, uniform };

void fill_kaiming(const Tensor& tensor, Draw draw, double gain, bool by_fan_out);
void fill_xavier(const Tensor& tensor, Draw draw, double gain);
void fill_orthogonal(const Tensor& tensor, double gain);
// Normal values, with this fraction of each column zeroed.
void fill_sparsely(const Tensor& tensor, double fraction, double deviation);
void fill_identity(const Tensor& tensor);
void fill_dirac(const Tensor& tensor);

}  // namespace kiln::tensor
