// The declaration of the options in Roles.
#pragma once

#include "args/named_lists.h"
#include "args/signature.h"
#include "encoding/roles.h"

namespace kiln::data {

const args::Signature& roles_signature();

}  // namespace kiln::data
