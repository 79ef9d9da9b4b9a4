#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/advice/suppositions.hpp"
#include "sim/compare/assumptions.hpp"
#include "sim/compare/prices.hpp"
#include "sim/prepared_run.hpp"
#include "sim/sweep/answers.hpp"

namespace portent::sweep {

/// What a sweep is, as far as its results need it to be read.
struct SweepOutline {
  std::vector<std::string> traces;  ///< Their names.
  std::int64_t kernels = 0;         ///< Distinct, in all traces.
  Grid grid;
  SweepQuestion question;
  bool has_prices = false;
  std::string currency;
  /// For the page; both may be empty. The command has the options that decide the result, and no others.
  std::string command;
  std::vector<std::string> device_names;  ///< As in the grid.
};

struct Sweep {
  SweepOutline outline;
  std::vector<PreparedRun> runs;
  std::vector<Device> devices;  ///< As in the grid.
  procurement::PriceList prices;
  procurement::Assumptions assumptions;
  std::vector<advice::Supposition> suppositions;  ///< Steps are fitted to each device at its own settings.
};

/// Percentages by which 1% more of a setting changes the time and the energy.
struct Sensitivity {
  std::string key;
  double time = 0;
  double energy = 0;
};

/// A device at its own settings.
struct DeviceBaseline {
  std::int64_t device = 0;
  double time_s = 0;
  double energy_j = 0;
  std::vector<Sensitivity> sensitivities;  ///< If asked for.
};

struct FailedVariant {
  std::int64_t variant = 0;
  std::string reason;
};

/// A result names the first failed variant of each device, up to this many.
inline constexpr std::size_t named_failures = 10;

/// Of a whole sweep or of one shard.
struct SweepResult {
  std::int64_t evaluated = 0;  ///< Variants.
  std::int64_t failed = 0;
  std::vector<FailedVariant> failures;
  std::vector<DeviceBaseline> baselines;
  std::vector<SweepRow> rows;  ///< Those that Answers keeps.
};

/// One trace on one variant, for streaming. Without `failure` it has figures.
struct TraceRow {
  std::int64_t variant = 0;
  std::size_t trace = 0;
  std::optional<double> time_s;
  std::optional<double> energy_j;
  std::optional<double> cost;
  std::string failure;
  /// If the question asks for intervals.
  std::optional<double> time_low_s;
  std::optional<double> time_high_s;
  std::optional<Resource> bound;
};

/// In which rows and answers are written.
enum class SweepFormat : std::uint8_t { table, csv, json, jsonl, html };

/// Part `index` of `count`, from 1, of the variants.
struct Shard {
  std::int64_t index = 1;
  std::int64_t count = 1;

  bool operator==(const Shard&) const = default;
};

struct SweepRun {
  Shard shard;
  int threads = 0;  ///< 0: all cores.
  /// For all rows: `render` is called on any thread, and `write` with its texts in the order of the variants.
  std::function<std::string(const std::vector<TraceRow>&)> render;
  std::function<void(std::string_view)> write;
  std::function<void(double share)> on_progress;
};

/// The result does not depend on the number of threads. What the callbacks throw ends the sweep.
SweepResult run_sweep(const Sweep& sweep, const SweepRun& run);

/// Joins the results of consecutive parts of a sweep into what a single run would give.
class SweepTotal {
 public:
  /// The outline must outlive it.
  explicit SweepTotal(const SweepOutline& outline) : outline_(&outline), answers_(outline.grid, outline.question) {}

  void add(const SweepResult& part);
  SweepResult result();
  double bar() const { return answers_.bar(); }

 private:
  const SweepOutline* outline_;
  Answers answers_;
  SweepResult total_;
};

}  // namespace portent::sweep
