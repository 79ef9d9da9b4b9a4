#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "devices/device.hpp"

namespace portent::sweep {

/// The most device variants in one sweep.
inline constexpr std::int64_t most_variants = 100'000'000'000;

/// The values of one setting: a list, or `count` of them from `first` by `step`.
struct Axis {
  std::string key;
  std::vector<double> listed;
  /// In units of 1 / `per_one`, in which they are whole, so that 0.1 + 2 x 0.1 is 0.3.
  double first = 0;
  double step = 0;
  double per_one = 1;
  std::int64_t count = 0;
  bool is_percent = false;  ///< Of each device's own setting.
  bool is_whole = false;    ///< It counts things, so a share is rounded.
};

/// "core_mhz=900:1500:50", "sms=80,108,132" or "power_limit_w=50%:100%:10%". Throws Error.
Axis parse_axis(std::string_view text);

/// What the grid needs to know of a device.
struct GridDevice {
  std::string spec;
  std::string stem;                ///< The spec without the overrides that the axes replace.
  std::vector<double> own_values;  ///< By axis.
};

/// Devices times axes. Variants are numbered by device first, with the last axis running fastest.
struct Grid {
  std::vector<GridDevice> devices;
  std::vector<Axis> axes;
  std::int64_t variants_per_device = 1;

  std::int64_t variants() const { return variants_per_device * static_cast<std::int64_t>(devices.size()); }
  std::size_t device_of(std::int64_t variant) const { return static_cast<std::size_t>(variant / variants_per_device); }
  /// Consecutive variants that differ in Settings alone.
  std::int64_t variants_per_design() const;
  /// Variants between two values of the axis.
  std::int64_t stride(std::size_t axis) const;
  std::int64_t position(std::int64_t variant, std::size_t axis) const {
    return variant / stride(axis) % axes[axis].count;
  }
  double value_at(std::size_t device, std::size_t axis, std::int64_t position) const;
  /// By axis.
  std::vector<double> values_of(std::int64_t variant) const;
  /// Appends "core_mhz=900,sms=40" for these values of the axes.
  void append_overrides(const std::vector<double>& values, std::string& text) const;
  /// A spec that selects the variant.
  std::string spec_of(std::int64_t variant) const;
};

/// Axes that change the design come first. Throws Error for a key that is varied twice and for more than
/// `most_variants`.
Grid make_grid(const std::vector<Device>& devices, std::vector<Axis> axes);

}  // namespace portent::sweep
