#include "bench/accuracy/emulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "api/portent.hpp"
#include "traces/import/kernels/kernel_signature.hpp"
#include "traces/import/merge/merge_emulation.hpp"
#include "validate/calibrate.hpp"
#include "validate/score.hpp"

namespace portent::validation {
namespace {

/// The first launch of the kernel that a row is about, if it has the row's shape. The suite has only a piece of a
/// template's name, so of its instances it is the one with the row's precisions that is nearest in instructions.
const Kernel* first_launch_of(const Kernel& row, const Trace& trace) {
  const auto distance = [&](const Kernel& kernel) {
    const auto differs = [&](Quantity Work::* flops) {
      return ((kernel.work.*flops).value_or(0) > 0) != ((row.work.*flops).value_or(0) > 0);
    };
    return std::pair(differs(&Work::fp32_flops) || differs(&Work::fp64_flops),
                     std::abs(std::log(*kernel.work.thread_instructions / *row.work.thread_instructions)));
  };
  const bool is_piece = row.name.find_first_of(",>") != std::string::npos;
  std::set<std::string> seen;
  const Kernel* best = nullptr;
  for (const Kernel& kernel : trace.kernels) {
    const bool is_named = is_piece ? kernel.name.find(row.name) != std::string::npos
                                   : signature_agreement(signature_of(row.name), signature_of(kernel.name)) > 0;
    const bool is_like = seen.insert(kernel.name).second && is_named && kernel.shape.grid == row.shape.grid &&
                         kernel.shape.block == row.shape.block;
    if (is_like && (best == nullptr || distance(kernel) < distance(*best))) best = &kernel;
  }
  return best;
}

/// By the suite's rows. Like the profiled launches, they start with empty caches.
std::map<std::size_t, Kernel> emulated_rows(const Suite& suite, const std::map<std::string, Trace>& traces) {
  std::map<std::size_t, Kernel> emulated;
  for (std::size_t i = 0; i < suite.measurements.size(); ++i) {
    const Measurement& row = suite.measurements[i];
    if (!row.case_id.starts_with(row.group + "-cuda/") || !traces.contains(row.group)) continue;
    if (const Kernel* kernel = first_launch_of(row.kernel, traces.at(row.group)))
      (emulated[i] = *kernel).observed.cold_caches = true;
  }
  return emulated;
}

double flops_in(const Work& work) { return work.fp32_flops.value_or(0) + work.fp64_flops.value_or(0); }
double bytes_in(const Work& work) { return work.dram_read_bytes.value_or(0) + work.dram_write_bytes.value_or(0); }
double instructions_in(const Work& work) { return work.thread_instructions.value_or(0); }

std::string count_rows(const Suite& suite, const std::map<std::size_t, Kernel>& emulated) {
  const auto errors_in = [&](double (*figure)(const Work&)) {
    std::vector<double> errors;
    for (const auto& [row, kernel] : emulated) {
      if (const double measured = figure(suite.measurements[row].kernel.work); measured > 0)
        errors.push_back(std::abs(figure(kernel.work) / measured - 1));
    }
    return errors;
  };
  const std::vector<double> flops = errors_in(flops_in);
  const auto close = static_cast<double>(std::ranges::count_if(flops, [](double error) { return error <= 0.05; }));
  return fmt::format(
      "| FP32 and FP64 FLOPs within 5%, of {} that have any | {:.0f}% | 90% |\n"
      "| Median error of instructions | {:.0f}% | 15% |\n| Median error of DRAM bytes | {:.0f}% | 20% |\n",
      flops.size(), 100 * close / static_cast<double>(flops.size()),
      100 * quantile(errors_in(instructions_in), 0.5).value(), 100 * quantile(errors_in(bytes_in), 0.5).value());
}

std::string time_row(const char* label, const std::vector<TrialResult>& results, const char* target) {
  const Score score = score_of(results);
  return fmt::format("| {} | {:.1f}% (mean {:.1f}%; {:.0f}% inside the interval) | {} |\n", label,
                     100 * score.median_error.value(), 100 * score.mean_error.value(), 100 * score.coverage.value(),
                     target);
}

std::string time_rows(Suite suite, const std::map<std::size_t, Kernel>& emulated, const Constants& constants) {
  std::vector<TrialResult> untimed;
  for (const auto& [row, kernel] : emulated) {
    const Estimate estimate =
        find_model("replay").estimate({kernel, nullptr, device_of_row(suite, row), constants}, nullptr);
    untimed.push_back({.trial = {row, row},
                       .measured_s = *suite.measurements[row].kernel.observed.duration_s,
                       .predicted_s = estimate.time_s,
                       .spread = estimate.spread,
                       .failure = estimate.failure});
  }
  std::erase_if(suite.trials, [&](const Trial& trial) {
    return !emulated.contains(trial.source) || !emulated.contains(trial.target);
  });
  const std::vector<TrialResult> alone = run_trials(suite, suite.trials, find_model("replay"), constants);
  for (const auto& [row, kernel] : emulated)
    suite.measurements[row].kernel = with_emulation(suite.measurements[row].kernel, kernel);
  return time_row("Median error of time, with no measurement", untimed, "25%") +
         time_row("The same from another GPU's profile alone", alone, "") +
         time_row("The same from that profile merged with the emulation",
                  run_trials(suite, suite.trials, find_model("replay"), constants), "below that");
}

}  // namespace

std::string emulation_table(const std::vector<Suite>& suites, const std::string& folder) {
  std::map<std::string, Trace> traces;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() == ".json") traces[file.stem()] = import_trace({file});
  }
  const auto is_of_another_program = [&](const Suite& suite, const Trial& trial) {
    return !traces.contains(suite.measurements[trial.source].group);
  };
  const Suite& suite = *std::ranges::find(suites, "hecbench", &Suite::name);
  const std::map<std::size_t, Kernel> emulated = emulated_rows(suite, traces);
  std::set<std::string> cases;
  for (const auto& [row, kernel] : emulated) cases.insert(suite.measurements[row].case_id);
  return fmt::format("| {} measurements of {} kernels | Result | Target |\n|---|---|---|\n", emulated.size(),
                     cases.size()) +
         count_rows(suite, emulated) + time_rows(suite, emulated, fit_kernels(suites, is_of_another_program, {}));
}

}  // namespace portent::validation
