#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string_view>

#include "base/formats/csv.hpp"
#include "base/text.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/parts.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/vocabulary.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent::amd {
namespace {

// The tables of barriers, copies, API calls and whole domains have the same columns as that of kernels.
bool names_kernel(std::string_view name) {
  if (name.empty() || equals_ignoring_case(name, "Total")) return false;  // A spreadsheet's sum.
  constexpr std::array<std::string_view, 12> other_prefixes{
      "<barrier", "MEMORY_", "KERNEL_DISPATCH", "SCRATCH_MEMORY", "HIP_API",    "HSA_API",
      "MARKER_",  "hsa_",    "__hip",           "async-copy",     "CopyHostTo", "CopyDeviceTo"};
  const bool is_hip_call =
      name.size() > 3 && name.starts_with("hip") && std::isupper(static_cast<unsigned char>(name[3]));
  const bool is_other =
      is_hip_call || std::ranges::any_of(other_prefixes, [&](auto prefix) { return name.starts_with(prefix); });
  return !is_other || name.find_first_of("(.") != std::string_view::npos;
}

Kernel kernel_of_row(const CsvReader& table) {
  constexpr double most_calls = 1e15;
  const Header& header = table.header();
  const auto calls = table.amount(header.find("Calls"));
  const auto total_s = counter_in_cell(table, header.find("TotalDurationNs").value_or(0), counter::duration, "ns");
  if (!calls || *calls < 1 || *calls > most_calls || *calls != std::floor(*calls) || !total_s) {
    throw Error(table.location(),
                fmt::format("{} calls in {} ns is not a count with a time", quote(table.text(header.find("Calls"))),
                            quote(table.text(header.find("TotalDurationNs")))),
                "export the statistics again");
  }
  Kernel kernel{.name = std::string(table.text(header.find("Name"))), .launches = static_cast<std::int64_t>(*calls)};
  if (*total_s > 0) kernel.observed.duration_s = Quantity::measured(*total_s / *calls);
  return kernel;
}

}  // namespace

Trace read_statistics(const std::vector<Source*>& sources) {
  KernelList kernels;
  Trace trace;
  for (Source* source : sources) {
    CsvReader table(*source);
    find_table(table, Layout::statistics);
    const auto name = table.header().find("Name");
    bool has_kernel = false;
    while (table.next_row()) {
      if (!names_kernel(table.text(name))) continue;
      kernels.add(kernel_of_row(table));
      has_kernel = true;
    }
    if (!has_kernel) trace.notes.push_back(fmt::format("{}: these statistics are not of kernels", source->name()));
  }
  trace.kernels = kernels.take();
  return trace;
}

}  // namespace portent::amd
