#include "sim/advice/chain/chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/advice/chain/rework.hpp"
#include "sim/advice/chain/tuner.hpp"

namespace portent::advice {
namespace {

/// An edit more often falls short of its idealisation than exceeds it, so the interval of a speed-up s is s^0.7 to
/// s^1.15. These exponents are a judgement: there are too few measured pairs to fit them.
constexpr double low_gain_exponent = 0.7;
constexpr double high_gain_exponent = 1.15;
/// Doubt about the kernel's time is doubt about what bounds it, so it widens the interval. `most` is what the GPU's
/// ceilings leave.
Range speedup_range(double speedup, double time_spread, double most) {
  const double a = std::pow(speedup, low_gain_exponent / std::sqrt(time_spread));
  const double b = std::pow(speedup, high_gain_exponent * std::sqrt(time_spread));
  return {speedup, std::min(a, b), std::max(std::min(std::max(a, b), most), speedup)};
}

std::vector<Move> moves_from(const Version& trial, const std::vector<Step>& steps, const Tuner& tuner,
                             const ChainOptions& options) {
  std::vector<Move> moves;
  for (const Step& step : steps) {
    std::optional<Move> move = tuner.apply(step, trial.kernel);
    if (move && !(options.keep_results && move->changes_results)) moves.push_back(std::move(*move));
  }
  return moves;
}

const Move* fastest_of(const std::vector<Move>& moves) {
  return moves.empty() ? nullptr : &*std::ranges::min_element(moves, {}, [](const Move& m) { return m.trial.time_s; });
}

/// The one move or the two that come next; none if nothing is worth the work.
std::vector<Move> next_moves(const Version& trial, const std::vector<Step>& steps, const Tuner& tuner,
                             const ChainOptions& options) {
  double goal_s = trial.time_s / worthwhile_speedup;
  const std::vector<Move> singles = moves_from(trial, steps, tuner, options);
  if (const Move* best = fastest_of(singles); best != nullptr && best->trial.time_s < goal_s) return {*best};

  std::vector<Move> pair;
  // Two edits must be worth two.
  goal_s /= worthwhile_speedup;
  for (const Move& first : singles) {
    const std::vector<Move> seconds = moves_from(first.trial, steps, tuner, options);
    const Move* second = fastest_of(seconds);
    if (second == nullptr || second->trial.time_s >= goal_s) continue;
    goal_s = second->trial.time_s;
    pair = {first, *second};
  }
  return pair;
}

double most_speedup(const Version& before, const Version& after, const Tuner& tuner) {
  const double floor_s = tuner.floor(after.kernel).time_s * static_cast<double>(after.kernel.launches);
  return before.time_s / std::max(floor_s, 1e-15);
}

}  // namespace

Start start_of(const Tuner& tuner, const Kernel* changed) {
  Version trial = changed != nullptr ? tuner.simulate(*changed) : tuner.as_profiled();
  std::optional<Refit> refit;
  if (std::optional<Version> fitted = trial.launch.cannot_launch ? tuner.refit(trial.kernel) : std::nullopt) {
    refit = Refit{trial.launch.failure, fitted->kernel.shape};
    trial = std::move(*fitted);
  }
  std::optional<Range> time_s;
  if (trial.launch.failure.empty()) time_s = range_around(trial.time_s, trial.launch.spread.value_or(1));
  return {std::move(trial.kernel), std::move(trial.launch), time_s, std::move(refit)};
}

std::string refit_text(const Start& start) {
  const LaunchShape& shape = start.refit->shape;
  const double shared_bytes = shape.shared_bytes.value_or(0);
  return fmt::format("{}; the nearest shape that fits is blocks of {:.0f} threads{}, which takes {}",
                     start.refit->obstacle, volume(*shape.block),
                     shared_bytes > 0 ? fmt::format(" with {} of shared memory", bytes_text(shared_bytes)) : "",
                     format_quantity(start.time_s->value, Dimension::seconds));
}

Chain chain_from(const Start& start, const Tuner& tuner, const ChainOptions& options) {
  Chain chain;
  if (!start.time_s) return chain;
  const double spread = start.launch.spread.value_or(1);
  const Version first{start.kernel, start.launch, start.time_s->value};
  Version trial = first;
  std::vector<Step> open = registered_steps();
  for (const Step& step : open) {
    if (tuner.judge(step, start.kernel).lacks_counters) chain.undecided.push_back(step.recipe);
  }
  while (chain.steps.size() < options.most_steps) {
    std::vector<Move> moves = next_moves(trial, open, tuner, options);
    if (moves.empty()) break;
    for (Move& move : moves) {
      chain.steps.push_back(
          {move.recipe, move.evidence, move.changes_results, &move != &moves.back(),
           speedup_range(trial.time_s / move.trial.time_s, spread, most_speedup(trial, move.trial, tuner)),
           move.trial.time_s, move.trial.launch.bound});
      trial = std::move(move.trial);
      std::erase_if(open, [&](const Step& step) { return step.recipe.id == move.recipe.id; });
      std::erase_if(chain.undecided, [&](const Recipe& recipe) { return recipe.id == move.recipe.id; });
    }
  }
  chain.speedup = speedup_range(first.time_s / trial.time_s, spread, most_speedup(first, trial, tuner));
  return chain;
}

Range divided(const Range& time_s, const Range& speedup) {
  const auto spread = [&](std::optional<double> time_end, std::optional<double> speedup_end) {
    return std::exp(std::hypot(std::log(time_end.value_or(time_s.value) / time_s.value),
                               std::log(speedup_end.value_or(speedup.value) / speedup.value)));
  };
  const double value = time_s.value / speedup.value;
  return {value, value / spread(time_s.low, speedup.high), value * spread(time_s.high, speedup.low)};
}

}  // namespace portent::advice
