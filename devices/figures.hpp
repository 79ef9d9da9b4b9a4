#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "devices/device.hpp"

namespace portent {

/// One number of a Device, as descriptors, `devices show` and messages name it.
struct Figure {
  using Slot = std::variant<double*, int*, bool*, std::optional<double>*>;

  std::string_view key;   ///< In a descriptor, with its unit: "dram_gbs".
  std::string_view path;  ///< In Device::provenance: "ceilings.dram_bytes".
  Slot (*slot)(Device&);
  double unit = 1;  ///< The Device holds the descriptor's number times this.
  /// In the descriptor's unit. Wide enough for any future GPU, and narrow enough to catch most wrong prefixes.
  double lowest = 0;
  double highest = 0;
};

/// All of them, in the order of Device.
const std::vector<Figure>& all_figures();
/// Null for an unknown key.
const Figure* find_figure(std::string_view key);
/// Throws Error for an unknown key, which the user knows as `what`.
const Figure& known_figure(std::string_view key, std::string_view what, const Location& where = {});
bool counts_whole_things(const Figure& figure);

/// In the descriptor's unit; nothing where the device has no such figure, as for a cache that it lacks.
std::optional<double> value_of(const Device& device, const Figure& figure);
/// Sets a value, given in the descriptor's unit, and its provenance.
void set_figure(Device& device, const Figure& figure, double value, Provenance provenance);
/// Null if nothing has set the figure.
const Provenance* provenance_of(const Device& device, const Figure& figure);

/// "datasheet", "measured", "estimated", "inherited".
std::string_view name_of(Origin origin);
/// "nvidia" or "amd".
std::string_view name_of(Vendor vendor);

/// 90 for "sm_90" or "sm_90a"; nothing for another vendor's architecture.
std::optional<int> compute_capability(std::string_view architecture);

/// Bytes per second at the pins, in GB/s, for a memory clock as nvidia-smi shows it.
inline double pin_bandwidth_gbs(double mem_mhz, double bus_bits) { return 2 * mem_mhz * bus_bits / 8 / 1e3; }

}  // namespace portent
