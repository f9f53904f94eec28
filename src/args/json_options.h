// Options as a JSON object, by name.
//
// Booleans, longs, finite floats, symbols, lists and dictionaries are their JSON counterparts, and
// 0N is null. Any other value is an object with one of the keys $float, $symbol, $string and $type.
// A dictionary with one of those keys, or with a key that is not UTF-8, keeps those entries as a
// list of pairs under $entries.
#pragma once

#include "args/signature.h"
#include "base/json.h"

namespace kiln::args {

// `shown` says which fields to write.
Json options_to_json(const Signature& signature, const Options& options,
                     const std::vector<bool>& shown);
// `tensors` are the options whose values are tensors, which the JSON does not hold.
Options options_from_json(const Signature& signature, const Json& record,
                          const std::vector<std::pair<std::string, std::any>>& tensors);

// The form of an option whose value is this q string.
Json string_option_to_json(const std::string& characters);

}  // namespace kiln::args
