#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/formats/csv.hpp"
#include "traces/import/amd/counters/readings.hpp"

namespace portent::amd {

/// Where a table of launches has each figure, under the names of any version of rocprof.
struct DispatchColumns {
  using Column = std::optional<std::size_t>;

  Column name, id, process, gpu, queue, stream, correlation;
  std::array<Column, 3> grid, block;
  Column lds, registers, accumulation_registers, wave_size;
  bool lds_is_static = false;  ///< It leaves out what the launch asked for, as in rocprofv3's tables of ROCm 7.0.
  Column start, end, duration;
  Column counter_name, counter_value;                          ///< Of the long layout.
  std::vector<std::pair<std::size_t, NamedCounter>> counters;  ///< Of the wide layout.
  bool has_counters = false;                                   ///< Known to Portent or not.
  std::size_t count = 0;                                       ///< Without empty cells at the end.
};

DispatchColumns dispatch_columns(const Header& header);

/// rocprofv2's legacy output names the columns `sig` and `obj` but leaves them out of its rows. Gives the header
/// that fits rows of this length: without those two, or as it is.
Header header_for_rows(const Header& header, std::size_t row_length);

}  // namespace portent::amd
