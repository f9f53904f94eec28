// The nodes of a torch.export program: ATen's operators, and Python's arithmetic on sizes.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// A kernel for each node. An operator that writes in place is replaced by its plain form, unless
// another value sees the write. `writes_inputs` is set if one that remains may write to an input.
std::vector<Kernel> prepare_aten(const Program& program, const Longs& last_reader,
                                 bool& writes_inputs);

// Empty unless the node is arithmetic on sizes.
Kernel prepare_size_arithmetic(const Operation& node);

// The value of an argument's item. Without a frame, an input is None.
c10::IValue item_value(const Item& item, const Frame* in);

}  // namespace kiln::nn::imported
