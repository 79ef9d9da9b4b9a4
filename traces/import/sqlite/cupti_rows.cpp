#include "traces/import/sqlite/cupti_rows.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "traces/import/counters/shape.hpp"

namespace portent {

std::optional<EventKind> cupti_copy_kind(std::int64_t kind) {
  if (kind == 9) return std::nullopt;
  if (kind == 1 || kind == 3 || kind == 11) return EventKind::copy_to_device;
  if (kind == 2 || kind == 4 || kind == 12) return EventKind::copy_to_host;
  return kind == 10 || kind == 13 ? EventKind::copy_between_devices : EventKind::copy_on_device;
}

Span cupti_span(const DatabaseRow& row) {
  const auto start = row.integer(0);
  const auto end = row.integer(1);
  return start && end ? Span{*start, *end} : Span{0, -1};
}

std::optional<Dim3> cupti_dim3(const DatabaseRow& row, int first) {
  const auto size = [&](int axis) { return row.positive(first + axis).value_or(0); };
  return shape_of(size(0), size(1), size(2));
}

Quantity cupti_quantity(std::optional<std::int64_t> first, std::optional<std::int64_t> second) {
  if (!first || *first < 0 || second.value_or(0) < 0) return {};
  return Quantity::measured(static_cast<double>(*first) + static_cast<double>(second.value_or(0)));
}

DeviceClues cupti_clues(const DatabaseRow& row, double clock_per_mhz, double memory_per_gib) {
  const auto scaled = [&](int column, double divisor) {
    const auto value = row.positive(column);
    return value ? std::optional(*value / divisor) : std::nullopt;
  };
  DeviceClues clues{.name = std::string(row.text(1)),
                    .vendor = "nvidia",
                    .sms = row.positive(2),
                    .max_core_mhz = scaled(3, clock_per_mhz),
                    .bandwidth_gbs = scaled(4, 1e9),
                    .l2_mib = scaled(5, mebi),
                    .memory_gib = scaled(6, memory_per_gib)};
  if (row.positive(7)) clues.architecture = fmt::format("sm_{}{}", *row.integer(7), row.integer(8).value_or(0));
  return clues;
}

std::string_view string_in(const StringTable& strings, const DatabaseRow& row, int column) {
  const auto found = strings.find(row.integer(column).value_or(-1));
  return found == strings.end() ? std::string_view() : found->second;
}

}  // namespace portent
