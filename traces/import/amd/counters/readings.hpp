#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "traces/import/counters/counters.hpp"

namespace portent::amd {

/// How much of the GPU a value covers, the most first.
enum class Extent : std::uint8_t {
  total,      ///< NAME_sum, and what rocprof derives, such as FETCH_SIZE.
  instances,  ///< A hardware counter by its bare name: one value for the GPU, or one for each of its units.
  channel,    ///< NAME[n].
};

/// A counter of the vocabulary, as one of rocprof's names gives it.
struct NamedCounter {
  CounterId id = 0;
  Extent extent = Extent::total;
  double factor = 1;  ///< Takes rocprof's value to base units.
};

/// Nothing for a name that is not one of AMD's counters that Portent uses.
std::optional<NamedCounter> find_amd_counter(std::string_view name);

/// A counter's value for one launch.
struct Reading {
  CounterId id = 0;
  Extent extent = Extent::total;
  std::int64_t pass = 0;  ///< Any number that tells runs of the launch apart.
  double value = 0;       ///< In base units.
};

/// The rule for a counter that appears twice: the wider extent wins, the parts that one pass read add up, and
/// otherwise the first stays. `readings` keeps one for each counter.
void add_reading(std::vector<Reading>& readings, const Reading& reading);

}  // namespace portent::amd
