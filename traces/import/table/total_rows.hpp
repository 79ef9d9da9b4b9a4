#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "traces/kernel.hpp"

namespace portent {

/// Tells a spreadsheet's row of totals from a kernel that is called "total" or "sum", by adding up the rows above.
class TotalRows {
 public:
  /// Sees the next row. Adds a note where it is a total, or only looks like one.
  bool is_total(const Kernel& row, const std::string& file, std::size_t line, std::vector<std::string>& notes);

 private:
  struct Sums {
    std::size_t rows = 0;
    double launches = 0;
    double durations_s = 0;  ///< Of the column as it stands.
    double time_s = 0;       ///< Of all launches.

    void add(const Kernel& row);
    bool are_in(const Kernel& row) const;
  };
  Sums all_;
  Sums section_;  ///< Since the last total.
  bool has_doubted_ = false;
};

}  // namespace portent
