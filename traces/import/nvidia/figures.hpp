#pragma once

#include "traces/import/nvidia/counter_ids.hpp"
#include "traces/quantity_math.hpp"

namespace portent::nv {

inline constexpr double warp_lanes = 32;
inline constexpr double sector_bytes = 32;
/// On every GPU that Nsight Compute supports.
inline constexpr double schedulers_per_sm = 4;

/// One launch's counters, with the context that gives them their meaning.
struct Launch {
  const Counters& counters;
  int capability = 0;  ///< 86 for sm_86; 0 if unknown.
  Quantity cycles;     ///< Of one SM, over the whole launch.

  Quantity operator[](CounterId id) const { return counters.figure(id); }
};

/// Each may use what the ones before it have filled in.
void fill_memory_work(const Launch& launch, Kernel& kernel);
void fill_instructions(const Launch& launch, Kernel& kernel);
void fill_observation(const Launch& launch, Observation& observed);

}  // namespace portent::nv
