#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/money.hpp"
#include "base/text.hpp"
#include "report/compare/comparison_view.hpp"

namespace portent::procurement {
namespace {

std::string runs_words(const Comparison& comparison) {
  return std::string((comparison.objective == Objective::cost ? cost_scale_of(comparison) : CostScale{}).words);
}

std::string figure_words(const Comparison& comparison, const Candidate& candidate) {
  if (comparison.objective == Objective::throughput) {
    return candidate.todays_gpus ? fmt::format("{:.0f} of today's GPUs", candidate.todays_gpus->value)
                                 : format_quantity(candidate.fleet->runs_per_day, Dimension::count) + " runs a day";
  }
  const double figure = figure_of(candidate, comparison.objective)->value;
  if (comparison.objective != Objective::cost) {
    return format_quantity(figure, comparison.objective == Objective::time ? Dimension::seconds : Dimension::joules);
  }
  const bool whole_service = comparison.assumptions.required_runs_per_day.has_value();
  if (whole_service) return format_money(candidate.cost->total, comparison.currency);
  return run_cost_cell(figure, cost_scale_of(comparison), comparison.currency).text;
}

std::string merit_words(const Comparison& comparison) {
  if (comparison.objective == Objective::throughput) return "the most throughput";
  if (comparison.objective == Objective::time) return "the shortest run";
  if (comparison.objective == Objective::energy) return "the least energy for a run";
  return comparison.assumptions.required_runs_per_day ? "the lowest total cost"
                                                      : "the lowest cost of " + runs_words(comparison);
}

/// "3 x h100-sxm (rented)".
std::string choice_words(const Comparison& comparison, const Candidate& candidate) {
  if (const std::optional<Purchase>& purchase = candidate.purchase)
    return fmt::format("{:.0f} {} of {}", purchase->nodes, purchase->nodes == 1 ? "node" : "nodes",
                       label_of(candidate));
  const bool counts = comparison.assumptions.required_runs_per_day || candidate.fleet->gpus > 1;
  const bool rented = candidate.offer && candidate.offer->terms == Terms::hourly;
  return fmt::format("{}{}{}", counts ? fmt::format("{:.0f} x ", candidate.fleet->gpus) : "", candidate.device.spec,
                     rented ? " (rented)" : "");
}

/// What a node of the runner-up would have to cost and to draw, for enough of them to be bought.
std::string tender_margin(const Comparison& comparison, const Candidate& best, const Candidate& second) {
  const Purchase& purchase = *second.purchase;
  const double nodes = std::floor(purchase.nodes * second.run_interval_s->value / best.run_interval_s->value) + 1;
  std::vector<std::string> needs;
  if (const double price = comparison.assumptions.budget.value_or(HUGE_VAL) / nodes; price < purchase.node_price)
    needs.push_back("cost at most " + format_money(price, comparison.currency));
  if (const double power_w = comparison.assumptions.max_power_w.value_or(HUGE_VAL) / nodes;
      power_w < purchase.node_power_w)
    needs.push_back("draw at most " + format_quantity(power_w, Dimension::watts));
  return fmt::format("{} would win with {:.0f} nodes; for that each must {}.", label_of(second), nodes,
                     join(needs, " and "));
}

/// Intervals that hold four times in five cannot support a claim of certainty.
std::string chance_words(double chance) { return chance > 0.99 ? "over 99%" : fmt::format("{:.0f}%", chance * 100); }

std::string choice_sentence(const Comparison& comparison) {
  if (!comparison.recommendation) {
    return fmt::format("None of these GPUs runs the mix within the constraints and has a known {}.",
                       name_of(comparison.objective));
  }
  const Recommendation& choice = *comparison.recommendation;
  const Candidate& best = comparison.candidates[choice.best];
  if (!choice.runner_up) {
    return fmt::format(
        "Choose {}, the only GPU that qualifies, at {}{}.", choice_words(comparison, best),
        figure_words(comparison, best),
        best.purchase || (comparison.objective == Objective::cost && comparison.assumptions.required_runs_per_day)
            ? " in all"
            : " for " + runs_words(comparison));
  }
  const Candidate& second = comparison.candidates[*choice.runner_up];
  return fmt::format(
      "{} {} has {}, {} against {} for {}{}.",
      choice.too_close_to_call ? "Too close to call:" : "Recommended:", choice_words(comparison, best),
      merit_words(comparison), figure_words(comparison, best), figure_words(comparison, second),
      choice_words(comparison, second),
      choice.chance ? fmt::format(", and the chance that it really wins is {}", chance_words(*choice.chance)) : "");
}

}  // namespace

std::string offer_text(const Offer& offer, std::string_view currency) {
  return format_money(offer.price, currency) + (offer.terms == Terms::hourly ? "/h" : "");
}

std::string recommendation_sentence(const Comparison& comparison) {
  const double host_share = comparison.recommendation ? comparison.recommendation->host_share : 0;
  if (host_share <= deciding_host_share) return choice_sentence(comparison);
  return fmt::format(
      "The host, not the GPU, decides this ranking: it takes {:.0f}% of the time (--gpu-time leaves it out). {}",
      100 * host_share, choice_sentence(comparison));
}

std::string break_even_sentence(const Comparison& comparison) {
  const std::optional<Recommendation>& choice = comparison.recommendation;
  if (!choice || !choice->runner_up) return {};
  const Candidate& second = comparison.candidates[*choice->runner_up];
  if (second.purchase) return tender_margin(comparison, comparison.candidates[choice->best], second);
  if (comparison.objective != Objective::cost) return {};
  if (!choice->break_even_price) return fmt::format("{} would not win even if it were free.", second.device.spec);
  return fmt::format("{} would win below {}; its quote is {}.", second.device.spec,
                     offer_text({{}, second.offer->terms, *choice->break_even_price}, comparison.currency),
                     offer_text(*second.offer, comparison.currency));
}

std::string assumptions_sentence(const Comparison& comparison) {
  const Assumptions& given = comparison.assumptions;
  std::vector<std::string> parts;
  if (comparison.objective == Objective::throughput) {
    if (given.budget) parts.push_back("a budget of " + format_money(*given.budget, comparison.currency));
    if (given.max_power_w) parts.push_back("at most " + format_quantity(*given.max_power_w, Dimension::watts));
  } else if (given.required_runs_per_day)
    parts.push_back(fmt::format("{:.10g} runs a day", *given.required_runs_per_day));
  parts.push_back(fmt::format("{:g}% utilisation", 100 * given.utilisation.value_or(default_utilisation)));
  if (std::ranges::any_of(comparison.candidates,
                          [](const Candidate& candidate) { return candidate.cost.has_value(); })) {
    const double years = given.years.value_or(default_years);
    parts.push_back(fmt::format("{:g} {}", years, years == 1 ? "year" : "years"));
    if (given.host_cost) parts.push_back(format_money(*given.host_cost, comparison.currency) + " of host per GPU");
    if (given.electricity_per_kwh) {
      parts.push_back(fmt::format("{} a kWh at PUE {:g}", format_money(*given.electricity_per_kwh, comparison.currency),
                                  given.pue.value_or(default_pue)));
    }
  }
  return fmt::format("Assumed: {}.", join(parts, ", "));
}

}  // namespace portent::procurement
