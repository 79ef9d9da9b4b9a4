#include "microbench/measure/timing.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace portent::microbench {
namespace {

constexpr double launch_s = 0.005;
constexpr double warm_up_s = 0.05;
/// Long enough that reading the sensor leaves no gap in the load.
constexpr double power_batch_s = 0.05;
constexpr double sampling_budget_s = 0.5;

double positive_time(Gpu& gpu, const Launch& launch, int repeats) {
  const double seconds = gpu.time(launch, repeats, [] {});
  if (seconds > 0) return seconds;
  throw std::runtime_error("the events around " + launch.kernel + " show no time");
}

Reading typical_reading(const std::vector<Reading>& readings) {
  const auto median = [&](std::optional<double> Reading::* member) -> std::optional<double> {
    std::vector<double> values;
    for (const Reading& reading : readings) {
      if (reading.*member) values.push_back(*(reading.*member));
    }
    if (values.empty()) return std::nullopt;
    return median_of(values);
  };
  return {median(&Reading::core_mhz), median(&Reading::mem_mhz), median(&Reading::power_w),
          std::any_of(readings.begin(), readings.end(), [](const Reading& reading) { return reading.throttled; })};
}

}  // namespace

Timing time_launch(Gpu& gpu, const Sensor& sensor, const Launch& launch, Power power) {
  const bool with_power = power == Power::measure;
  positive_time(gpu, launch, 1);  // The first launch also loads the kernel.
  const double batch_s = with_power ? power_batch_s : launch_s;
  const int repeats = static_cast<int>(std::min(std::ceil(batch_s / positive_time(gpu, launch, 1)), 500.0));
  double left_s = warm_up_s + (with_power ? sensor.lag_s : 0);
  while (left_s > 0) left_s -= positive_time(gpu, launch, repeats);

  std::vector<Reading> readings;
  const auto batch = [&] { return gpu.time(launch, repeats, [&] { readings.push_back(sensor.read()); }); };
  Timing timing{repeat_until_stable(batch, sampling_budget_s), typical_reading(readings)};
  timing.seconds.median /= repeats;
  if (!with_power) timing.reading.power_w.reset();
  return timing;
}

int fit_trips(Gpu& gpu, Launch& launch) {
  constexpr double most_trips = 1 << 24;
  auto& trips = std::get<std::int32_t>(launch.arguments.back());
  trips = 1;
  positive_time(gpu, launch, 1);
  while (true) {
    const double seconds = positive_time(gpu, launch, 1);
    if (seconds >= launch_s) return trips;
    if (trips >= most_trips) throw std::runtime_error(launch.kernel + " takes no longer with more work");
    trips = static_cast<int>(std::min(std::ceil(trips * std::min(1.2 * launch_s / seconds, 16.0)), most_trips));
  }
}

Timing time_on_host(const std::function<double()>& seconds) {
  seconds();
  return {repeat_until_stable(seconds, sampling_budget_s), {}};
}

}  // namespace portent::microbench
