// The options that workflow functions declare beside their code, for `help` to list.
#pragma once

#include "args/signature.h"

namespace kiln::api {

const args::Signature& bind_signature();
const args::Signature& importance_signature();
const args::Signature& join_signature();
const args::Signature& load_signature();
const args::Signature& load_into_signature();
const args::Signature& tune_signature();
const args::Signature& walk_signature();

}  // namespace kiln::api
