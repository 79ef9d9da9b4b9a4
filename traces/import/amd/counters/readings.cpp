#include "traces/import/amd/counters/readings.hpp"

#include <algorithm>

#include "traces/import/counters/vocabulary.hpp"

namespace portent::amd {
namespace {

// Hardware counters are in capitals, after the name of their block.
Extent extent_of(std::string_view name) {
  if (name.ends_with(']')) return Extent::channel;
  const bool is_derived = name.find('_') == std::string_view::npos || name.ends_with("_sum") || name.ends_with("_SIZE");
  return is_derived ? Extent::total : Extent::instances;
}

}  // namespace

std::optional<NamedCounter> find_amd_counter(std::string_view name) {
  const std::optional<CounterId> id = find_counter(name.ends_with(']') ? name.substr(0, name.find('[')) : name);
  if (!id || *id < counter::first_amd) return std::nullopt;
  return NamedCounter{*id, extent_of(name), base_unit_factor(*id, "").value_or(1)};
}

void add_reading(std::vector<Reading>& readings, const Reading& reading) {
  const auto held = std::ranges::find(readings, reading.id, &Reading::id);
  if (held == readings.end()) {
    readings.push_back(reading);
  } else if (reading.extent < held->extent) {
    *held = reading;
  } else if (reading.extent == held->extent && reading.extent != Extent::total && reading.pass == held->pass) {
    held->value += reading.value;
  }
}

}  // namespace portent::amd
