#pragma once

#include <string>
#include <vector>

#include "devices/catalog.hpp"
#include "traces/import/table/metric_table.hpp"

namespace portent::validation {

/// The path itself or, where suites lie one level down, their folders.
std::vector<std::string> suite_folders(const std::string& path, const Catalog& catalog);
/// A suite's tables, exports and folders of exports, sorted. Throws Error.
std::vector<std::string> suite_entries(const std::string& folder);
/// One entry's measurements, each with a case. Throws Error.
std::vector<TableRow> rows_of_entry(const std::string& path, const Catalog& catalog);

}  // namespace portent::validation
