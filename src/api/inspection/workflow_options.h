// The options of `bind`, `load`, `tune` and the like, declared here so that `help` can list them.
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
