#include "sim/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/text.hpp"

namespace portent::procurement {
namespace {

void add_mean_run(Candidate& candidate, const std::vector<Workload>& mix, std::size_t device) {
  candidate.time_s = candidate.energy_j = Range{0, 0, 0};
  RunLoad load;
  for (const Workload& workload : mix) {
    const Run& run = workload.runs.at(device);
    add_weighted(candidate.time_s, run.time_s, workload.weight);
    add_weighted(candidate.energy_j, run.energy_j, workload.weight);
    if (!run.time_s) {
      candidate.excluded = fmt::format("{}: {}", workload.name, run.failure);
      return candidate.energy_j.reset();
    }
    load.gpu_s += workload.weight * workload.gpus * run.time_s->value;
    load.longest_s = std::max(load.longest_s, run.time_s->value);
    load.gpus = std::max(load.gpus, workload.gpus);
  }
  // A model without energy is costed at the power limit, which the board cannot exceed for long.
  load.energy_j = candidate.energy_j ? candidate.energy_j->value : load.gpu_s * candidate.device.settings.power_limit_w;
  candidate.load = load;
}

void add_cost(Candidate& candidate, const PriceList& prices, const Assumptions& assumptions) {
  const double idle_power_w = candidate.device.ceilings.idle_power_w;
  candidate.offer = best_offer(*candidate.load, idle_power_w, offers_for(prices, candidate.device), assumptions);
  if (!candidate.offer) return;
  candidate.cost = cost_of(*candidate.load, idle_power_w, *candidate.offer, assumptions);

  const auto cost_at = [&](std::optional<double> Range::* end) -> std::optional<double> {
    const std::optional<double> time_s = *candidate.time_s.*end;
    if (!time_s) return std::nullopt;
    RunLoad load = *candidate.load;
    const double longer = *time_s / candidate.time_s->value;
    load.gpu_s *= longer;
    // Where energy has no interval of its own, a run that takes longer draws its power for longer.
    load.energy_j = (candidate.energy_j.value_or(Range{}).*end).value_or(load.energy_j * longer);
    return cost_of(load, idle_power_w, *candidate.offer, assumptions).per_run;
  };
  candidate.cost_per_run = {candidate.cost->per_run, cost_at(&Range::low), cost_at(&Range::high)};
}

void add_token_figures(Candidate& candidate, const std::vector<Workload>& mix) {
  double tokens = 0;
  for (const Workload& workload : mix) {
    if (!workload.tokens) return;
    tokens += workload.weight * *workload.tokens;
  }
  candidate.tokens_per_gpu_s = tokens / candidate.load->gpu_s;
  candidate.cost_per_million_tokens = Range{0, 0, 0};
  add_weighted(candidate.cost_per_million_tokens, candidate.cost_per_run, 1e6 / tokens);
}

/// Buys the one offer in `prices`, if there is one.
void add_purchase(Candidate& candidate, const Comparison& comparison, const PriceList& prices) {
  Assumptions assumptions = comparison.assumptions;
  if (prices.offers.empty()) {
    candidate.excluded = "no purchase price";
    return;
  }
  const Offer& offer = candidate.offer.emplace(prices.offers.front());
  const Purchase& purchase = candidate.purchase.emplace(purchase_of(offer, candidate.device, assumptions));
  if (purchase.gpus < candidate.load->gpus) {
    candidate.excluded = fmt::format("the {} allows too few nodes for one run", name_of(purchase.bound_by));
    return;
  }
  candidate.fleet = {purchase.gpus, purchase.gpus * *candidate.runs_per_gpu_day};
  candidate.cost = cost_of(purchase, *candidate.load, offer, candidate.device, assumptions);
  const auto in_proportion = [&](double value) {
    std::optional<Range> range = Range{0, 0, 0};
    add_weighted(range, candidate.time_s, value / candidate.time_s->value);
    return range;
  };
  candidate.cost_per_run = in_proportion(candidate.cost->per_run);
  const Range& interval_s = *(candidate.run_interval_s = in_proportion(candidate.load->gpu_s / purchase.gpus));
  std::optional<Range> today_s = Range{};
  for (const Workload& workload : comparison.mix)
    add_weighted(today_s, workload.today_s ? std::optional(Range{*workload.today_s}) : std::nullopt,
                 workload.weight * workload.gpus);
  if (today_s) {
    const auto as_many = [&](std::optional<double> end_s) {
      return end_s ? std::optional(today_s->value / *end_s) : std::nullopt;
    };
    candidate.todays_gpus = {today_s->value / interval_s.value, as_many(interval_s.high), as_many(interval_s.low)};
  }
  assumptions.budget = assumptions.max_power_w = std::nullopt;
  candidate.excluded = broken_constraint(candidate.device.vendor, candidate.device.settings, *candidate.load,
                                         candidate.cost, assumptions);
}

Candidate assess_candidate(const Comparison& comparison, const Device& device, std::size_t index,
                           const PriceList& prices) {
  const Assumptions& assumptions = comparison.assumptions;
  Candidate candidate{device};
  add_mean_run(candidate, comparison.mix, index);
  if (!candidate.load) return candidate;
  candidate.runs_per_gpu_day = runs_per_gpu_day(*candidate.load, assumptions);
  if (comparison.objective == Objective::throughput) {
    add_purchase(candidate, comparison, prices);
  } else {
    candidate.fleet = fleet_for(*candidate.load, assumptions);
    add_cost(candidate, prices, assumptions);
    candidate.excluded =
        broken_constraint(device.vendor, device.settings, *candidate.load, candidate.cost, assumptions);
  }
  add_token_figures(candidate, comparison.mix);
  return candidate;
}

/// A candidate for each offer to buy a GPU, or one for a GPU with none. The mix gets a run for each.
void assess_offers(Comparison& comparison, const std::vector<Device>& devices, const PriceList& prices) {
  std::vector<Workload> by_offer = comparison.mix;
  for (Workload& workload : by_offer) workload.runs.clear();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    std::vector<PriceList> lists;
    for (const Offer& offer : offers_for(prices, devices[i])) {
      if (offer.terms == Terms::purchase) lists.push_back({prices.currency, {offer}});
    }
    if (lists.empty()) lists.emplace_back();
    for (const PriceList& list : lists) {
      comparison.candidates.push_back(assess_candidate(comparison, devices[i], i, list));
      for (std::size_t w = 0; w < by_offer.size(); ++w) by_offer[w].runs.push_back(comparison.mix[w].runs[i]);
    }
  }
  comparison.mix = std::move(by_offer);
}

double figure_or_infinity(const Candidate& candidate, Objective objective) {
  const std::optional<Range>& figure = figure_of(candidate, objective);
  return figure ? figure->value : std::numeric_limits<double>::infinity();
}

std::vector<std::size_t> ranking_by(const Comparison& comparison, Objective objective) {
  const auto standing = [&](std::size_t index) {
    const Candidate& candidate = comparison.candidates[index];
    return std::tuple(!candidate.excluded.empty(), figure_or_infinity(candidate, objective),
                      figure_or_infinity(candidate, Objective::time), index);
  };
  std::vector<std::size_t> ranking(comparison.candidates.size());
  std::iota(ranking.begin(), ranking.end(), std::size_t{0});
  std::ranges::sort(ranking, {}, standing);
  return ranking;
}

bool can_win(const Candidate& candidate, Objective objective) {
  return candidate.excluded.empty() && figure_of(candidate, objective);
}

void mark_pareto_front(Comparison& comparison) {
  std::vector<ParetoPoint> points;
  for (const std::size_t index : comparison.ranking) {
    const Candidate& candidate = comparison.candidates[index];
    if (!candidate.excluded.empty()) break;
    points.push_back({figure_or_infinity(candidate, Objective::time), figure_or_infinity(candidate, Objective::energy),
                      figure_or_infinity(candidate, Objective::cost)});
  }
  for (const std::size_t rank : pareto_front(points)) {
    comparison.candidates[comparison.ranking[rank]].on_pareto_front = true;
  }
}

std::optional<Recommendation> recommend(const Comparison& comparison) {
  const auto eligible = [&](std::size_t rank) {
    return rank < comparison.ranking.size() &&
           can_win(comparison.candidates[comparison.ranking[rank]], comparison.objective);
  };
  if (!eligible(0)) return std::nullopt;
  Recommendation choice{comparison.ranking[0]};
  for (const Workload& workload : comparison.mix)
    choice.host_share +=
        workload.weight * workload.runs[choice.best].host_s / comparison.candidates[choice.best].time_s->value;
  if (!eligible(1)) return choice;

  choice.runner_up = comparison.ranking[1];
  const Candidate& second = comparison.candidates[*choice.runner_up];
  const Range& lead = *figure_of(comparison.candidates[choice.best], comparison.objective);
  // Two offers of one GPU err alike.
  const bool is_same_gpu = second.device.spec == comparison.candidates[choice.best].device.spec;
  choice.chance = win_chance(lead, *figure_of(second, comparison.objective), is_same_gpu ? 1 : error_correlation);
  choice.too_close_to_call = choice.chance && *choice.chance < decisive_chance;
  if (comparison.objective == Objective::cost) {
    choice.break_even_price = break_even_price(*second.load, second.device.ceilings.idle_power_w, *second.offer,
                                               comparison.assumptions, lead.value);
  }
  return choice;
}

std::optional<double> portability_of(const Workload& workload) {
  std::vector<double> efficiencies;
  for (const Run& run : workload.runs) {
    if (run.efficiency == 0.0) return 0;
    if (run.efficiency) efficiencies.push_back(*run.efficiency);
  }
  if (efficiencies.size() < workload.runs.size()) return std::nullopt;
  return performance_portability(efficiencies);
}

std::vector<std::string> comparison_notes(const Comparison& comparison, bool priced) {
  if (!priced) return {"No GPU here has a price, so the comparison is by time and energy alone."};
  const auto any = [&](auto test) { return std::ranges::any_of(comparison.candidates, test); };
  const auto is_bought = [](const Candidate& c) { return c.offer && c.offer->terms == Terms::purchase; };
  std::vector<std::string> notes;
  if (!comparison.assumptions.electricity_per_kwh && any(is_bought)) {
    notes.emplace_back("No price of electricity was given, so the costs leave power out.");
  } else if (any([&](const Candidate& c) { return is_bought(c) && !c.energy_j; })) {
    notes.emplace_back("This model predicts no energy, so electricity is costed at the power limit.");
  }
  if (comparison.objective == Objective::cost && any([](const Candidate& c) { return c.load && !c.offer; })) {
    notes.emplace_back("GPUs without a price are listed by time, and are not recommended.");
  }
  if (comparison.assumptions.max_power_w &&
      any([](const Candidate& c) { return c.purchase && !c.offer->node_power_w; }))
    notes.emplace_back(
        "An offer without a node power is held to the cap by its GPUs' limits alone, which flatters it.");
  return notes;
}

/// A recommendation is often read alone, so it repeats what speaks against its GPU.
void note_warnings_of_best(Comparison& comparison) {
  if (!comparison.recommendation) return;
  const std::size_t best = comparison.recommendation->best;
  for (const Workload& workload : comparison.mix) {
    if (const double share = workload.runs[best].host_s / workload.runs[best].time_s->value;
        share > deciding_host_share) {
      comparison.notes.push_back(
          fmt::format("{} on {}: the host takes {:.0f}% of the run; --assume host=FACTOR tries another CPU.",
                      printable(workload.name), comparison.candidates[best].device.spec, 100 * share));
    }
    for (const std::string& warning : workload.runs[best].warnings) {
      comparison.notes.push_back(
          fmt::format("{} on {}: {}.", printable(workload.name), comparison.candidates[best].device.spec, warning));
    }
  }
}

/// A profile on a GPU removes that GPU's part of the doubt, so the one with the wider interval gains most.
void note_next_measurement(Comparison& comparison) {
  constexpr double as_good_as_measured = 1.05;
  const std::optional<Recommendation>& choice = comparison.recommendation;
  if (!choice || !choice->too_close_to_call || !choice->runner_up) return;
  const auto width_of = [&](std::size_t i) {
    const Range& time_s = *comparison.candidates[i].time_s;
    return time_s.low && time_s.high ? *time_s.high / *time_s.low : 1;
  };
  const std::size_t vaguer = std::ranges::max({choice->best, *choice->runner_up}, {}, width_of);
  if (width_of(vaguer) < as_good_as_measured) return;
  comparison.notes.push_back(fmt::format("A profile on {} would narrow this call most; add it with --also.",
                                         comparison.candidates[vaguer].device.spec));
}

}  // namespace

std::string label_of(const Candidate& candidate) {
  if (!candidate.purchase || candidate.offer->name.empty()) return candidate.device.spec;
  return fmt::format("{} (offer {})", candidate.device.spec, printable(candidate.offer->name));
}

void note_lower_limits(Comparison& comparison, const Comparison& capped) {
  constexpr double clear_gain = 1.03;
  for (const std::size_t index : comparison.ranking) {
    const Candidate& stock = comparison.candidates[index];
    if (!stock.run_interval_s || stock.purchase->bound_by != Limit::power) continue;
    const auto best = std::ranges::find_if(capped.ranking, [&](std::size_t i) {
      const Candidate& other = capped.candidates[i];
      return other.run_interval_s && other.device.id == stock.device.id && other.offer == stock.offer;
    });
    if (best == capped.ranking.end()) continue;
    const Candidate& lower = capped.candidates[*best];
    const double gain = stock.run_interval_s->value / lower.run_interval_s->value;
    comparison.notes.push_back(
        gain < clear_gain
            ? fmt::format("A lower power limit would not buy more throughput of {}.", label_of(stock))
            : fmt::format("Limited to {:.0f} W a GPU, {} would have {:.0f} nodes and {:.0f}% more throughput.",
                          lower.device.settings.power_limit_w, label_of(stock), lower.purchase->nodes,
                          100 * (gain - 1)));
  }
}

std::optional<std::size_t> best_by(const Comparison& comparison, Objective objective) {
  const std::vector<std::size_t> ranking = ranking_by(comparison, objective);
  if (ranking.empty() || !can_win(comparison.candidates[ranking.front()], objective)) return std::nullopt;
  return ranking.front();
}

const std::optional<Range>& figure_of(const Candidate& candidate, Objective objective) {
  if (objective == Objective::throughput) return candidate.run_interval_s;
  if (objective == Objective::cost) return candidate.cost_per_run;
  return objective == Objective::energy ? candidate.energy_j : candidate.time_s;
}

Comparison compare(std::vector<Workload> mix, const std::vector<Device>& devices, const PriceList& prices,
                   const Assumptions& assumptions, std::optional<Objective> objective) {
  const bool priced = std::ranges::any_of(devices, [&](const Device& d) { return !offers_for(prices, d).empty(); });
  if (!priced && (objective == Objective::cost || assumptions.budget)) {
    throw Error(fmt::format("{} needs prices, and none of these GPUs has one",
                            assumptions.budget ? "a budget" : "a ranking by cost"),
                "give their quotes with --prices");
  }
  if (objective == Objective::throughput && !(priced && (assumptions.budget || assumptions.max_power_w)))
    throw Error("a ranking by throughput needs prices, and a budget or a most power",
                "give --prices, and --budget or --max-power");
  Comparison comparison{objective.value_or(priced ? Objective::cost : Objective::time), assumptions, prices.currency,
                        std::move(mix)};
  double total_weight = 0;
  for (const Workload& workload : comparison.mix) total_weight += workload.weight;
  for (Workload& workload : comparison.mix) {
    workload.weight /= total_weight;
    comparison.portability.push_back(portability_of(workload));
  }
  if (objective == Objective::throughput) {
    assess_offers(comparison, devices, prices);
  } else {
    for (std::size_t i = 0; i < devices.size(); ++i)
      comparison.candidates.push_back(assess_candidate(comparison, devices[i], i, prices));
  }
  comparison.ranking = ranking_by(comparison, comparison.objective);
  mark_pareto_front(comparison);
  comparison.recommendation = recommend(comparison);
  comparison.notes = comparison_notes(comparison, priced);
  note_warnings_of_best(comparison);
  note_next_measurement(comparison);
  return comparison;
}

}  // namespace portent::procurement
