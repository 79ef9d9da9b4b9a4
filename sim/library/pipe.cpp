#include "sim/library/pipe.hpp"

#include <algorithm>

namespace portent {
namespace {

/// The precision that a program would move to on matrix units that lack its own. TF32 is FP32 to the program.
std::optional<Precision> next_wider(Precision precision) {
  if (precision == Precision::fp4) return Precision::fp8;
  if (precision == Precision::tf32) return Precision::fp32;
  if (precision == Precision::fp8 || precision == Precision::int8 || precision == Precision::bf16)
    return Precision::fp16;
  return std::nullopt;
}

LibraryPipe vector_pipe(const Device& device, Precision precision) {
  const Rates& rates = device.rates;
  if (precision == Precision::fp64) return {Resource::fp64, precision, 2 * rates.fp64};
  const bool is_narrow = bytes_of(precision) < bytes_of(Precision::fp32);
  if (is_narrow && rates.fp16 > rates.fp32_packed) return {Resource::fp16, Precision::fp16, 2 * rates.fp16};
  return {Resource::fp32, Precision::fp32, 2 * rates.fp32};
}

LibraryPipe bare_pipe(const Device& device, Precision wanted) {
  for (std::optional<Precision> precision = wanted; precision; precision = next_wider(*precision)) {
    if (device.rates.matrix[*precision] > 0) return {Resource::matrix, *precision, device.rates.matrix[*precision]};
  }
  return vector_pipe(device, wanted);
}

}  // namespace

LibraryPipe library_pipe(const Device& device, Precision precision, const LibraryConstants& constants) {
  LibraryPipe pipe = bare_pipe(device, precision);
  const double bytes = bytes_of(pipe.precision);
  if (pipe.resource == Resource::matrix && pipe.precision != Precision::fp32 && pipe.precision != Precision::fp64) {
    pipe.loop_share = constants.matrix_peak_share;
    pipe.hunger = 2;
    pipe.energy_pj = constants.matrix_energy_pj * bytes / 2;
    return pipe;
  }
  // Full-width operands come from shared memory through the load lanes, on CDNA's matrix cores too. Packed halves
  // share a load. Register tiles hide the loads up to two FMA lanes for each load lane.
  const double fmas_per_load = pipe.peak_per_clock / 2 / device.rates.load_store * std::min(1.0, bytes / 4);
  pipe.loop_share = 1 / (1 + constants.operand_cost * std::max(0.0, fmas_per_load - 2));
  pipe.hunger = fmas_per_load / 2;
  pipe.energy_pj = constants.vector_energy_pj * (pipe.resource == Resource::matrix ? 1 : bytes / 4);
  return pipe;
}

}  // namespace portent
