#include "traces/import/amd/chip.hpp"

#include <cmath>
#include <string_view>

namespace portent::amd {
namespace {

Generation generation_of(std::string_view architecture) {
  if (architecture == "gfx908") return Generation::cdna1;
  if (architecture == "gfx90a") return Generation::cdna2;
  if (architecture.starts_with("gfx94")) return Generation::cdna3;
  if (architecture.starts_with("gfx95")) return Generation::cdna4;
  if (architecture.starts_with("gfx90")) return Generation::vega;
  if (architecture.starts_with("gfx1")) return Generation::rdna;
  return Generation::unknown;
}

// From the compute units, because rocprof-compute writes 1 die for GPUs that it does not know.
std::optional<double> dies_of(const Chip& chip) {
  constexpr double cdna3_units_per_die = 38;
  constexpr double cdna4_units_per_die = 32;
  constexpr double cut_down_units_per_die = 20;  // MI308X
  if (chip.generation == Generation::unknown) return std::nullopt;
  if (!chip.has_wide_reads()) return 1;
  if (!chip.compute_units || *chip.compute_units < 1) return std::nullopt;
  const double units = *chip.compute_units;
  if (chip.generation == Generation::cdna4) return std::ceil(units / cdna4_units_per_die);
  return std::ceil(units /
                   (std::fmod(units, cut_down_units_per_die) == 0 ? cut_down_units_per_die : cdna3_units_per_die));
}

}  // namespace

Chip chip_of(const DeviceClues& gpu) {
  Chip chip{.generation = generation_of(gpu.architecture), .compute_units = gpu.sms, .max_mhz = gpu.max_core_mhz};
  chip.dies = dies_of(chip);
  if (chip.generation == Generation::cdna1 || chip.generation == Generation::cdna2) chip.engines = 8;
  if (chip.has_wide_reads() && chip.dies) chip.engines = 4 * *chip.dies;
  return chip;
}

void add_device_clues(DeviceClues& gpu, const Device& device) {
  if (gpu.architecture.empty()) gpu.architecture = device.architecture;
  if (!gpu.sms) gpu.sms = device.settings.sms;
  if (!gpu.max_core_mhz) gpu.max_core_mhz = device.boost_mhz;
}

}  // namespace portent::amd
