#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "traces/trace.hpp"

namespace portent {

/// One row of a metric table, not merged with any other.
struct TableRow {
  std::string case_id;  ///< Empty where the table lacks the column, as is `group`.
  std::string group;
  DeviceClues gpu;
  Kernel kernel;
  std::size_t line = 0;
};

std::vector<TableRow> read_table_rows(Source& source);

}  // namespace portent
