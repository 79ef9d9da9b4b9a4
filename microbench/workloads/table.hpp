#pragma once

#include <string>
#include <vector>

namespace portent::microbench {

using Row = std::vector<std::string>;

/// With its line end; cells are quoted where they need it.
std::string csv_line(const Row& row);

/// Our metric table with the counters of `ncu --csv --page raw` as further columns. The nth launch of a kernel in one
/// is the nth in the other, and a launch that ncu did not reach has empty cells. ncu's own times and rates are left
/// out: they belong to another run than the table's. Throws std::runtime_error if no launch has counters.
std::string with_counters(const std::string& table, const std::string& ncu_output);

}  // namespace portent::microbench
