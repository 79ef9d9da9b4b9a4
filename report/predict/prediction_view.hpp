#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/json_writer.hpp"
#include "report/table.hpp"
#include "sim/predict.hpp"

namespace portent {

/// Takes a long output piece by piece.
using TextSink = std::function<void(std::string_view)>;

/// Predicts one device again with all its kernels, for a prediction that lists none since they are too many to hold.
using KernelSource = std::function<DevicePrediction(const Device&)>;

struct PredictionView {
  bool kernels = false;  ///< Tables and CSV list each device's kernels; JSON always does.
  std::size_t top = std::numeric_limits<std::size_t>::max();  ///< Kernels that a table lists for each device.
  TextStyle style;
  KernelSource kernel_source;  ///< Empty where the prediction lists its kernels.
};

/// Calls `use` with the device and all its kernels.
void with_kernels(const DevicePrediction& device, const KernelSource& source,
                  const std::function<void(const DevicePrediction&)>& use);

void write_prediction_text(const Trace& trace, const Prediction& prediction, const PredictionView& view,
                           const TextSink& sink);
void write_prediction_csv(const Trace& trace, const Prediction& prediction, const PredictionView& view,
                          const TextSink& sink);
void write_prediction_json(const Trace& trace, const Prediction& prediction, const TextSink& sink,
                           const KernelSource& kernel_source = {});

/// Reference and target side by side, for one launch of a kernel that was predicted with its explanation.
std::string explanation_text(const KernelPrediction& kernel, const std::string& reference, const std::string& target,
                             const TextStyle& style);

/// The name with any overrides: "V100 PCIe (core_mhz=945)".
std::string device_label(const Device& device);

/// The wall time where there is a timeline, else the kernels' time.
const std::optional<Range>& ranked_time(const DevicePrediction& device);
/// The prediction's tokens over ranked_time(); nothing without either.
std::optional<double> tokens_per_s(const Prediction& prediction, const DevicePrediction& device);
/// The devices by rising ranked_time(). Those without one come last.
std::vector<const DevicePrediction*> ranked_devices(const Prediction& prediction);

std::optional<double> value_of(const std::optional<Range>& range);
std::optional<double> low_of(const std::optional<Range>& range);
std::optional<double> high_of(const std::optional<Range>& range);
/// The measured time over the predicted one.
std::optional<double> speedup_of(std::optional<double> measured_s, const std::optional<Range>& predicted_s);
/// Nothing for a kernel without a time.
std::optional<Resource> bound_of(const KernelPrediction& kernel);
/// The first kernel that has no time on the device, with the reason; empty if all have one.
std::string failure_of(const Trace& trace, const DevicePrediction& device);

/// How far such work has been checked: "to 13%", "to 8% (60% of it)", "measured" or "no"; empty if the model does not
/// say.
Cell checked_cell(std::optional<double> share, std::optional<double> error);

/// The fields NAME_UNIT, NAME_low_UNIT and NAME_high_UNIT.
void write_range(JsonWriter& json, std::string_view name, std::string_view unit, const std::optional<Range>& range);
/// The field "explanation", for a kernel that was predicted with one.
void write_explanation(JsonWriter& json, const KernelPrediction& kernel);
/// The fields of a device's totals, without its kernels.
void write_device_totals(JsonWriter& json, const Trace& trace, const Prediction& prediction,
                         const DevicePrediction& device);
/// The fields "model", "reference", "coverage" and "notes".
void write_prediction_basis(JsonWriter& json, const Trace& trace, const Prediction& prediction);

}  // namespace portent
