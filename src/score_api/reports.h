// What `explain`, `health` and `swap` give.
#pragma once

#include "k/build.h"
#include "plan/swapping.h"

namespace kiln::api {

k::Value steps_to_q(const std::vector<runtime::StepReport>& steps);
k::Value health_to_q(const plan::Health& health);
k::Value swap_to_q(const plan::SwapReport& report);

}  // namespace kiln::api
