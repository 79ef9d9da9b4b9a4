#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "traces/import/counters/counters.hpp"

namespace portent {

/// A row of a page of Nsight Compute.
struct NcuMetric {
  std::string_view name;  ///< A raw name or a label.
  std::string_view unit;
  std::string_view table;  ///< The title of the chart or table within the section, if any.
};

/// Labels repeat, so the unit and the table decide too. Nothing for a metric that Portent does not use, or in a unit
/// that it does not know.
std::optional<CounterId> find_ncu_metric(const NcuMetric& metric);

/// find_ncu_metric() for a long page, whose launches list their metrics in one order: it tries first the metric that
/// followed the last time.
class NcuMetricCache {
 public:
  std::optional<CounterId> find(const NcuMetric& metric);

 private:
  struct Entry {
    std::string name, unit, table;
    std::optional<CounterId> id;
    Entry* next = nullptr;
  };
  std::unordered_map<std::string, Entry> entries_;
  std::string key_;
  Entry* last_ = nullptr;
};

/// The metric whose instances count the threads' instructions by opcode.
inline constexpr std::string_view opcode_metric = "sass__thread_inst_executed_true_per_opcode";
inline constexpr std::string_view gpu_name_metric = "device__attribute_display_name";

/// Adds up a launch's instructions by class.
class OpcodeTally {
 public:
  void add(std::string_view opcode, double thread_instructions);
  /// Adds the instances in a value as the pages print it: "30 (FFMA: 20; MUFU: 10)".
  void add_listed(std::string_view value);
  /// Once an opcode has been added, a class that has none counts 0.
  void store(Counters& counters) const;

 private:
  Counters sums_;
  bool is_empty_ = true;
};

/// Takes the figures that only the text of a rule's advice gives: the busiest pipe, the share of the peak FLOP rate,
/// the main stalls, fused instructions, and excess sectors and shared-memory passes.
void read_rule_text(std::string_view text, Counters& counters);

/// The counter for a share of the pipe that a chart or a rule calls `label` ("FP64", "Tensor (FP)").
std::optional<CounterId> find_pipe_share(std::string_view label, bool of_elapsed_cycles);

}  // namespace portent
