#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "traces/trace.hpp"

namespace portent {

/// A counter of the vocabulary that all readers share.
using CounterId = std::uint16_t;

/// The counter that ncu, nvprof, rocprof or the metric table calls by this name, in any letter case. Nothing for one
/// that Portent does not use.
std::optional<CounterId> find_counter(std::string_view name);

/// Takes a value of this counter, written in `unit` (which may be empty), to base units. Nothing for a unit that is
/// unknown or does not suit the counter.
std::optional<double> base_unit_factor(CounterId id, std::string_view unit);

/// The counters of one launch, in base units: seconds, hertz, bytes, fractions of 1.
class Counters {
 public:
  /// NVIDIA's tools give one quantity under several names, in any order, so of two values for such an id the larger
  /// stays. Other counters take the last value.
  void set(CounterId id, double value);
  std::optional<double> get(CounterId id) const { return figure(id).optional(); }
  Quantity figure(CounterId id) const {
    return id < values_.size() && !std::isnan(values_[id]) ? Quantity::measured(values_[id]) : Quantity();
  }
  /// Whether a counter from `first` up to, but without, `last` is set.
  bool has_any(CounterId first, CounterId last) const;
  void clear();

 private:
  std::vector<double> values_;  ///< By id; NaN where absent.
};

/// Fills in the shape, work and observation that follow from the counters, and what they say of the GPU. Set the
/// kernel's grid, block and duration first where they are not among the counters.
void apply_counters(const Counters& counters, Kernel& kernel, DeviceClues& gpu);

}  // namespace portent
