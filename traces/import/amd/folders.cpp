#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/rocprof_files.hpp"

namespace portent {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> packed_suffixes{"", ".gz", ".zst"};

std::string unpacked_name(const fs::path& path) {
  return (path.extension() == ".gz" || path.extension() == ".zst" ? path.stem() : path.filename()).string();
}

bool is_plain_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool may_be_export(const fs::path& path) {
  const std::string name = unpacked_name(path);
  return name.ends_with(".csv") || name.ends_with(".db") || name.ends_with("results.json");
}

// rocprofv3 writes as deep as pmc_1/HOST/PID_counter_collection.csv, rocprof-compute workloads/NAME/GPU/pmc_perf.csv.
std::vector<fs::path> tables_below(const std::string& folder) {
  constexpr int deepest = 3;
  std::vector<fs::path> tables;
  std::error_code failed;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failed);
  for (; !failed && entry != fs::recursive_directory_iterator(); entry.increment(failed)) {
    if (entry.depth() >= deepest) entry.disable_recursion_pending();
    if (may_be_export(entry->path()) && is_plain_file(entry->path())) tables.push_back(entry->path());
  }
  std::ranges::sort(tables);
  return tables;
}

amd::Layout layout_of_file(const fs::path& path) { return amd::layout_of(Source::open(path.string()).head()); }

// Statistics of API calls and copies have the same columns as those of kernels.
bool counts_in_folder(const fs::path& path) {
  const std::string name = unpacked_name(path);
  const amd::Layout layout = layout_of_file(path);
  if (layout == amd::Layout::statistics) return !name.ends_with("_stats.csv") || name.ends_with("kernel_stats.csv");
  return layout != amd::Layout::none && layout != amd::Layout::roofline;
}

std::vector<std::string> side_file_names(const std::string& name) {
  for (const std::string_view suffix : {"counter_collection.csv", "kernel_trace.csv", "kernel_stats.csv"}) {
    if (name.ends_with(suffix))
      return {name.substr(0, name.size() - suffix.size()) + "agent_info.csv", "agent_info.csv"};
  }
  const std::string stem = name.substr(0, name.rfind(name.ends_with(".stats.csv") ? ".stats.csv" : "."));
  return {stem + ".sysinfo.txt", "sysinfo.csv", "agent_info.csv"};
}

// rocprof-compute writes a table for each pass, results_*.csv, or one that joins them, or both. Its other files repeat
// their launches.
void keep_workload_tables(const std::string& folder, std::vector<fs::path>& tables) {
  const auto is_pass = [](const fs::path& path) { return unpacked_name(path).starts_with("results_pmc_perf"); };
  const auto is_joined = [](const fs::path& path) { return unpacked_name(path) == "pmc_perf.csv"; };
  std::set<fs::path> workloads;
  for (const fs::path& table : tables) {
    if (is_pass(table) || is_joined(table)) workloads.insert(table.parent_path());
  }
  if (workloads.empty()) return;
  if (workloads.size() > 1) {
    throw Error({folder}, "this folder holds several rocprof-compute workloads",
                "give the folder of one, such as " + printable(workloads.begin()->string()));
  }
  const bool has_passes = std::ranges::any_of(tables, is_pass);
  std::erase_if(tables, [&](const fs::path& path) {
    const std::string name = unpacked_name(path);
    const bool is_wanted = has_passes ? name.starts_with("results_") && name.ends_with(".csv") : is_joined(path);
    return !is_wanted || !workloads.contains(path.parent_path());
  });
}

}  // namespace

std::vector<std::string> rocprof_side_files(const std::string& file) {
  // A pipe can be read only once, so it is not looked into.
  if (!is_plain_file(file)) return {};
  for (const std::string& name : side_file_names(unpacked_name(file))) {
    for (const std::string_view packed : packed_suffixes) {
      const fs::path side = fs::path(file).replace_filename(name).concat(packed);
      if (is_plain_file(side) && amd::needs_side_file(layout_of_file(file))) return {side.string()};
    }
  }
  return {};
}

std::vector<std::string> rocprof_folder_files(const std::string& folder) {
  std::vector<fs::path> tables = tables_below(folder);
  keep_workload_tables(folder, tables);
  std::vector<std::string> files;
  for (const fs::path& table : tables) {
    if (!counts_in_folder(table)) continue;
    files.push_back(table.string());
    for (const std::string& side : rocprof_side_files(table.string())) files.push_back(side);
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

}  // namespace portent
