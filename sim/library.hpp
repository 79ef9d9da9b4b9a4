#pragma once

#include <optional>

#include "devices/device.hpp"
#include "sim/resource.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// The matrix constants are set from published large GEMMs. `replay` replaces the others with calibrated values.
struct LibraryConstants {
  double matrix_peak_share = 0.98;  ///< Of the matrix units' peak, in the main loop. 0.5 to 1.
  double operand_cost = 0.095;      ///< Time lost for each FMA lane beyond two that a load lane must feed. 0 to 0.3.
  double matrix_energy_pj = 1.68;   ///< Of the board, per FP16 matrix operation at 7 nm and 1.5 GHz. 0.3 to 4.
  double vector_energy_pj = 8;      ///< The same per FP32 vector operation. 3 to 40.
  double small_tile_cost = 0.2;     ///< Time lost to the extra operand traffic of small tiles. 0 to 1.
  double long_row_penalty = 1.1;    ///< Extra time for very long rows where L1 is a small cache of its own. 0 to 2.
};

/// One launch of a library call.
struct LibraryTime {
  Resource pipe = Resource::matrix;       ///< Or fp16, fp32, fp64, integer.
  Precision precision = Precision::fp32;  ///< In which this GPU computes it.
  double compute_s = 0;                   ///< The pipe's time, with every loss to shape and power.
  double dram_s = 0;
  double time_s = 0;         ///< Both, and starting the kernel.
  double core_mhz = 0;       ///< After the power limit.
  double share_of_peak = 0;  ///< Useful operations over the pipe's peak for time_s at the clock that was asked.
  /// False where the operation has neither shape nor FLOPs. The times are then those of a typical large call, and
  /// only their ratio between GPUs has a meaning.
  bool has_size = true;
};

/// What a vendor's library would take for the operation on `device` at `settings`. The power limit lowers
/// settings.core_mhz unless settings.clock_is_fixed. Nothing for communication.
std::optional<LibraryTime> library_time(const Operation& operation, const Device& device, const Settings& settings,
                                        const LibraryConstants& constants = {});

/// An operation without shape or FLOPs, given the shape that explains its measured time on `device`, so that a call of
/// a few microseconds does not scale like a large one. Others come back unchanged.
Operation sized_to_time(Operation operation, double time_s, const Device& device, const Settings& settings,
                        const LibraryConstants& constants = {});

}  // namespace portent
