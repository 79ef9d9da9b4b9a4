#pragma once

#include "sim/library.hpp"

namespace portent {

/// The units of one SM that a library uses for a precision.
struct LibraryPipe {
  Resource resource = Resource::fp32;
  Precision precision = Precision::fp32;
  double peak_per_clock = 0;  ///< Operations; a multiply-add counts 2.
  double loop_share = 1;      ///< Of that peak, in the main loop of the largest tile.
  double hunger = 1;          ///< How hard it presses on the operand path; 1 for two FMA lanes a load lane.
  double energy_pj = 0;       ///< Per operation, at 7 nm and 1.5 GHz.
};

/// Matrix units where they have the precision or a wider one that serves for it; else the vector units.
LibraryPipe library_pipe(const Device& device, Precision precision, const LibraryConstants& constants);

}  // namespace portent
