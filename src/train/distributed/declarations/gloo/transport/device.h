// A stub for a Gloo header that c10d includes. The declarations are all in gloo/context.h.
#pragma once

#include <gloo/context.h>
