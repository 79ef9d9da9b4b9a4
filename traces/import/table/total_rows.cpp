#include "traces/import/table/total_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "base/text.hpp"

namespace portent {
namespace {

bool is_word_for_total(std::string_view name) {
  constexpr std::array<std::string_view, 9> words{"total",   "totals", "subtotal",    "grand total", "total time",
                                                  "overall", "all",    "all kernels", "sum"};
  if (name.ends_with(':')) name.remove_suffix(1);
  return std::ranges::any_of(words, [name](std::string_view word) { return equals_ignoring_case(name, word); });
}

}  // namespace

void TotalRows::Sums::add(const Kernel& row) {
  ++rows;
  launches += static_cast<double>(row.launches);
  durations_s += row.observed.duration_s.value_or(0);
  time_s += row.observed.duration_s.value_or(0) * static_cast<double>(row.launches);
}

bool TotalRows::Sums::are_in(const Kernel& row) const {
  constexpr double rounding = 0.005;
  if (rows == 0) return false;
  if (!row.observed.duration_s) return row.launches > 1 && static_cast<double>(row.launches) == launches;
  const auto is_stated = [&](double sum_s) { return std::abs(*row.observed.duration_s - sum_s) <= rounding * sum_s; };
  return is_stated(durations_s) || is_stated(time_s);
}

bool TotalRows::is_total(const Kernel& row, const std::string& file, std::size_t line,
                         std::vector<std::string>& notes) {
  // Profilers write a kernel's name as the program has it, and never with a capital for show.
  const bool is_title = !row.name.empty() && row.name[0] >= 'A' && row.name[0] <= 'Z';
  if ((is_title || !row.shape.grid) && is_word_for_total(row.name)) {
    const auto note = [&](std::string_view text) {
      notes.push_back(fmt::format("{}:{}: {} {}", file, line, quote(row.name), text));
    };
    if ((is_title || all_.rows > 1) && (all_.are_in(row) || section_.are_in(row))) {
      note("is the sum of the rows above, and is not taken for a kernel");
      section_ = {};
      return true;
    }
    if (is_title && !has_doubted_) note("is taken for a kernel, since it is not the sum of the rows above");
    has_doubted_ = has_doubted_ || is_title;
  }
  all_.add(row);
  section_.add(row);
  return false;
}

}  // namespace portent
