// Fits the constants and the catalog's library figures to the measurements in a folder, and rewrites the manual's
// accuracy tables and the architectures' checked errors. `./dev accuracy` runs it from the checkout.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "api/portent.hpp"
#include "base/io/output_file.hpp"
#include "bench/accuracy/emulation.hpp"
#include "bench/accuracy/pages.hpp"
#include "bench/accuracy/suites.hpp"
#include "bench/accuracy/tables.hpp"
#include "sim/files/files.hpp"
#include "sim/replay/kernel/load.hpp"

namespace portent::validation {
namespace {

/// Writes the figures of the suites' GPUs to their descriptors, and gives the catalog as it then is.
Catalog catalog_with_figures_of(const std::vector<Suite>& suites) {
  Catalog catalog = builtin_catalog();
  for (const Suite& suite : suites) {
    for (const Device& device : suite.devices) {
      const auto own = std::ranges::find(catalog.devices, device.id, &Device::id);
      if (own == catalog.devices.end()) continue;
      own->library = device.library;
      own->links = device.links;
    }
  }
  std::ranges::for_each(catalog.devices, rewrite_library_figures);
  std::ranges::for_each(catalog.devices, rewrite_link_figures);
  return catalog;
}

/// By architecture, from the predictions of kernels towards it from other GPUs.
std::map<std::string, Checks> checks_of(const std::vector<Suite>& suites, const HeldOut& held_out) {
  constexpr std::size_t least_programs = 10;
  struct Tally {
    std::vector<double> errors;  ///< Capped, or one program that does other work on the target would decide the mean.
    std::set<std::string> programs;
  };
  std::map<std::pair<std::string, bool>, Tally> tallies;
  for (std::size_t i = 0; i < suites.size(); ++i) {
    for (const TrialResult& result : held_out[i]) {
      const Measurement& source = suites[i].measurements[result.trial.source];
      const Device& from = gpu_of_row(suites[i], result.trial.source);
      const Device& to = gpu_of_row(suites[i], result.trial.target);
      if (!result.failure.empty() || from.id == to.id || result.trial.also || is_of_a_call(suites[i], result.trial))
        continue;
      Tally& tally = tallies[{to.architecture, is_well_counted(load_of(source.kernel, &from, {}))}];
      tally.errors.push_back(std::min(std::abs(result.error()), 1.0));
      tally.programs.insert(source.group);
    }
  }
  std::map<std::string, Checks> checks;
  for (const auto& [key, tally] : tallies) {
    Checks& found = checks[key.first];
    if (tally.programs.size() >= least_programs)
      (key.second ? found.kernel_error : found.thin_kernel_error) =
          std::reduce(tally.errors.begin(), tally.errors.end()) / static_cast<double>(tally.errors.size());
  }
  return checks;
}

void renew_accuracy(const std::string& folder, bool only_fits) {
  std::vector<Suite> suites = measured_suites(folder);
  Constants constants = fit_calls(suites, {}, {});
  constants = fit_kernels(suites, {}, constants);
  write_file("sim/data/constants.toml", constants_to_toml(constants));
  const Catalog catalog = catalog_with_figures_of(suites);
  if (only_fits) return;

  const HeldOut by_program = leave_programs_out(suites, 5);
  for (const auto& [architecture, checks] : checks_of(suites, by_program)) rewrite_checks(architecture, checks);
  const HeldOut by_source = leave_sources_out(suites);
  // Those of library calls come first.
  const auto kernels =
      std::ranges::find_if(suites, [](const Suite& suite) { return !is_of_a_call(suite, suite.trials.front()); });
  const HeldOut by_gpu = leave_gpus_out({suites.begin(), kernels});
  AccuracyTables tables(constants);
  for (std::size_t i = 0; i < suites.size(); ++i)
    tables.add(suites[i], {by_program[i], i < by_gpu.size() ? by_gpu[i] : by_source[i]});
  tables.add_shapes_withheld(suites.front());
  tables.add_traces(folder + "/exports/kineto", catalog);
  for (const char* page : {"README.md", "docs/accuracy.md"}) rewrite_tables(page, tables.tables());
}

}  // namespace
}  // namespace portent::validation

int main(int argc, char** argv) {
  try {
    using namespace portent::validation;
    const std::string data = argc > 1 ? argv[1] : "../shared";
    const std::string option = argc > 2 ? argv[2] : "";
    if (option == "--emulated" && argc > 3) {
      portent::rewrite_tables("docs/accuracy.md", {{"emulation", emulation_table(measured_suites(data), argv[3])}});
    } else {
      renew_accuracy(data, option == "--fit-only");
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
