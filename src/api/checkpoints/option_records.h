// Options in a checkpoint: a JSON object, by name.
//
// Booleans, longs, finite floats, symbols, lists and dictionaries are their JSON counterparts, and
// 0N is null. Any other value is an object with one of the keys $float, $symbol, $string and $type.
// A dictionary's keys that are among those, or are not UTF-8, are paired with their values in a
// list under $entries.
#pragma once

#include "api/checkpoints/tensor_records.h"
#include "args/signature.h"

namespace kiln::api {

// Options that are tensors are left out: a module holds those among its parameters or buffers.
Json record_options(const args::Signature& signature, const args::Options& options);
args::Options load_options(const args::Signature& signature, const Json& record,
                           const NamedTensors& tensor_options = {});

// The record of an option whose value is this q string.
Json record_string_option(const std::string& characters);

// Whether the option is one tensor.
bool is_tensor_option(const args::Field& field);

// Whether two records are the same, but for sizes that are still 0N in the first.
bool recorded_options_fit(const Json& open, const Json& settled);

}  // namespace kiln::api
