#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/compare/assumptions.hpp"
#include "sim/predict.hpp"

// What the studies are asked. A member means what the command's flag does, and errors name it by that flag. An empty
// one is not given.

namespace portent::studies {

struct Inputs {
  std::vector<std::string> inputs;  ///< Paths, or keys of `traces`.
  std::string reference;
  std::vector<std::string> catalogs;  ///< Beside the user's own folder of GPUs.
  std::vector<std::string> devices;
  std::string constants;
  std::vector<std::string> also;
  std::vector<std::string> ranges;
  /// Traces in memory, by the names that stand for them in place of paths.
  std::map<std::string, std::shared_ptr<const Trace>> traces;
};

/// Hears what a command writes to standard error. What it throws ends the study.
struct Listener {
  std::function<void(std::string_view)> note = [](std::string_view) {};
  std::function<void(std::string_view)> warn = [](std::string_view) {};
  /// Called while files are read and variants are swept, on any thread. A share of 1 ends the task.
  std::function<void(std::string_view task, double share)> progress = [](std::string_view, double) {};
};

/// Of the studies that weigh costs.
struct Buying {
  std::string prices;
  procurement::Assumptions figures;
  std::string vendor;
};

struct PredictRequest {
  std::string model = PredictOptions{}.model;
  std::vector<std::string> assumed;
  bool is_gpu_time = false;
  bool kernels = false;
  bool explain = false;
  std::optional<std::int64_t> top;
  std::optional<double> tokens;
  bool keep_placements = false;  ///< Of a timeline's events.
  bool holds_kernels = true;     ///< False saves memory where only the devices' totals will be read.

  /// In a table and in CSV; JSON always does.
  bool lists_kernels() const { return kernels || explain || top; }
};

/// Each input is an application, unless it is a study file, which the rest outranks.
struct CompareRequest {
  std::string model = PredictOptions{}.model;
  std::vector<std::string> assumed;
  bool is_gpu_time = false;
  Buying buying;
  std::string rank_by;
  /// Each of these has one value for all applications, or one for each.
  std::vector<double> weights;
  std::vector<double> runs_per_day;
  std::vector<double> tokens;
  std::vector<std::string> references;  ///< In place of Inputs::reference.
};

struct PortRequest {
  std::string to;
  std::vector<std::string> assumed;
  std::optional<std::int64_t> top;
  bool keep_results = false;
};

struct AdviseRequest {
  std::optional<std::int64_t> top;
  bool keep_results = false;
};

struct SweepRequest {
  std::vector<std::string> axes;         ///< As --vary takes them.
  std::vector<std::string> more_traces;  ///< As --trace takes them.
  std::vector<std::string> assumed;
  Buying buying;
  std::optional<std::int64_t> top;
  std::string rank_by;
  bool pareto = false;
  std::optional<double> max_slowdown_percent;
  bool sensitivity = false;
  std::optional<std::int64_t> threads;
};

struct ReportRequest {
  std::string model = PredictOptions{}.model;
  std::vector<std::string> assumed;
  bool is_gpu_time = false;
  Buying buying;
  std::string command;  ///< The page names it as what made it.
};

}  // namespace portent::studies
