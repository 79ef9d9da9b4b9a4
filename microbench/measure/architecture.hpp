#pragma once

#include <cstddef>
#include <optional>

#include "microbench/gpu/gpu.hpp"

// The little that the benchmarks must know of an architecture beforehand.
namespace portent::microbench {

/// 80 for sm_80; 0 on AMD.
int sm_version(const GpuInfo& gpu);
/// 1 for MI100, 2 for MI200, 3 for MI300, 4 for MI350; otherwise 0.
int cdna_generation(const GpuInfo& gpu);
bool may_have_l3(const GpuInfo& gpu);
/// False where the full matrix rate needs instructions that no other generation has.
bool portable_matrix_code_reaches_peak(const GpuInfo& gpu);
/// As reported, or a typical size where the driver reports none.
std::size_t assumed_l2_bytes(const GpuInfo& gpu);

/// What one SM cannot exceed in a clock. Within a generation these are the best model's, so they catch a fault in a
/// benchmark, not a small error; `portent devices check` knows each GPU's own.
struct PeaksPerClock {
  double instructions = 0;  ///< Of threads.
  double fp16_flops = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  double fp16_matrix_flops = 0;
  double on_chip_bytes = 0;
};

PeaksPerClock peaks_per_clock(const GpuInfo& gpu);
/// Bytes per second at the pins, if the driver reports the memory's clock and width.
std::optional<double> peak_dram_bytes(const GpuInfo& gpu);

}  // namespace portent::microbench
