#include "report/html/report_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <numeric>

#include "devices/pipe.hpp"
#include "sim/baselines/instruction_mix.hpp"
#include "sim/baselines/roofline.hpp"
#include "sim/operations/operation.hpp"
#include "sim/replay/replayer.hpp"

namespace portent {
namespace {

std::string precision_label(Precision precision, bool is_matrix) {
  return boost::to_upper_copy(std::string(name_of(precision))) + (is_matrix ? " matrix" : "");
}

double sum_of_flops(const ByPrecision<double>& flops) {
  return std::accumulate(flops.values.begin(), flops.values.end(), 0.0);
}

/// Units with one rate share a roof.
void add_roof(std::vector<Roof>& roofs, const Device& device, Precision precision, bool uses_matrix_units) {
  const Pipe pipe = pipe_for(device, precision, uses_matrix_units);
  const Roof roof{precision_label(pipe.precision, pipe.is_matrix), peak_flops(device, precision, uses_matrix_units)};
  const auto same = std::ranges::find(roofs, roof.flops, &Roof::flops);
  if (same == roofs.end()) return roofs.push_back(roof);
  if (fmt::format(", {},", same->label).find(fmt::format(", {},", roof.label)) == std::string::npos)
    same->label += ", " + roof.label;
}

/// FP32 and FP64, and every other unit that a kernel uses.
std::vector<Roof> roofs_for(const std::vector<RooflineWork>& works, const Device& device) {
  std::vector<Roof> roofs;
  for (const Precision precision : {Precision::fp32, Precision::fp64}) add_roof(roofs, device, precision, false);
  for (const Precision precision : all_precisions) {
    if (std::ranges::any_of(works, [&](const RooflineWork& work) { return work.vector_flops[precision] > 0; }))
      add_roof(roofs, device, precision, false);
    if (std::ranges::any_of(works, [&](const RooflineWork& work) { return work.matrix_flops[precision] > 0; }))
      add_roof(roofs, device, precision, true);
  }
  return roofs;
}

/// What `replay` expects of the GPU's library on a large square product, by precision, worked out on first use.
class GemmRates {
 public:
  GemmRates(const Device& device, const Constants& constants) : device_(device), constants_(constants) {}

  double of(Precision precision) {
    std::optional<double>& rate = rates_[precision];
    if (rate) return *rate;
    const Quantity side = Quantity::measured(2 * large_gemm_side);
    const Kernel gemm{.operation = Operation{OperationKind::gemm, precision, true, side, side, side}};
    return rate.emplace(work_of(*gemm.operation).flops / Replayer({gemm, nullptr, constants_})(device_).time_s);
  }

 private:
  const Device& device_;
  const Constants& constants_;
  ByPrecision<std::optional<double>> rates_;
};

/// Ours: the published model knows no matrix units.
QuadrantSpot matrix_spot(const RooflineWork& work, const Device& device, GemmRates& rates) {
  const double operations = sum_of_flops(work.matrix_flops);
  const Precision most = std::ranges::max(all_precisions, {}, [&](Precision p) { return work.matrix_flops[p]; });
  double gemm_s = 0;
  for (const Precision precision : all_precisions) {
    if (work.matrix_flops[precision] > 0) gemm_s += work.matrix_flops[precision] / rates.of(precision);
  }
  return {precision_label(most, true), true, operations / *work.dram_bytes,
          operations / flop_time_s({.matrix_flops = work.matrix_flops}, device), operations / gemm_s};
}

std::optional<QuadrantSpot> quadrant_spot(const Kernel& kernel, const RooflineWork& work, const Device& device,
                                          GemmRates& rates) {
  if (work.dram_bytes <= 0.0) return std::nullopt;
  const InstructionMix mix = instruction_mix(kernel);
  const QuadrantPoint point = quadrant_point(mix, device);
  QuadrantSpot spot = sum_of_flops(work.matrix_flops) > sum_of_flops(work.vector_flops)
                          ? matrix_spot(work, device, rates)
                          : QuadrantSpot{mix.type ? precision_label(*mix.type, false) : "integer", false,
                                         mix.operations / *work.dram_bytes, point.peak_ops, point.adjusted_ops};
  spot.reached_ops = std::min(spot.adjusted_ops, spot.intensity * point.bandwidth);
  return spot.reached_ops > 0 ? std::optional(spot) : std::nullopt;
}

}  // namespace

DeviceCharts charts_on_device(const std::vector<Kernel>& launched, const DevicePrediction& result,
                              const Constants& constants) {
  std::vector<RooflineWork> works(launched.size());
  std::ranges::transform(launched, works.begin(), roofline_work);
  DeviceCharts charts{roofs_for(works, result.device)};
  charts.roofline.resize(launched.size());
  charts.quadrant.resize(launched.size());
  GemmRates rates(result.device, constants);
  for (std::size_t i = 0; i < launched.size(); ++i) {
    const RooflineWork& work = works[i];
    const double time_s = result.kernels[i].launch.time_s;
    if (!result.kernels[i].time_s || time_s <= 0) continue;
    if (work.flops > 0.0 && work.dram_bytes > 0.0)
      charts.roofline[i] = {*work.flops / *work.dram_bytes, *work.flops / time_s};
    charts.quadrant[i] = quadrant_spot(launched[i], work, result.device, rates);
  }
  return charts;
}

}  // namespace portent
