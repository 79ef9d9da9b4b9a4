#pragma once

#include <optional>

#include "devices/device.hpp"
#include "sim/resource.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// The defaults are fitted to measured GEMMs; docs/library-calls.md gives the data and the error.
struct LibraryConstants {
  double matrix_peak_share = 0.96;  ///< Of the matrix units' peak, in the main loop. 0.5 to 1.
  double operand_cost = 0.1;      ///< Vector units: time lost to loads, per FMA lane that a load lane feeds. 0 to 0.3.
  double matrix_energy_pj = 1.3;  ///< Of the board per FP16 matrix operation, at 7 nm and 1.5 GHz. 0.3 to 4.
  double vector_energy_pj = 11;   ///< The same per FP32 vector operation. 3 to 40.
  double tile_overhead_k = 40;    ///< Filling a tile's pipeline and writing it out, in steps of K. 0 to 300.
  double long_row_penalty = 0.7;  ///< Extra time for very long rows where L1 is a small cache of its own. 0 to 2.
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

}  // namespace portent
