#include "traces/import/amd/layouts.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "base/number.hpp"
#include "base/text.hpp"

namespace portent::amd {
namespace {

bool lists_dispatches(const Header& header) {
  // Retyped with a space, the name is also that of a metric table's column.
  if (header.find("Kernel Name"))
    return header.find_any({"Agent_Id", "Dispatch_ID", "BeginNs"}) && !header.find("Duration");
  return header.find_any({"KernelName", "Kernel_Name"}) &&
         header.find_any({"gpu-id", "GPU_ID", "Agent_Id", "Dispatch_ID", "grd", "BeginNs", "Counter_Name"});
}

Layout layout_of_header(const Header& header) {
  if (lists_dispatches(header)) return Layout::dispatches;
  if (header.has_all({"Name", "Calls", "TotalDurationNs"})) return Layout::statistics;
  if (header.has_all({"Direction", "Start_Timestamp", "End_Timestamp"})) return Layout::copies;
  if (header.has_all({"Domain", "Function", "Start_Timestamp", "End_Timestamp"})) return Layout::host_calls;
  if (header.has_all({"Agent_Type", "Cu_Count", "Name"})) return Layout::agents;
  if (header.has_all({"gpu_arch", "cu_per_gpu"}) || header.has_all({"gpu_soc", "numCU"})) return Layout::system;
  if (header.has_all({"HBMBw", "L2Bw"})) return Layout::roofline;
  return Layout::none;
}

// A spreadsheet saves 810969676802805 as 8.1097E+14.
bool has_lost_digits(std::string_view cell) {
  constexpr std::ptrdiff_t fewest_useful_digits = 12;
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent == std::string_view::npos) return false;
  return std::ranges::count_if(cell.substr(0, exponent), [](char c) { return c >= '0' && c <= '9'; }) <
         fewest_useful_digits;
}

}  // namespace

// A database starts with the statements that made its tables.
Layout signed_layout_of(std::string_view head) {
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  if (head.starts_with("SQLite format 3")) {
    if (has("rocpd_info_agent") || has("rocpd_kernel_dispatch")) return Layout::rocpd;
    return has(R"("KernelName" TEXT)") || has(R"("BeginNs" INTEGER)") ? Layout::results_database : Layout::none;
  }
  const std::string_view text = trim(head);
  return text.starts_with('{') && trim(text.substr(1)).starts_with(R"("rocprofiler-sdk-tool")") ? Layout::json
                                                                                                : Layout::none;
}

Layout layout_of(std::string_view head) {
  Layout layout = signed_layout_of(head);
  if (layout != Layout::none) return layout;
  has_header(head, [&](const Header& header) {
    if (layout == Layout::none) layout = layout_of_header(header);
    return layout != Layout::none;
  });
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  return layout == Layout::none && has("Marketing Name:") && has("Device Type:") ? Layout::rocminfo : layout;
}

void find_table(CsvReader& table, Layout layout) {
  if (!table.find_header([&](const Header& header) { return layout_of_header(header) == layout; })) {
    throw Error({table.location().file}, "the header of rocprof's table is missing", "export the profile again");
  }
}

std::string pass_folder_of(const std::string& file) {
  std::filesystem::path folder = std::filesystem::path(file).parent_path();
  for (; folder.has_filename(); folder = folder.parent_path()) {
    const std::string name = folder.filename().string();
    const bool is_numbered = parse_integer(name.substr(name.find('_') + 1)).has_value();
    if (is_numbered && (name.starts_with("pmc_") || name.starts_with("pass_"))) return folder.string();
  }
  return {};
}

std::string process_stem_of(const std::string& file) {
  const std::size_t name = file.rfind('/') + 1;
  for (const std::string_view table :
       {"kernel_trace.", "memory_copy_trace.", "hip_api_trace.", "counter_collection.", "results."}) {
    if (const std::size_t found = file.find(table, name); found != std::string::npos) return file.substr(0, found);
  }
  const std::string_view unpacked(file.data(),
                                  file.ends_with(".gz") || file.ends_with(".zst") ? file.rfind('.') : file.size());
  const std::size_t dot = unpacked.rfind('.');
  return std::string(dot != std::string_view::npos && dot >= name ? unpacked.substr(0, dot) : unpacked);
}

std::int64_t trailing_number(std::string_view cell) {
  cell.remove_prefix(cell.rfind(' ') + 1);
  std::int64_t number = 0;
  std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return number;
}

std::optional<std::int64_t> timestamp_of(const CsvReader& table, std::optional<std::size_t> column) {
  constexpr double latest_ns = 9e18;
  const std::string_view cell = table.text(column);
  std::int64_t exact = 0;
  const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), exact);
  if (failure == std::errc() && end == cell.data() + cell.size() && exact >= 0) return exact;
  const std::optional<double> rounded = table.amount(column);
  if (!rounded || *rounded > latest_ns || has_lost_digits(cell)) return std::nullopt;
  return parse_integer(cell, table.decimal_mark()).value_or(std::llround(*rounded));
}

}  // namespace portent::amd
