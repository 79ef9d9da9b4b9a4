#include "traces/import/amd/registers.hpp"

#include <algorithm>
#include <cmath>

#include "traces/quantity_math.hpp"

namespace portent::amd {

bool is_halved_register_count(double registers) { return std::fmod(registers, 8) == 4; }

void restore_halved_registers(std::vector<Kernel>& kernels, bool known_halved) {
  const bool are_halved = known_halved || std::ranges::any_of(kernels, [](const Kernel& kernel) {
                            return is_halved_register_count(kernel.shape.registers.value_or(0));
                          });
  for (Kernel& kernel : kernels) kernel.shape.registers = as_derived(kernel.shape.registers.scaled(are_halved ? 2 : 1));
}

}  // namespace portent::amd
