#pragma once

#include <cstdint>

#include <optional>
#include "devices/device.hpp"
#include "sim/constants.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// What a trace says of a kernel's work, from least to most.
enum class Detail : std::uint8_t { duration, utilisation, counts };

/// The work of one launch with no gaps: counted where the trace has counts, else worked back from the reference's
/// utilisation, else typical. Instructions are in issued lanes, active or not.
struct Load {
  Detail detail = Detail::counts;
  bool counts_instructions = false;  ///< All of them, and not only FLOPs.
  bool counts_l1 = false;
  double lane_width = 32;
  double lane_utilisation = 1;
  double issue = 0;
  double fp16 = 0;  ///< A packed pair counts 2.
  double fp32 = 0;
  double fp64 = 0;
  double fp64_conversions = 0;  ///< They take the FP64 pipe, and are no faster than other conversions.
  double integer = 0;
  double special = 0;
  double conversion = 0;
  double branches = 0;
  ByPrecision<double> matrix;  ///< Operations.
  double shared_lanes = 0;
  double shared_bytes = 0;         ///< A whole row of banks for each pass.
  double shared_atomic_share = 0;  ///< Of those bytes.
  double global_lanes = 0;
  double atomics = 0;
  std::optional<double> atomic_chain;  ///< As in Work.
  double l1_bytes = 0;
  double scattered_sectors = 0;  ///< Those of them that a request would not need if it were contiguous.
  double l2_bytes = 0;
  double dram_bytes = 0;  ///< Without ECC.
  double dram_write_bytes = 0;
};

inline bool is_well_counted(const Load& load) { return load.detail == Detail::counts && load.counts_instructions; }

/// The part of L1's traffic that the threads do not use.
inline double scattered_share(const Load& load) {
  return load.l1_bytes > 0 ? 32 * load.scattered_sectors / load.l1_bytes : 0;
}

/// `reference` may be null; then only counts are used.
Load load_of(const Kernel& kernel, const Device* reference, const Constants& constants);

}  // namespace portent
