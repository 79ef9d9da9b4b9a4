#include "microbench/measure/architecture.hpp"

#include <string>

namespace portent::microbench {
namespace {

/// AMD's names end in hexadecimal digits: 0x90a, 0x1030. 0 on NVIDIA.
int gfx_version(const GpuInfo& gpu) { return is_amd(gpu) ? std::stoi(gpu.architecture.substr(3), nullptr, 16) : 0; }

PeaksPerClock nvidia_peaks(int sm) {
  const bool is_kepler = sm < 50;
  const bool has_half_the_lanes = sm == 60 || (sm >= 70 && sm <= 80);
  const double fp32_lanes = is_kepler ? 192 : has_half_the_lanes ? 64 : 128;
  const bool has_fast_fp64 = is_kepler || sm == 60 || sm == 70 || sm == 80 || sm == 90 || sm == 100 || sm > 121;
  const double matrix = sm < 80 ? 1024 : sm < 90 ? 2048 : sm < 100 ? 4096 : 16384;
  return {is_kepler ? 256.0 : 128.0,      512,    2 * fp32_lanes,
          has_fast_fp64 ? fp32_lanes : 8, matrix, is_kepler ? 256.0 : 128.0};
}

PeaksPerClock amd_peaks(int gfx, int cdna) {
  const double lanes = cdna >= 2 || gfx >= 0x1100 ? 128 : 64;  // With packed or dual issue.
  return {lanes, 4 * lanes, 2 * lanes, lanes, cdna <= 2 ? 1024.0 : 4096.0, 256};
}

}  // namespace

int sm_version(const GpuInfo& gpu) { return is_amd(gpu) ? 0 : std::stoi(gpu.architecture.substr(3)); }

int cdna_generation(const GpuInfo& gpu) {
  const int gfx = gfx_version(gpu);
  if (gfx == 0x908) return 1;
  if (gfx == 0x90a) return 2;
  if (gfx >= 0x940 && gfx < 0x950) return 3;
  return gfx == 0x950 ? 4 : 0;
}

bool may_have_l3(const GpuInfo& gpu) { return cdna_generation(gpu) >= 3 || gfx_version(gpu) >= 0x1030; }

bool portable_matrix_code_reaches_peak(const GpuInfo& gpu) {
  return cdna_generation(gpu) < 4 && (sm_version(gpu) < 90 || sm_version(gpu) / 10 == 12);
}

std::size_t assumed_l2_bytes(const GpuInfo& gpu) { return gpu.l2_bytes > 0 ? gpu.l2_bytes : std::size_t{4} << 20U; }

PeaksPerClock peaks_per_clock(const GpuInfo& gpu) {
  return is_amd(gpu) ? amd_peaks(gfx_version(gpu), cdna_generation(gpu)) : nvidia_peaks(sm_version(gpu));
}

std::optional<double> peak_dram_bytes(const GpuInfo& gpu) {
  if (gpu.mem_mhz <= 0 || gpu.bus_bits <= 0) return std::nullopt;
  // AMD reports a slower clock: up to 4 transfers a cycle with HBM, whose bus is wide, and up to 16 with GDDR.
  const double transfers = !is_amd(gpu) ? 2 : gpu.bus_bits >= 1024 ? 4 : 16;
  return transfers * gpu.mem_mhz * 1e6 * gpu.bus_bits / 8;
}

}  // namespace portent::microbench
