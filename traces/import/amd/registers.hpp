#pragma once

#include <vector>

#include "traces/kernel.hpp"

namespace portent::amd {

/// gfx950 allots vector registers in eights. ROCm 7.0 counts them in fours there, and so reports half. Its files do
/// not name their release, but one count that is no multiple of eight gives them away.
bool is_halved_register_count(double registers);

/// For kernels of a gfx950: doubles the counts if one of them, or `known_halved`, shows that they are halved. They are
/// marked as derived either way.
void restore_halved_registers(std::vector<Kernel>& kernels, bool known_halved);

}  // namespace portent::amd
