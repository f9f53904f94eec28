// All that c10d needs is in one file.
#pragma once

#include <gloo/context.h>
