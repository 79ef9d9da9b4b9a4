#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/compare/purchase.hpp"
#include "sim/compare/ranking.hpp"
#include "sim/compare/run.hpp"

namespace portent::procurement {

/// One GPU on the mean run of the mix. Figures are absent if an application cannot run on it, and costs without a
/// price.
struct Candidate {
  Device device;
  std::optional<Range> time_s;
  std::optional<Range> energy_j;
  std::optional<RunLoad> load;
  std::optional<double> runs_per_gpu_day;
  std::optional<Fleet> fleet;
  std::optional<Offer> offer;  ///< The best one.
  std::optional<Cost> cost;
  std::optional<Range> cost_per_run;
  std::string excluded;  ///< Why it cannot be chosen; else empty.
  bool on_pareto_front = false;
  /// Where every application says how many tokens it makes.
  std::optional<double> tokens_per_gpu_s;
  std::optional<Range> cost_per_million_tokens;
  /// In a ranking by throughput, where each offer is a candidate: what is bought, the time from one finished run to the
  /// next, and how many of the profiled GPUs would do as much.
  std::optional<Purchase> purchase;
  std::optional<Range> run_interval_s;
  std::optional<Range> todays_gpus;
};

struct Recommendation {
  std::size_t best = 0;
  std::optional<std::size_t> runner_up;
  std::optional<double> chance;  ///< That the best really beats the runner-up.
  bool too_close_to_call = false;
  /// Below it the runner-up would win on cost. Absent if it would not even when free, and for other objectives.
  std::optional<double> break_even_price;
  double host_share = 0;  ///< Of the mix's time on the best.
};

/// Above this share of a run, the host matters more than the choice of a GPU.
inline constexpr double deciding_host_share = 0.5;

struct Comparison {
  Objective objective = Objective::time;
  Assumptions assumptions;
  std::string currency;
  std::vector<Workload> mix;                       ///< With weights that add up to 1.
  std::vector<std::optional<double>> portability;  ///< For each of the mix, over all candidates.
  std::vector<Candidate> candidates;               ///< In the order asked.
  std::vector<std::size_t> ranking;                ///< The best first, and the excluded last.
  std::optional<Recommendation> recommendation;    ///< Absent if no GPU can be chosen.
  std::vector<std::string> notes;                  ///< What was left out, for the user.
};

/// Ranks by cost where a GPU has a price and else by time, unless `objective` says. Each of `mix` has a run for each of
/// `devices`. Throws Error where the objective or a budget needs prices and no GPU has one.
Comparison compare(std::vector<Workload> mix, const std::vector<Device>& devices, const PriceList& prices,
                   const Assumptions& assumptions, std::optional<Objective> objective = std::nullopt);

/// Adds a note where `capped`, the same tender with lower power limits, buys clearly more of an offer's throughput.
void note_lower_limits(Comparison& comparison, const Comparison& capped);

/// The spec, and in a ranking by throughput the offer's name.
std::string label_of(const Candidate& candidate);

/// The candidate that a ranking by this objective would recommend, if any.
std::optional<std::size_t> best_by(const Comparison& comparison, Objective objective);

/// Less is better.
const std::optional<Range>& figure_of(const Candidate& candidate, Objective objective);

}  // namespace portent::procurement
