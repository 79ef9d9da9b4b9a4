#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/prepared_run.hpp"

namespace portent::advice {

/// A what-if of the user's: a step's id, a quantity of the work and the factor on it, or operands and their precision.
struct Supposition {
  std::string text;  ///< As written.
  std::string name;
  std::optional<double> factor;
  std::string kernels = "*";  ///< A pattern of the names of the kernels that it concerns.
  std::optional<Precision> precision;
  std::optional<double> gpus;         ///< That take part in each collective.
  std::optional<double> host_factor;  ///< On the host's time.
};

/// Reads STEP, QUANTITY=FACTOR or OPERANDS=PRECISION, each with or without @PATTERN. Throws UsageError, naming the
/// choices.
Supposition parse_supposition(std::string_view text);

/// Throws Error for a pattern that matches no kernel of any of the traces.
void check_patterns(const std::vector<const Trace*>& traces, const std::vector<Supposition>& suppositions);

/// A run's kernels with the suppositions applied in order. Every command's --assume rests on this.
struct SupposedKernels {
  std::vector<Kernel> kernels;   ///< As in the trace.
  std::vector<bool> has_effect;  ///< For each supposition.
  double host_factor = 1;
};

/// A step is fitted to the target. Steps on the timeline change no kernel.
SupposedKernels suppose_on(const PreparedRun& run, const Device& target, const std::vector<Supposition>& suppositions);

/// The reference's kernels with only the work scaled, which speed-ups then compare with; nothing if none is.
std::optional<std::vector<Kernel>> scaled_baseline(const PreparedRun& run,
                                                   const std::vector<Supposition>& suppositions);

/// What was assumed, and how much of the run a factor cannot reach.
std::vector<std::string> supposition_notes(const PreparedRun& run, const std::vector<Supposition>& suppositions);
/// One for each supposition without effect.
std::vector<std::string> idle_warnings(const std::vector<Supposition>& suppositions,
                                       const std::vector<bool>& has_effect);

}  // namespace portent::advice
