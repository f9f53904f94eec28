// Options as text, so that they can be compared across processes and runs.
#pragma once

#include "args/signature.h"

namespace kiln::args {

// "batchsize 32". A long list appears as its fingerprint.
std::string option_text(const Field& field, const Options& options);

// Adds a line for each option, with `owner` before it.
void add_option_lines(std::vector<std::string>& lines, const std::string& owner,
                      const Signature& signature, const Options& options);

}  // namespace kiln::args
