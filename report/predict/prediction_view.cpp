#include "report/predict/prediction_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/spec.hpp"

namespace portent {

std::optional<double> value_of(const std::optional<Range>& range) {
  return range ? std::optional(range->value) : std::nullopt;
}

std::optional<double> low_of(const std::optional<Range>& range) { return range ? range->low : std::nullopt; }

std::optional<double> high_of(const std::optional<Range>& range) { return range ? range->high : std::nullopt; }

std::optional<double> tokens_per_s(const Prediction& prediction, const DevicePrediction& device) {
  const double time_s = value_of(ranked_time(device)).value_or(0);
  return prediction.tokens && time_s > 0 ? std::optional(*prediction.tokens / time_s) : std::nullopt;
}

std::optional<double> speedup_of(std::optional<double> measured_s, const std::optional<Range>& predicted_s) {
  if (!measured_s || value_of(predicted_s) <= 0.0) return std::nullopt;
  return *measured_s / predicted_s->value;
}

std::optional<Resource> bound_of(const KernelPrediction& kernel) {
  return kernel.time_s ? std::optional(kernel.launch.bound) : std::nullopt;
}

std::string failure_of(const Trace& trace, const DevicePrediction& device) {
  if (!device.missing) return "";
  const MissingKernels& missing = *device.missing;
  const auto others = static_cast<std::int64_t>(missing.count) - 1;
  return fmt::format("{} {}: {}{}", short_kernel_name(trace.kernels[missing.first].name),
                     missing.first_cannot_launch ? "cannot launch" : "has no prediction", missing.reason,
                     others > 0 ? fmt::format(" (and {})", counted(others, "more kernel", "more kernels")) : "");
}

Cell checked_cell(std::optional<double> share, std::optional<double> error) {
  if (!share) return text_cell("");
  if (!error || *share < 0.05) return text_cell("no");
  const std::string words = *error > 0 ? fmt::format("to {:.0f}%", 100 * *error) : "measured";
  return text_cell(*share > 0.95 ? words : fmt::format("{} ({:.0f}% of it)", words, 100 * *share));
}

void with_kernels(const DevicePrediction& device, const KernelSource& source,
                  const std::function<void(const DevicePrediction&)>& use) {
  if (source) return use(source(device.device));
  use(device);
}

std::string device_label(const Device& device) {
  const auto overrides = split_spec(device.spec).overrides;
  return overrides ? fmt::format("{} ({})", device.name, *overrides) : device.name;
}

const std::optional<Range>& ranked_time(const DevicePrediction& device) {
  return device.wall_s ? device.wall_s : device.time_s;
}

std::vector<const DevicePrediction*> ranked_devices(const Prediction& prediction) {
  std::vector<const DevicePrediction*> ranked;
  ranked.reserve(prediction.devices.size());
  for (const DevicePrediction& device : prediction.devices) ranked.push_back(&device);
  std::ranges::stable_sort(ranked, {}, [](const DevicePrediction* device) {
    constexpr double never = std::numeric_limits<double>::infinity();
    return std::pair(value_of(ranked_time(*device)).value_or(never), value_of(device->time_s).value_or(never));
  });
  return ranked;
}

}  // namespace portent
