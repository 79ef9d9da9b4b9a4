#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "traces/import/sqlite/database.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent {

/// The databases of Nsight Systems and of nvprof both hold CUPTI's records.

/// Such a database keeps each text once, by its id.
using StringTable = std::unordered_map<std::int64_t, std::string>;
/// The column holds such an id. Empty for one that the table lacks.
std::string_view string_in(const StringTable& strings, const DatabaseRow& row, int column);

/// CUpti_ActivityMemcpyKind, and the three kinds that Nsight Systems adds for unified memory. Nothing for a copy within
/// the host.
std::optional<EventKind> cupti_copy_kind(std::int64_t kind);
/// From the first two columns. A row without both times gets a span that the builder refuses.
Span cupti_span(const DatabaseRow& row);
/// From three columns.
std::optional<Dim3> cupti_dim3(const DatabaseRow& row, int first);
/// The sum of the two, unless the first is unknown.
Quantity cupti_quantity(std::optional<std::int64_t> first, std::optional<std::int64_t> second = 0);
/// From the columns: id, name, SMs, clock, bandwidth, L2, memory, major, minor.
DeviceClues cupti_clues(const DatabaseRow& row, double clock_per_mhz, double memory_per_gib);

}  // namespace portent
