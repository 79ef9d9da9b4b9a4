#pragma once

#include "devices/device.hpp"
#include "sim/constants.hpp"
#include "sim/replay/load.hpp"
#include "sim/replay/plan.hpp"

namespace portent {

/// The energy of a load's events on this GPU, after Luo and Suda's ECPM: a cost for each instruction and for each byte
/// at each level, and power for standing by. `busy_sm_cycles` is summed over the SMs.
PowerPlan power_plan_of(const Load& load, double l2_bytes, double busy_sm_cycles, const Device& device,
                        const Constants& constants);

}  // namespace portent
