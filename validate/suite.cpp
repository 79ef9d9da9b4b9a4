#include "validate/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "devices/overrides.hpp"
#include "traces/complete.hpp"
#include "traces/coverage.hpp"
#include "traces/import/import.hpp"
#include "traces/import/metric_table.hpp"
#include "traces/import/reader.hpp"

namespace portent {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> suite_entries(const std::string& folder) {
  std::error_code failure;
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with('.') && path.extension() != ".md") paths.push_back(path.string());
  }
  if (failure)
    throw Error(Location{folder}, fmt::format("cannot read this folder: {}", failure.message()),
                "name a folder with one table or export for each GPU");
  std::ranges::sort(paths);
  return paths;
}

bool is_suite_table(std::string_view head) {
  return has_header(head, [](const Header& header) {
    return header.find("Case") || header.find("Group") ||
           (header.has_all({"Kernel Name", "Duration"}) && !header.find("Process ID"));
  });
}

std::vector<TableRow> rows_of_table(Source& source) {
  for (const std::string_view column : {"Case", "Device", "Duration"}) {
    if (has_header(source.head(), [&](const Header& header) { return header.find(column).has_value(); })) continue;
    throw Error(Location{source.name()}, fmt::format("the column '{}' is missing", column),
                "a suite's tables need the columns Case, Kernel Name, Device and Duration");
  }
  return read_table_rows(source);
}

/// An export names no cases, so the n-th distinct launch of a kernel is matched with the n-th on the other GPUs.
std::vector<TableRow> rows_of_export(const std::string& path, const Catalog& catalog) {
  Trace trace = import_trace({path}, {.catalog = &catalog});
  // An export that does not name its GPU can be named after it.
  const std::string file = fs::path(path).filename().string();
  const std::string stem = file.substr(0, file.find('.'));
  if (trace.reference.name.empty() && std::ranges::count(catalog.devices, stem, &Device::id) > 0)
    trace.reference.spec = stem;
  std::map<std::string, int> seen;
  std::vector<TableRow> rows;
  rows.reserve(trace.kernels.size());
  for (const Kernel& kernel : trace.kernels) {
    rows.push_back({fmt::format("{}/{}", kernel.name, ++seen[kernel.name]), kernel.name, trace.reference, kernel});
  }
  return rows;
}

std::vector<TableRow> rows_of_entry(const std::string& path, const Catalog& catalog) {
  if (fs::is_directory(path)) return rows_of_export(path, catalog);
  Source source = Source::open(path);
  return is_suite_table(source.head()) ? rows_of_table(source) : rows_of_export(path, catalog);
}

class SuiteBuilder {
 public:
  SuiteBuilder(const Catalog& catalog, Suite& suite) : catalog_(catalog), suite_(suite) {}

  void add(const std::string& path, TableRow row) {
    const Location where{path, row.line};
    if (row.case_id.empty()) throw Error(where, "the row has no Case", "give the same name to its rows on every GPU");
    if (row.kernel.observed.duration_s.value_or(0) <= 0) {
      suite_.notes.push_back(fmt::format("{}:{}: case {} has no duration", path, row.line, quote(row.case_id)));
      return;
    }
    const std::size_t gpu = gpu_of(row.gpu, where);
    const std::size_t as_run = at_clocks(gpu, row.kernel.observed);
    const auto [first, is_new] = seen_.try_emplace({row.case_id, as_run}, where);
    if (!is_new) {
      throw Error(where,
                  fmt::format("duplicate case {} on {}, first at {}:{}", quote(row.case_id),
                              suite_.devices[as_run].spec, first->second.file, first->second.line),
                  "keep one row for each case, GPU and clock");
    }
    complete_kernel(row.kernel, suite_.devices[gpu]);
    suite_.measurements.push_back(
        {row.case_id, row.group.empty() ? row.case_id : row.group, std::move(row.kernel), gpu, as_run});
  }

 private:
  std::size_t index_of(Device device) {
    const auto [found, is_new] = by_spec_.try_emplace(device.spec, suite_.devices.size());
    if (is_new) suite_.devices.push_back(std::move(device));
    return found->second;
  }

  std::size_t gpu_of(const DeviceClues& clues, const Location& where) {
    const std::string name = clues.spec.empty() ? clues.name : clues.spec;
    if (const auto known = by_name_.find(name); known != by_name_.end() && !name.empty()) return known->second;
    try {
      return by_name_[name] = index_of(identify_device(catalog_, clues).device);
    } catch (const Error& error) {
      throw Error(where, error.what(), "in a suite, put the GPU's id in the Device column or name the file after it");
    }
  }

  std::size_t at_clocks(std::size_t gpu, const Observation& seen) {
    std::vector<Override> clocks;
    if (seen.core_mhz.value_or(0) > 0) clocks.push_back({"core_mhz", *seen.core_mhz});
    if (seen.mem_mhz.value_or(0) > 0) clocks.push_back({"mem_mhz", *seen.mem_mhz});
    return clocks.empty() ? gpu : index_of(with_overrides(suite_.devices[gpu], clocks));
  }

  const Catalog& catalog_;
  Suite& suite_;
  std::map<std::string, std::size_t> by_spec_;
  std::map<std::string, std::size_t> by_name_;
  std::map<std::pair<std::string, std::size_t>, Location> seen_;
};

void add_trials(Suite& suite) {
  const std::vector<Measurement>& rows = suite.measurements;
  std::map<std::string, std::vector<std::size_t>> cases;
  std::set<std::pair<std::string, std::size_t>> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    cases[rows[i].case_id].push_back(i);
    places.emplace(rows[i].case_id, rows[i].gpu);
  }
  const bool varies_clocks = places.size() < rows.size();
  const auto is_described = [](const Measurement& row) { return has_counters(row.kernel) || row.kernel.operation; };
  const bool has_durations_only = std::ranges::none_of(rows, is_described);
  for (const auto& [name, members] : cases) {
    const std::size_t before = suite.trials.size();
    for (const std::size_t source : members) {
      if (!has_durations_only && !is_described(rows[source])) continue;
      for (const std::size_t target : members) {
        if (source != target && (rows[source].gpu == rows[target].gpu) == varies_clocks)
          suite.trials.push_back({source, target});
      }
    }
    if (suite.trials.size() == before) {
      suite.notes.push_back(fmt::format("case {} {}", quote(name),
                                        members.size() == 1 ? "was measured only once" : "has no row to predict from"));
    }
  }
}

}  // namespace

Suite load_suite(const std::string& folder, const Catalog& catalog) {
  Suite suite;
  const fs::path whole = fs::absolute(folder).lexically_normal();
  suite.name = (whole.has_filename() ? whole : whole.parent_path()).filename().string();
  SuiteBuilder builder(catalog, suite);
  for (const std::string& path : suite_entries(folder)) {
    for (TableRow& row : rows_of_entry(path, catalog)) builder.add(path, std::move(row));
  }
  if (suite.measurements.empty())
    throw Error(Location{folder}, "the suite holds no measurement", "put one table or export for each GPU in it");
  add_trials(suite);
  if (!suite.trials.empty()) return suite;
  const std::size_t gpu = suite.measurements.front().gpu;
  if (std::ranges::all_of(suite.measurements, [&](const Measurement& row) { return row.gpu == gpu; })) {
    throw Error(Location{folder}, fmt::format("the suite has only one GPU, {}", suite.devices[gpu].id),
                "add the same cases on another GPU or at other clocks");
  }
  throw Error(Location{folder}, "no case was measured on two GPUs", "give a case the same name in every table");
}

}  // namespace portent
