#pragma once

#include "api/requests.hpp"
#include "sim/advice/port/port.hpp"
#include "sim/compare/compare.hpp"
#include "sim/sweep/sweep.hpp"

// The commands as functions, for the program, for Python and for users of the library. Each reads its inputs, throws
// Error for bad ones, and gives a result that owns all that it refers to. api/views.hpp prints those.

namespace portent::studies {

struct Shown {
  std::shared_ptr<const Trace> trace;
  std::optional<std::string> gpu;  ///< The profiled GPU's spec, where it could be identified.
};

struct Predicted {
  std::shared_ptr<const Trace> trace;
  Prediction prediction;
  PredictRequest request;
  /// Set where the devices list no kernels, since they are not held or are very many: predicts one device with them.
  std::function<DevicePrediction(const Device&)> kernel_source;
};

struct Ported {
  std::shared_ptr<const Trace> trace;
  advice::PortStudy study;
  std::size_t top = 0;  ///< Kernels that a table lists.
};

struct Advised {
  std::shared_ptr<const Trace> trace;
  advice::Advice advice;
};

struct Swept {
  std::shared_ptr<const sweep::Sweep> sweep;
  sweep::SweepResult result;  ///< The answers. figures_of() gives every variant.
  std::optional<std::int64_t> threads;
  std::vector<std::size_t> asked_axes;  ///< For each axis of the request, its place in the grid.
};

/// By program, then by variant, in the single precision of a sweep. NaN where a variant fails or misses a constraint.
struct SweepFigures {
  std::vector<float> time_s;
  std::vector<float> energy_j;
  std::vector<float> cost_per_run;  ///< Empty without prices.
  std::vector<float> time_low_s;    ///< Empty without intervals.
  std::vector<float> time_high_s;
};

Shown show(const Inputs& inputs, const Listener& listener = {});
Predicted predict(const Inputs& inputs, const PredictRequest& request = {}, const Listener& listener = {});
procurement::Comparison compare(const Inputs& inputs, const CompareRequest& request = {},
                                const Listener& listener = {});
Ported port(const Inputs& inputs, const PortRequest& request, const Listener& listener = {});
Advised advise(const Inputs& inputs, const AdviseRequest& request = {}, const Listener& listener = {});
Swept sweep(const Inputs& inputs, const SweepRequest& request, const Listener& listener = {});
/// The text of the HTML page.
std::string report(const Inputs& inputs, const ReportRequest& request = {}, const Listener& listener = {});

/// Runs the sweep again, and keeps every figure. Throws Error for more than 100 million of each.
SweepFigures figures_of(const Swept& swept, bool intervals = false, const Listener& listener = {});
/// Runs it again for the rows that `sweep --format csv` streams. Throws Error for more than 10 million.
std::string rows_csv(const Swept& swept, bool intervals = false, const Listener& listener = {});

}  // namespace portent::studies
