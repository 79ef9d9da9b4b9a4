#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "report/advice/views.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"

namespace portent::advice {
namespace {

/// As in the trace.
using Labels = std::vector<std::string>;

Cell duration_cell(std::optional<double> time_s) { return quantity_cell(time_s, Dimension::seconds); }

Cell change_cell(std::optional<double> change_s) {
  Cell cell = duration_cell(change_s);
  if (change_s) cell.text = (*change_s < 0 ? "-" : "+") + duration_cell(std::abs(*change_s)).text;
  return cell;
}

std::string outcome_text(const Range& time_s, const std::optional<Range>& speedup) {
  if (speedup) return fmt::format("{}, a speed-up of {}", duration_cell(time_s.value).text, speedup_text(*speedup));
  return fmt::format("{} ({})", duration_cell(time_s.value).text,
                     interval_cell(time_s.low, time_s.high, Dimension::seconds).text);
}

/// The parts that matter, the largest first, and then the rest as one.
std::vector<std::pair<std::string, double>> breakdown_parts(const Breakdown& breakdown) {
  std::vector<std::pair<std::string, double>> parts{{"kernels without counters", breakdown.unattributed_s}};
  for (const Resource resource : all_resources) parts.emplace_back(label_of(resource), breakdown.seconds[resource]);
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return std::abs(part.second); });
  const double notable_s = 0.02 * std::abs(parts.front().second);
  double rest_s = 0;
  for (; !parts.empty() && std::abs(parts.back().second) <= notable_s; parts.pop_back()) rest_s += parts.back().second;
  if (rest_s != 0) parts.emplace_back("other", rest_s);
  return parts;
}

std::string breakdown_text(const Breakdown& breakdown) {
  std::vector<std::string> parts;
  for (const auto& [label, change_s] : breakdown_parts(breakdown)) {
    parts.push_back(fmt::format("{} {}", label, change_cell(change_s).text));
  }
  return parts.empty() ? "none" : join(parts, ", ");
}

Table ported_table(const Trace& trace, const PortStudy& study, std::size_t top) {
  std::vector<std::vector<std::string>> kinds(trace.kernels.size());
  for (const Risk& risk : study.risks) {
    if (risk.kernel) kinds[*risk.kernel].emplace_back(risk.kind);
  }
  Table table{{{"Kernel", "kernel"},
               {"Before", "reference_time_s"},
               {"After", "time_s"},
               {"", "time_low_s"},
               {"", "time_high_s"},
               {"Change", "change_s"},
               {"Bound before", "reference_bound"},
               {"Bound after", "bound"},
               {"Tuned", "tuned_time_s"},
               {"Steps", "steps"},
               {"", "risks"}}};
  for (const Resource resource : all_resources)
    table.columns.push_back({"", fmt::format("change_{}_s", name_of(resource))});
  table.columns.push_back({"", "change_unattributed_s"});
  for (std::size_t i = 0; i < std::min(top, study.kernels.size()); ++i) {
    const PortedKernel& kernel = study.kernels[i];
    const std::optional<Range>& time_s = kernel.start.time_s;
    const std::string steps = join(step_ids(kernel.chain), " ");
    std::vector<Cell>& row = table.rows.emplace_back(
        std::vector{kernel_cell(trace.kernels[kernel.kernel].name), duration_cell(kernel.reference_s),
                    duration_cell(value_of(time_s)), duration_cell(low_of(time_s)), duration_cell(high_of(time_s)),
                    change_cell(kernel.change_s), bound_cell(kernel.reference_bound), bound_cell(kernel.bound),
                    duration_cell(value_of(kernel.tuned_s)), label_cell(steps.empty() ? "-" : steps, steps),
                    text_cell(join(kinds[kernel.kernel], " "))});
    const auto part = [&](double seconds) { return kernel.change_s ? duration_cell(seconds) : Cell{}; };
    for (const Resource resource : all_resources) row.push_back(part(kernel.breakdown.seconds[resource]));
    row.push_back(part(kernel.breakdown.unattributed_s));
  }
  return table;
}

std::string why_lines(const Labels& labels, const PortStudy& study, std::size_t top, const TextStyle& style) {
  if (!study.reference_s) return {};
  std::string text =
      fmt::format("\n{}\n{}", heading("Where the time changes", style),
                  indented_paragraph(fmt::format("All kernels: {}.", breakdown_text(study.breakdown)), 2));
  for (std::size_t i = 0; i < std::min(top, study.kernels.size()); ++i) {
    const PortedKernel& kernel = study.kernels[i];
    if (!kernel.bound || !kernel.reference_bound || kernel.bound == kernel.reference_bound) continue;
    text += indented_paragraph(
        fmt::format("{} goes from {} to {}: {}.", labels[kernel.kernel], label_of(*kernel.reference_bound),
                    label_of(*kernel.bound), breakdown_text(kernel.breakdown)),
        2);
  }
  return text;
}

/// A kernel that is launched in several sizes has a risk in each, with other figures. People are told of the first.
std::string wording_of(const std::string& kernel, const Risk& risk) {
  std::string words = risk.text;
  std::erase_if(words, [](char c) { return c >= '0' && c <= '9'; });
  return kernel + words;
}

std::string risk_lines(const Trace& trace, const Labels& labels, const PortStudy& study, const TextStyle& style) {
  std::string text = fmt::format("\n{}\n", heading("Blockers and risks", style));
  if (study.risks.empty()) text += "  None that the profile shows.\n";
  std::set<std::string> said;
  for (const Risk& risk : study.risks) {
    if (risk.kernel && !said.insert(wording_of(trace.kernels[*risk.kernel].name, risk)).second) continue;
    const std::string where = risk.kernel ? fmt::format(" in {}", labels[*risk.kernel]) : "";
    text += fmt::format("  {} ({}){}\n{}", name_of(risk.severity), risk.kind, printable(where),
                        indented_paragraph(risk.text, 4));
  }
  return text;
}

std::string first_lines(const Labels& labels, const PortStudy& study, const TextStyle& style) {
  if (study.port_first.empty()) return {};
  std::vector<std::string> names;
  names.reserve(study.port_first.size());
  for (const std::size_t index : study.port_first) names.push_back(labels[index]);
  return fmt::format(
      "\n{}\n{}", heading("Port first", style),
      indented_paragraph(
          fmt::format("{}: {:.0f}% of the time that is gained.", join(names, ", "), 100 * study.port_first_share), 2));
}

/// Says so where the kernels are too small a part of the run for any GPU to change it much.
std::string host_bound_sentence(const PortStudy& study) {
  if (!study.is_wall_time) return {};
  double kernels_s = 0;
  for (const PortedKernel& kernel : study.kernels) kernels_s += kernel.reference_s.value_or(0);
  if (kernels_s >= *study.reference_s / 2) return {};
  return fmt::format(" Kernels take only {:.0f}% of the run, and the host's time is taken to stay as measured.",
                     100 * kernels_s / *study.reference_s);
}

std::string tuned_line(const PortStudy& study) {
  const auto has_step = [&](const auto& test) {
    return std::ranges::any_of(study.kernels,
                               [&](const PortedKernel& k) { return std::ranges::any_of(k.chain.steps, test); });
  };
  if (!has_step([](const ChainStep& /*step*/) { return true; })) return "  Tuned:     no step is advised\n";
  return fmt::format("  Tuned:     {}{}\n", outcome_text(*study.tuned_s, study.tuned_speedup),
                     has_step([](const ChainStep& step) { return step.changes_results; })
                         ? ", with steps that change numerical results"
                         : "");
}

}  // namespace

std::string port_verdict(const PortStudy& study) {
  if (!study.ported_s) return "There is no verdict, since a kernel has no time on the target.";
  const auto blockers = std::ranges::count(study.risks, Severity::blocker, &Risk::severity);
  const std::string proviso = blockers > 0 ? fmt::format(" It does not run as it is: {} must be cleared first.",
                                                         counted(blockers, "blocker", "blockers"))
                                           : "";
  if (!study.speedup) return "There is no time to compare with: name the GPU to port from with --reference." + proviso;
  const std::string lock =
      study.lock_speedup > worthwhile_speedup
          ? fmt::format(" This allows for the {:.2f}x that the profiled GPU itself gains at its usual clock.",
                        study.lock_speedup)
          : "";
  const double worthwhile = worthwhile_speedup * study.lock_speedup;
  if (*study.speedup->low > worthwhile) return "The port pays without tuning." + lock + proviso;
  const std::string as_ported = *study.speedup->high < study.lock_speedup / worthwhile_speedup
                                    ? "As ported it is slower"
                                    : "As ported it is not clearly faster";
  return as_ported + (*study.tuned_speedup->low > worthwhile ? ", but it pays after tuning." : ".") + lock +
         host_bound_sentence(study) + proviso;
}

std::string port_text(const Trace& trace, const PortStudy& study, std::size_t top, const TextStyle& style) {
  const std::string from = study.reference ? fmt::format(" from {}", study.reference->spec) : "";
  std::string text = fmt::format("{}\n{}", heading(fmt::format("Port{} to {}", from, study.target.spec), style),
                                 indented_paragraph(port_verdict(study), 2));
  if (study.reference_s) {
    text += fmt::format("  Before:    {} of {} time\n", duration_cell(study.reference_s).text,
                        study.is_wall_time ? "wall" : "kernel");
  }
  if (study.ported_s)
    text += fmt::format("  As ported: {}\n{}", outcome_text(*study.ported_s, study.speedup), tuned_line(study));
  text += '\n' + render_table(ported_table(trace, study, top), style);
  if (study.kernels.size() > top) text += fmt::format("and {} more; --top lists them\n", study.kernels.size() - top);
  const Labels labels = kernel_labels(trace);
  return text + why_lines(labels, study, top, style) + risk_lines(trace, labels, study, style) +
         first_lines(labels, study, style);
}

std::string port_csv(const Trace& trace, const PortStudy& study) {
  return render_csv(ported_table(trace, study, study.kernels.size()));
}

}  // namespace portent::advice
