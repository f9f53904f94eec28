// The nodes of a torch.export program: ATen's operators, and Python's arithmetic on sizes.
#pragma once

#include "nn/imported/kernel.h"

namespace kiln::nn::imported {

// Makes a kernel for each node. An in-place operator is replaced by its out-of-place form, unless
// an alias would see the write. Sets `writes_inputs` if a remaining one may write to an input.
std::vector<Kernel> prepare_aten(const Program& program, const Longs& last_reader,
                                 bool& writes_inputs);

// Returns an empty kernel unless the node is arithmetic on sizes.
Kernel prepare_size_arithmetic(const Operation& node);

// The value of one item of an argument. If `in` is null, an item that refers to an input is None.
c10::IValue item_value(const Item& item, const Frame* in);

}  // namespace kiln::nn::imported
