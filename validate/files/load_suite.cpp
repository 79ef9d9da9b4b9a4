#include "validate/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "devices/overrides.hpp"
#include "traces/complete.hpp"
#include "traces/coverage.hpp"
#include "validate/files/suite_entries.hpp"

namespace portent::validation {
namespace {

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
                  "keep one row for each case, GPU, clock and power limit");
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
    if (seen.power_limit_w.value_or(0) > 0) clocks.push_back({"power_limit_w", *seen.power_limit_w});
    return clocks.empty() ? gpu : index_of(with_overrides(suite_.devices[gpu], clocks));
  }

  const Catalog& catalog_;
  Suite& suite_;
  std::map<std::string, std::size_t> by_spec_;
  std::map<std::string, std::size_t> by_name_;
  std::map<std::pair<std::string, std::size_t>, Location> seen_;
};

bool is_described(const Measurement& row) { return has_counters(row.kernel) || row.kernel.operation; }

/// Whether the case ran at several clocks on one GPU, and is then predicted from clock to clock only.
bool add_trials_of_case(const std::vector<std::size_t>& members, Suite& suite) {
  const std::vector<Measurement>& rows = suite.measurements;
  std::set<std::size_t> gpus;
  for (const std::size_t row : members) gpus.insert(rows[row].gpu);
  const bool varies_clocks = gpus.size() < members.size();
  const bool has_described_row = std::ranges::any_of(members, [&](std::size_t row) { return is_described(rows[row]); });
  const auto limit_of = [&](std::size_t row) { return rows[row].kernel.observed.power_limit_w.value_or(0); };
  for (const std::size_t source : members) {
    // A run that its limit held back does not show how fast it could be.
    const auto is_freer = [&](std::size_t row) {
      return rows[row].gpu == rows[source].gpu && limit_of(row) > limit_of(source);
    };
    if (limit_of(source) > 0 && std::ranges::any_of(members, is_freer)) continue;
    if (has_described_row && !is_described(rows[source])) continue;
    for (const std::size_t target : members) {
      if (source != target && (rows[source].gpu == rows[target].gpu) == varies_clocks)
        suite.trials.push_back({source, target});
    }
  }
  return varies_clocks;
}

void add_trials(Suite& suite) {
  std::map<std::string, std::vector<std::size_t>> cases;
  for (std::size_t i = 0; i < suite.measurements.size(); ++i) cases[suite.measurements[i].case_id].push_back(i);
  std::vector<std::string> over_clocks;
  bool any_across_gpus = false;
  for (const auto& [name, members] : cases) {
    const std::size_t before = suite.trials.size();
    const bool varies_clocks = add_trials_of_case(members, suite);
    if (suite.trials.size() == before) {
      suite.notes.push_back(fmt::format(
          "case {} {}", quote(name),
          members.size() == 1 ? fmt::format("was measured only on {}", gpu_of_row(suite, members.front()).spec)
                              : "has no row to predict from"));
    } else if (varies_clocks) {
      over_clocks.push_back(
          fmt::format("case {} repeats on one GPU, so it is predicted between clocks only", quote(name)));
    } else {
      any_across_gpus = true;
    }
  }
  if (any_across_gpus) suite.notes.insert(suite.notes.end(), over_clocks.begin(), over_clocks.end());
}

}  // namespace

Suite load_suite(const std::string& folder, const Catalog& catalog) {
  Suite suite;
  const std::filesystem::path whole = std::filesystem::absolute(folder).lexically_normal();
  suite.name = (whole.has_filename() ? whole : whole.parent_path()).filename().string();
  SuiteBuilder builder(catalog, suite);
  suite.paths = suite_entries(folder);
  for (const std::string& path : suite.paths) {
    for (TableRow& row : rows_of_entry(path, catalog)) builder.add(path, std::move(row));
  }
  if (suite.measurements.empty())
    throw Error(Location{folder}, "the suite holds no measurement", "put one table or export for each GPU in it");
  add_trials(suite);
  if (!suite.trials.empty()) return suite;
  const std::size_t gpu = suite.measurements.front().gpu;
  if (std::ranges::all_of(suite.measurements, [&](const Measurement& row) { return row.gpu == gpu; })) {
    throw Error(Location{folder}, fmt::format("the suite has only one GPU, {}", suite.devices[gpu].id),
                "add the same cases on another GPU, or at other clocks, to this folder");
  }
  throw Error(Location{folder}, "no case was measured on two GPUs",
              "give a case the same name in every table, or profile the same program on every GPU");
}

std::vector<Suite> load_suites(const std::vector<std::string>& paths, const Catalog& catalog) {
  std::vector<Suite> suites;
  for (const std::string& path : paths) {
    for (const std::string& folder : suite_folders(path, catalog)) {
      Suite suite = load_suite(folder, catalog);
      if (std::ranges::count(suites, suite.paths, &Suite::paths) > 0) continue;
      if (std::ranges::count(suites, suite.name, &Suite::name) > 0) suite.name = folder;
      suites.push_back(std::move(suite));
    }
  }
  if (suites.empty()) throw Error("no suite was named", "name a folder with one table or export for each GPU");
  return suites;
}

}  // namespace portent::validation
