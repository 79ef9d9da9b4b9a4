#include "report/html/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/compare/comparison_view.hpp"
#include "report/html/page.hpp"
#include "report/predict/prediction_view.hpp"

namespace portent {
namespace {

using Ranking = std::vector<const DevicePrediction*>;

std::string seconds_text(double time_s) { return unbroken_text(quantity_cell(time_s, Dimension::seconds)); }

/// Where kernels are next to none of the run, naming a winner would send a buyer after nothing.
bool is_limited_elsewhere(const Prediction& prediction, const DevicePrediction& best) {
  constexpr double small_share = 0.05;
  return best.application && best.application->kernels_s < small_share * best.application->wall_s &&
         speedup_of(prediction.baseline_wall_s, best.wall_s) < 1 + small_share;
}

std::string report_headline(const Prediction& prediction, const Ranking& ranked) {
  const DevicePrediction& best = *ranked.front();
  if (!best.time_s) return "None of these GPUs has a prediction for every kernel";
  const std::string name = device_label(best.device);
  const std::string time = seconds_text(ranked_time(best)->value);
  if (is_limited_elsewhere(prediction, best)) {
    return fmt::format("A faster GPU gains almost nothing: even on the {} this run takes {}", name, time);
  }
  std::string answer = ranked.size() == 1
                           ? fmt::format("The {} would take {}", name, time)
                           : fmt::format("The {} is the fastest of {} GPUs: {}", name, ranked.size(), time);
  const auto speedup = best.wall_s ? speedup_of(prediction.baseline_wall_s, best.wall_s) : best.speedup;
  if (!speedup || !prediction.reference || prediction.reference->spec == best.device.spec) return answer;
  const std::string factor = ratio_cell(speedup).text;
  return fmt::format("{}, {}× the speed of the {}", answer, factor.substr(0, factor.size() - 1),
                     prediction.reference->name);
}

std::string certainty_sentence(const Ranking& ranked) {
  const auto& best = ranked_time(*ranked.front());
  if (!high_of(best)) return "";
  const auto rivals = std::count_if(ranked.begin() + 1, ranked.end(), [&](const DevicePrediction* device) {
    return device->time_s && ranked_time(*device)->value <= *best->high;
  });
  const std::string close_call =
      rivals > 0 ? fmt::format(", and takes in the predictions for {}", counted(rivals, "other GPU", "other GPUs"))
                 : "";
  return fmt::format(" The 80% interval is {} to {}{}.", seconds_text(*best->low), seconds_text(*best->high),
                     close_call);
}

std::string limit_sentence(const DevicePrediction& best) {
  if (best.application && best.application->wall_s > 0) {
    return fmt::format(" Kernels make up {:.0f}% of its critical path; a faster GPU gains little on the rest.",
                       100 * best.application->kernels_s / best.application->wall_s);
  }
  return best.bound ? fmt::format(" Its main bottleneck: {}.", label_of(*best.bound)) : "";
}

std::string report_lead(const Report& report, const Ranking& ranked) {
  const std::string failure = failure_of(*report.trace, *ranked.front());
  return fmt::format("Predicted from a profile of {}.{}{}{}",
                     counted(std::ssize(report.trace->kernels), "kernel", "kernels"), certainty_sentence(ranked),
                     limit_sentence(*ranked.front()), failure.empty() ? "" : fmt::format(" {}.", failure));
}

std::string purchase_headline(const procurement::Comparison& comparison) {
  const auto& choice = comparison.recommendation;
  if (!choice) return "None of these GPUs meets the constraints";
  const auto label = [&](std::size_t index) { return procurement::label_of(comparison.candidates[index]); };
  if (choice->too_close_to_call && choice->runner_up) {
    return fmt::format("Too close to call: the {} or the {}", label(choice->best), label(*choice->runner_up));
  }
  return fmt::format("Choose the {}", label(choice->best));
}

std::string purchase_lead(const procurement::Comparison& comparison) {
  return fmt::format("{} {}", procurement::recommendation_sentence(comparison),
                     procurement::break_even_sentence(comparison));
}

}  // namespace

std::string report_page(const Report& report, const PageOrigin& origin) {
  const Ranking ranked = ranked_devices(report.prediction);
  return html_page({.kind = "prediction",
                    .headline = report.weighs_purchase ? purchase_headline(report.comparison)
                                                       : report_headline(report.prediction, ranked),
                    .lead = report.weighs_purchase ? purchase_lead(report.comparison) : report_lead(report, ranked),
                    .body_file = "report.html",
                    .script_files = {"report_gpus.js", "report_run.js", "report_kernels.js", "report_kernel.js",
                                     "report_advice.js", "report.js"},
                    .data_json = report_data(report)},
                   origin);
}

}  // namespace portent
