#include "microbench/measure/report.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "microbench/measure/architecture.hpp"

namespace portent::microbench {
namespace {

constexpr double mebibyte = 1 << 20;

std::string toml_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return quoted + '"';
}

void write_known(std::ostream& out, const char* key, std::optional<double> value) {
  if (value > 0) out << key << " = " << *value << '\n';
}

void write_text(std::ostream& out, const std::string& key, const std::string& text) {
  if (!text.empty()) out << key << " = " << toml_string(text) << '\n';
}

/// The median over the sustained loads, leaving out those that were throttled unless all were.
std::optional<double> sustained_mhz(const Report& report) {
  std::vector<double> all;
  std::vector<double> unthrottled;
  for (const Result& result : report.results) {
    const Reading& reading = result.timing.reading;
    if (result.role != Role::figure_at_clock || !reading.core_mhz) continue;
    all.push_back(*reading.core_mhz);
    if (!reading.throttled) unthrottled.push_back(*reading.core_mhz);
  }
  if (all.empty()) return std::nullopt;
  return median_of(unthrottled.empty() ? all : unthrottled);
}

void write_datasheet(std::ostream& out, const GpuInfo& gpu, const Sensor& sensor) {
  out << "\n[datasheet]\nsource = \"the driver\"\n";
  write_known(out, "sms", gpu.sms);
  write_known(out, "boost_mhz", gpu.boost_mhz);
  write_known(out, "memory_gib", static_cast<double>(gpu.memory_bytes) / mebibyte / 1024);
  write_known(out, "power_limit_w", sensor.power_limit_w);
  // A GPU of several dies reports the L2 of one, and AMD's memory clock is not the descriptor's.
  if (cdna_generation(gpu) < 3) write_known(out, "l2_mib", static_cast<double>(gpu.l2_bytes) / mebibyte);
  if (is_amd(gpu) || !peak_dram_bytes(gpu)) return;
  write_known(out, "mem_mhz", gpu.mem_mhz);
  write_known(out, "bus_bits", gpu.bus_bits);
  write_known(out, "bandwidth_gbs", *peak_dram_bytes(gpu) / 1e9);
}

/// A descriptor's rates all hold at its one core clock, so a rate that was measured at another is scaled, and says so.
void write_figure(std::ostream& out, const Result& result, std::optional<double> core_mhz) {
  const std::optional<double> own_mhz = result.timing.reading.core_mhz;
  std::ostringstream source;
  source << "portent-microbench";
  for (const std::string& flag : flags_of(result)) source << ", " << flag;
  double value = result.value;
  if (result.role == Role::figure_at_clock && own_mhz && core_mhz && std::abs(*own_mhz / *core_mhz - 1) > 0.005) {
    source << ", scaled from " << value << " at " << *own_mhz << " MHz";
    value *= *core_mhz / *own_mhz;
  }
  out << result.name << " = { value = " << value << ", source = " << toml_string(source.str()) << " }\n";
}

void write_measured(std::ostream& out, const GpuInfo& gpu, const Sensor& sensor, const Report& report) {
  out << "\n[measured]\n";
  write_text(out, "source",
             "portent-microbench, " + gpu.toolkit + (sensor.driver.empty() ? "" : ", driver " + sensor.driver));
  const std::optional<double> core_mhz = sustained_mhz(report);
  write_known(out, "core_mhz", core_mhz);
  for (const Result& result : report.results) {
    if (result.role != Role::detail && !result.is_above_peak) write_figure(out, result, core_mhz);
  }
}

void write_result(std::ostream& out, const Result& result) {
  const auto field = [&](const char* key, std::optional<double> value) {
    if (value) out << ", " << key << " = " << *value;
  };
  const auto& [seconds, reading] = result.timing;
  out << result.name << " = { value = " << result.value;
  if (seconds.samples > 0) out << ", spread = " << seconds.spread << ", samples = " << seconds.samples;
  field("core_mhz", reading.core_mhz);
  field("mem_mhz", reading.mem_mhz);
  field("power_w", reading.power_w);
  field("energy_pj", result.energy_pj);
  for (const std::string& flag : flags_of(result)) out << ", " << flag << " = true";
  out << " }\n";
}

void write_curve(std::ostream& out, const Curve& curve) {
  out << "\n[details.curves." << curve.name << "]\nlargest_spread = " << curve.largest_spread << '\n';
  if (curve.throttled) out << "throttled = true\n";
  for (const auto& [name, member] : {std::pair{curve.x_name, &Point::x}, std::pair{curve.y_name, &Point::y}}) {
    out << name << " = [";
    for (const Point& point : curve.points) out << (&point == curve.points.data() ? "" : ", ") << point.*member;
    out << "]\n";
  }
}

void write_details(std::ostream& out, const GpuInfo& gpu, const Sensor& sensor, const Report& report) {
  out << "\n[details]\n";
  write_text(out, "toolkit", gpu.toolkit);
  write_text(out, "driver", sensor.driver);
  write_text(out, "driver_api", gpu.driver_api);
  write_text(out, "clock_from", sensor.library.empty() ? "no sensor: cycles assume boost_mhz" : sensor.library);
  out << "\n[details.results]\n";
  for (const Result& result : report.results) write_result(out, result);
  for (const Curve& curve : report.curves) write_curve(out, curve);
  if (!report.omissions.empty()) out << "\n[details.omitted]\n";
  for (const Omission& omission : report.omissions) {
    write_text(out, omission.benchmark, (omission.is_failure ? "failed: " : "") + omission.reason);
  }
}

}  // namespace

std::vector<std::string> flags_of(const Result& result) {
  constexpr double unstable_spread = 5 * stable_spread;
  std::vector<std::string> flags;
  if (result.is_above_peak) flags.emplace_back("above_peak");
  if (result.timing.reading.throttled) flags.emplace_back("throttled");
  if (result.timing.seconds.spread > unstable_spread) flags.emplace_back("unstable");
  return flags;
}

const Result* find_result(const Report& report, const std::string& name) {
  const auto found = std::find_if(report.results.begin(), report.results.end(),
                                  [&](const Result& result) { return result.name == name; });
  return found == report.results.end() ? nullptr : &*found;
}

std::string descriptor_text(const GpuInfo& gpu, const Sensor& sensor, const Report& report) {
  std::ostringstream out;
  out << "format = \"portent-device\"\nversion = 1\n";
  write_text(out, "name", gpu.name);
  write_text(out, "architecture", gpu.architecture);
  write_datasheet(out, gpu, sensor);
  write_measured(out, gpu, sensor, report);
  write_details(out, gpu, sensor, report);
  return out.str();
}

}  // namespace portent::microbench
