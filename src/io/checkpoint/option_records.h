// Options in a checkpoint. args/json_options.h gives their form.
#pragma once

#include "args/json_options.h"
#include "io/checkpoint/tensor_records.h"

namespace kiln::io {

// Options that are tensors are left out: a module holds those among its parameters or buffers.
Json record_options(const args::Signature& signature, const args::Options& options);
// The options from `first_later` on are unknown to format 1, so they are left out while they have
// their defaults.
Json record_later_options_if_set(const args::Signature& signature, const args::Options& options,
                                 std::string_view first_later, TensorRecorder& tensors);
args::Options load_options(const args::Signature& signature, const Json& record,
                           const NamedTensors& tensor_options = {});

// Whether the option is one tensor.
bool is_tensor_option(const args::Field& field);

// Whether two records of options are equal, ignoring the sizes that are still 0N in `open`.
bool recorded_options_fit(const Json& open, const Json& settled);

}  // namespace kiln::io
