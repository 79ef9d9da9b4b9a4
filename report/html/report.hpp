#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "devices/catalog.hpp"
#include "report/html/pages.hpp"
#include "report/html/report_advice.hpp"
#include "report/html/report_charts.hpp"
#include "sim/compare/compare.hpp"
#include "sim/predict.hpp"

namespace portent {

struct ReportOptions {
  std::string model = PredictOptions{}.model;
  std::vector<advice::Supposition> suppositions;
  procurement::PriceList prices;
  procurement::Assumptions assumptions;
};

/// All that `portent report` shows.
struct Report {
  const Trace* trace = nullptr;
  /// Indices in the trace of the kernels that are shown in detail, the longest first. The rest are summed.
  std::vector<std::size_t> shown;
  Prediction prediction;             ///< Its devices list the shown kernels, with their explanations.
  std::vector<DeviceAdvice> advice;  ///< For each of those devices.
  std::vector<DeviceCharts> charts;
  procurement::Comparison comparison;  ///< Of those devices in their order, with their names.
  bool weighs_purchase = false;        ///< The user gave prices, assumptions or constraints.
};

/// The run's trace must outlive the result. `targets` may not be empty.
Report report_of(const PreparedRun& run, const Catalog& catalog, const std::vector<Device>& targets,
                 const ReportOptions& options = {});

std::string report_page(const Report& report, const PageOrigin& origin);

/// The page's data, with devices fastest first and kernels longest first.
std::string report_data(const Report& report);
/// The fields "cards", "purchase", "cost_scale" and "fronts": what `compare` concludes.
void write_report_summary(JsonWriter& json, const Report& report);

}  // namespace portent
