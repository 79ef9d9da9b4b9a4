#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/formats/csv.hpp"
#include "base/io/source.hpp"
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

bool is_metric_table_header(const Header& header);

/// Both throw Error. The first gives notes for the user, on the columns and rows that it left out.
std::vector<std::string> for_each_table_row(Source& source, const std::function<void(TableRow&)>& visit);
std::vector<TableRow> read_table_rows(Source& source);

}  // namespace portent
