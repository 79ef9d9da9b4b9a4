#include "report/compare/comparison_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/money.hpp"
#include "base/text.hpp"
#include "report/predict/prediction_view.hpp"

namespace portent::procurement {
namespace {

Cell amount_cell(std::optional<double> amount) { return quantity_cell(amount, Dimension::count); }

Cell price_cell(const std::optional<Offer>& offer, std::string_view currency) {
  Cell cell = money_cell(member_of(offer, &Offer::price), currency);
  if (offer) cell.text = offer_text(*offer, currency);
  return cell;
}

Cell portability_cell(std::optional<double> share) { return quantity_cell(share, Dimension::fraction); }

bool counts_tokens(const Comparison& comparison) {
  return std::ranges::all_of(comparison.mix, [](const Workload& workload) { return workload.tokens.has_value(); });
}

/// Each column beside its cell, so that the two cannot drift apart.
std::vector<std::pair<Column, Cell>> candidate_cells(const Comparison& comparison, const Candidate& c, bool priced,
                                                     const CostScale& scale) {
  const bool counts = comparison.assumptions.required_runs_per_day.has_value();
  const auto if_priced = [&](const std::string& title) { return priced ? title : ""; };
  const auto money = [&](std::optional<double> amount) { return money_cell(amount, comparison.currency); };
  const auto seconds = [](std::optional<double> time_s) { return quantity_cell(time_s, Dimension::seconds); };
  std::vector<std::pair<Column, Cell>> cells{
      {{"GPU", "device"}, text_cell(c.device.spec)},
      {{"time/run", "time_s"}, seconds(value_of(c.time_s))},
      {{"80% interval", ""}, interval_cell(low_of(c.time_s), high_of(c.time_s), Dimension::seconds)},
      {{"", "time_low_s"}, seconds(low_of(c.time_s))},
      {{"", "time_high_s"}, seconds(high_of(c.time_s))},
      {{"energy/run", "energy_j"}, quantity_cell(value_of(c.energy_j), Dimension::joules)},
      {{"runs/day", "runs_per_gpu_day"}, amount_cell(c.runs_per_gpu_day)},
      {{counts ? "GPUs" : "", "gpus"}, amount_cell(member_of(c.fleet, &Fleet::gpus))},
      {{if_priced("price"), "price"}, price_cell(c.offer, comparison.currency)},
      {{"", "terms"}, text_cell(c.offer ? std::string(name_of(c.offer->terms)) : "")},
      {{"", "currency"}, text_cell(c.offer ? comparison.currency : "")},
      {{if_priced(fmt::format("cost/{}", scale.unit)), "cost_per_run"},
       run_cost_cell(value_of(c.cost_per_run), scale, comparison.currency)},
      {{"", "cost_low_per_run"}, money(low_of(c.cost_per_run))},
      {{"", "cost_high_per_run"}, money(high_of(c.cost_per_run))},
      {{"", "outlay"}, money(member_of(c.cost, &Cost::outlay))},
      {{"", "electricity_cost"}, money(member_of(c.cost, &Cost::electricity))},
      {{if_priced("total cost"), "total_cost"}, money(member_of(c.cost, &Cost::total))},
      {{"", "pareto"}, text_cell(c.on_pareto_front ? "true" : "false")},
      {{"", "excluded"}, text_cell(c.excluded)},
  };
  if (counts_tokens(comparison)) {
    const std::optional<Range>& cost = c.cost_per_million_tokens;
    cells.insert(cells.end(), {{{"tokens/s", "tokens_per_gpu_s"}, amount_cell(c.tokens_per_gpu_s)},
                               {{if_priced("cost/1M tokens"), "cost_per_million_tokens"}, money(value_of(cost))},
                               {{"", "cost_low_per_million_tokens"}, money(low_of(cost))},
                               {{"", "cost_high_per_million_tokens"}, money(high_of(cost))}});
  }
  cells.push_back({{"note", ""}, text_cell(c.on_pareto_front ? "Pareto front" : c.excluded)});
  return cells;
}

Table workloads_table(const Comparison& comparison) {
  Table table{{{"application"}, {"share of runs"}, {"portability"}, {"least efficient on"}}};
  for (std::size_t i = 0; i < comparison.mix.size(); ++i) {
    const std::vector<Run>& runs = comparison.mix[i].runs;
    const auto worst = std::ranges::min_element(runs, {}, [](const Run& run) { return run.efficiency.value_or(2); });
    const std::string& spec = comparison.candidates.at(worst - runs.begin()).device.spec;
    const std::string how = worst->efficiency == 0.0 ? "cannot run" : portability_cell(worst->efficiency).text;
    table.rows.push_back({text_cell(comparison.mix[i].name), share_cell(comparison.mix[i].weight, 1),
                          portability_cell(comparison.portability[i]),
                          text_cell(worst->efficiency ? fmt::format("{} ({})", spec, how) : "")});
  }
  return table;
}

std::string comparison_text(const Comparison& comparison, const TextStyle& style) {
  std::string text = heading(recommendation_sentence(comparison), style) + '\n';
  if (const std::string price = break_even_sentence(comparison); !price.empty()) text += printable(price) + '\n';
  text += fmt::format("\n{}\n{}\n{}\n", render_table(candidates_table(comparison, true), style),
                      render_table(comparison.objective == Objective::throughput ? speedups_table(comparison)
                                                                                 : workloads_table(comparison),
                                   style),
                      assumptions_sentence(comparison));
  for (const std::string& note : comparison.notes) text.append(note).push_back('\n');
  return text;
}

}  // namespace

Table candidates_table(const Comparison& comparison, bool ranked) {
  if (comparison.objective == Objective::throughput) return offers_table(comparison, ranked);
  const bool priced =
      std::ranges::any_of(comparison.candidates, [](const Candidate& c) { return c.offer.has_value(); });
  const CostScale scale = cost_scale_of(comparison);
  Table table;
  for (std::size_t i = 0; i < comparison.candidates.size(); ++i) {
    const Candidate& candidate = comparison.candidates[ranked ? comparison.ranking[i] : i];
    std::vector<Cell>& row = table.rows.emplace_back();
    for (auto& [column, cell] : candidate_cells(comparison, candidate, priced, scale)) {
      if (i == 0) table.columns.push_back(std::move(column));
      row.push_back(std::move(cell));
    }
  }
  return table;
}

Cell money_cell(std::optional<double> amount, std::string_view currency) {
  Cell cell = amount_cell(amount);
  if (cell.number) cell.text = format_money(*amount, currency);
  return cell;
}

CostScale cost_scale_for(double least_per_run) {
  return least_per_run < 0.01 ? CostScale{1e6, "1M runs", "a million runs"} : CostScale{};
}

CostScale cost_scale_of(const Comparison& comparison) {
  double least = HUGE_VAL;
  for (const Candidate& candidate : comparison.candidates)
    least = std::min(least, value_of(candidate.cost_per_run).value_or(least));
  return cost_scale_for(least);
}

Cell run_cost_cell(std::optional<double> per_run, const CostScale& scale, std::string_view currency) {
  Cell cell = money_cell(per_run, currency);
  if (cell.number) cell.text = format_money(*per_run * scale.runs, currency);
  return cell;
}

Comparison with_names(Comparison comparison) {
  for (Candidate& candidate : comparison.candidates) candidate.device.spec = device_label(candidate.device);
  return comparison;
}

std::string comparison_page(const Comparison& study, const PageOrigin& origin) {
  const Comparison comparison = with_names(study);
  std::vector<std::string> notes = comparison.notes;
  if (const std::string margin = break_even_sentence(comparison); !margin.empty()) notes.insert(notes.begin(), margin);
  return study_page({recommendation_sentence(comparison),
                     assumptions_sentence(comparison),
                     {{"Offers", candidates_table(comparison, true)}, {"Applications", speedups_table(comparison)}},
                     notes},
                    origin);
}

std::string render_comparison(const Comparison& comparison, Format format, const TextStyle& style) {
  if (format == Format::table) return comparison_text(comparison, style);
  if (format == Format::csv) return render_csv(candidates_table(comparison, false));
  JsonWriter json;
  write_comparison(json, comparison);
  return json.take();
}

}  // namespace portent::procurement
