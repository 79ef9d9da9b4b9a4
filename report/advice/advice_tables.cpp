#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice/views.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/coverage.hpp"

namespace portent::advice {
namespace {

std::string time_words(double time_s) { return format_quantity(time_s, Dimension::seconds); }

std::string recipe_lines(const Recipe& recipe, std::string_view evidence, Vendor vendor) {
  std::string text = indented_paragraph(fmt::format("Why: {}.", evidence), 5);
  text += indented_paragraph(fmt::format("How: {}", recipe.how), 5);
  for (const std::string_view line : split(text_for(recipe.code, vendor), '\n'))
    text += fmt::format("       {}\n", line);
  return text;
}

std::string step_lines(const ChainStep& step, std::size_t number, const Advice& advice, const TextStyle& style) {
  std::string text = fmt::format("  {}. {}: {}, to {}; next bound: {}; whole run {}\n", number,
                                 heading(step.recipe.id, style), speedup_text(step.speedup), time_words(step.time_s),
                                 label_of(step.bound), ratio_cell(step.application_speedup).text);
  if (step.changes_results) text += "     This changes numerical results.\n";
  if (step.needs_next) text += "     This pays only together with the next step.\n";
  return text + recipe_lines(step.recipe, step.evidence, advice.device.vendor);
}

std::string bottleneck_lines(const KernelAdvice& kernel) {
  const Bottleneck& found = kernel.bottleneck;
  std::string text = indented_paragraph(found.sentence, 2);
  std::vector<std::string> parts;
  parts.reserve(found.busy.size());
  for (const BusyUnit& unit : found.busy)
    parts.push_back(fmt::format("{} {:.0f}%", label_of(unit.resource), 100 * unit.share));
  if (!parts.empty()) text += fmt::format("  Busy: {}.\n", join(parts, ", "));
  if (found.share_of_best) {
    text += fmt::format("  It runs at {:.0f}% of the best that the GPU's {} ceiling allows.\n",
                        100 * *found.share_of_best, label_of(*found.ceiling));
  }
  for (const Relief& relief : kernel.reliefs) {
    text += indented_paragraph(fmt::format("The {} ({}) would lift the FP64 limit with no change to the code: {}.",
                                           relief.name, relief.device, ratio_cell(relief.speedup).text),
                               2);
  }
  return text;
}

std::string undecided_lines(const std::vector<Recipe>& recipes, Vendor vendor) {
  if (recipes.empty()) return {};
  std::string text = "  The profile cannot judge these steps; the counters that would:\n";
  for (const Recipe& recipe : recipes) {
    text += fmt::format("    {}: {}\n", recipe.id, text_for(recipe.counters, vendor));
  }
  return text;
}

std::string chain_lines(const Kernel& profiled, const KernelAdvice& kernel, const Advice& advice,
                        const TextStyle& style) {
  const Chain& chain = kernel.chain;
  const std::string_view no_step = no_step_sentence(profiled, chain);
  std::string text = no_step.empty() ? "" : fmt::format("  {}\n", no_step);
  if (!profiled.operation && !has_counters(profiled)) return text;
  for (std::size_t i = 0; i < chain.steps.size(); ++i) text += step_lines(chain.steps[i], i + 1, advice, style);
  if (chain.steps.size() > 1) text += fmt::format("  Together: {}.\n", speedup_text(chain.speedup));
  return text + undecided_lines(chain.undecided, advice.profiled_vendor);
}

std::string kernel_lines(const Kernel& profiled, const std::string& label, const KernelAdvice& kernel,
                         const Advice& advice, const TextStyle& style) {
  const std::string name = heading(label, style);
  const Start& start = kernel.start;
  if (!start.time_s) return fmt::format("\n{}: {}\n", name, printable(start.launch.failure));
  std::string text = fmt::format("\n{}: {} in {}, {:.0f}% of the kernel time\n", name, time_words(start.time_s->value),
                                 counted(profiled.launches, "launch", "launches"), 100 * kernel.share);
  if (start.refit) text += indented_paragraph(fmt::format("It cannot launch as it is: {}.", refit_text(start)), 2);
  return text + bottleneck_lines(kernel) + chain_lines(profiled, kernel, advice, style);
}

std::string run_lines(const Advice& advice, const TextStyle& style) {
  std::string text = fmt::format("\n{}\n", heading("The whole run", style));
  for (std::size_t i = 0; i < advice.run_steps.size(); ++i) {
    const RunAdvice& step = advice.run_steps[i];
    text += fmt::format("  {}. {}: {}\n{}", i + 1, heading(step.recipe.id, style), speedup_text(step.speedup),
                        recipe_lines(step.recipe, step.evidence, advice.device.vendor));
  }
  if (advice.speedup.value > 1.0005) {
    text +=
        fmt::format("  With every step, the {} time goes from {} to {}: {}.\n", advice.is_wall_time ? "wall" : "kernel",
                    time_words(advice.time_s), time_words(advice.tuned_time_s), speedup_text(advice.speedup));
  } else {
    text += "  No step is advised.\n";
  }
  for (const Recipe& recipe : advice.undecided_run_steps) {
    text += fmt::format("  To judge {}, add {}.\n", recipe.id, text_for(recipe.counters, advice.profiled_vendor));
  }
  return text;
}

Cell exact_cell(std::optional<double> number) { return quantity_cell(number, Dimension::count); }

void add_step_cells(std::vector<Cell>& row, std::string_view id, const Range& speedup, bool changes_results) {
  row.insert(row.end(), {text_cell(std::string(id)), exact_cell(speedup.value), exact_cell(speedup.low),
                         exact_cell(speedup.high), text_cell(changes_results ? "true" : "false")});
}

}  // namespace

std::string advice_text(const Trace& trace, const Advice& advice, const TextStyle& style) {
  const std::size_t left_out = trace.kernels.size() - advice.kernels.size();
  std::string text = fmt::format("Advice for {}{}. Ranges are 80% intervals.\n", printable(advice.device.spec),
                                 advice.is_reference ? ", as profiled" : "");
  if (left_out > 0)
    text +=
        fmt::format("The longest {} of {} kernels; --top lists more.\n", advice.kernels.size(), trace.kernels.size());
  const std::vector<std::string> labels = kernel_labels(trace);
  for (const KernelAdvice& kernel : advice.kernels)
    text += kernel_lines(trace.kernels[kernel.kernel], labels[kernel.kernel], kernel, advice, style);
  return text + run_lines(advice, style);
}

std::string advice_csv(const Trace& trace, const Advice& advice) {
  Table table;
  for (const char* key : {"kernel", "time_s", "bound", "share_of_best", "step", "speedup", "speedup_low",
                          "speedup_high", "changes_results", "time_after_s", "next_bound", "application_speedup"}) {
    table.columns.push_back({"", key});
  }
  for (const KernelAdvice& kernel : advice.kernels) {
    const std::vector<Cell> head{kernel_cell(trace.kernels[kernel.kernel].name),
                                 exact_cell(value_of(kernel.start.time_s)), bound_cell(kernel.bottleneck.bound),
                                 exact_cell(kernel.bottleneck.share_of_best)};
    if (kernel.chain.steps.empty()) table.rows.emplace_back(head).resize(table.columns.size());
    for (const ChainStep& step : kernel.chain.steps) {
      std::vector<Cell>& row = table.rows.emplace_back(head);
      add_step_cells(row, step.recipe.id, step.speedup, step.changes_results);
      row.insert(row.end(), {exact_cell(step.time_s), bound_cell(step.bound), exact_cell(step.application_speedup)});
    }
  }
  for (const RunAdvice& step : advice.run_steps) {
    std::vector<Cell>& row = table.rows.emplace_back(4);
    add_step_cells(row, step.recipe.id, step.speedup, false);
    row.insert(row.end(), {Cell{}, Cell{}, exact_cell(step.speedup.value)});
  }
  return render_csv(table);
}

}  // namespace portent::advice
