#pragma once

#include <optional>
#include <string>

namespace portent {

/// What a profile says about the GPU it ran on. Empty text and absent numbers are unknown.
struct DeviceClues {
  std::string spec;          ///< The user's own word (--reference), which outranks the rest.
  std::string name;          ///< As the profiler prints it, or an id.
  std::string architecture;  ///< "sm_86", "gfx90a".
  std::string vendor;        ///< "nvidia" or "amd", where the tool implies it.
  std::optional<double> sms;
  std::optional<double> max_core_mhz;
  std::optional<double> max_mem_mhz;
  std::optional<double> seen_core_mhz;  ///< Clocks during the run.
  std::optional<double> seen_mem_mhz;
  std::optional<double> bus_bits;
  std::optional<double> bandwidth_gbs;  ///< Stated, or worked out from bytes per second and their share of the peak.
  std::optional<double> l2_mib;
  std::optional<double> memory_gib;

  bool operator==(const DeviceClues&) const = default;
};

}  // namespace portent
