#include <algorithm>
#include <chrono>
#include <thread>

#include "microbench/benchmarks/reads.hpp"

// Idle power, launches and copies.
namespace portent::microbench {
namespace {

Launch checked_mark(Gpu& gpu) {
  constexpr int value = 42;
  const BufferIndex out = gpu.allocate(sizeof(int));
  Launch launch{"mark", {1}, {1}, {out, value}};
  gpu.execute(launch);
  check_result(launch.kernel, element_at<int>(read_back(gpu, out, sizeof(int)), 0), value);
  return launch;
}

/// With a context open and just used, as between a program's kernels.
void measure_idle(Session& session) {
  constexpr int readings = 7;
  const std::chrono::duration<double> lag(session.sensor.lag_s);
  if (!session.sensor.read().power_w) throw NotApplicable("no monitoring library reports this GPU's power");
  checked_mark(session.gpu);
  std::this_thread::sleep_for(lag);
  std::vector<double> watts;
  for (int i = 0; i < readings; ++i) {
    if (const auto power_w = session.sensor.read().power_w) watts.push_back(*power_w);
    std::this_thread::sleep_for(lag / readings);
  }
  if (watts.empty()) throw std::runtime_error("the monitoring library stopped reporting power");
  const Summary summary = summarise(watts);
  session.report.results.push_back({"idle_power_w", summary.median, Role::figure, {summary}});
}

void measure_launches(Session& session) {
  constexpr int trials = 101;
  const Launch launch = checked_mark(session.gpu);
  const Timing queued = time_launch(session, launch, Power::skip);
  session.report.results.push_back({"launch_interval_us", queued.seconds.median * 1e6, Role::figure, queued});
  std::vector<double> seconds(trials);
  for (double& each : seconds) each = session.gpu.round_trip(launch);
  const Summary alone = summarise(seconds);
  session.report.results.push_back({"launch_latency_us", alone.median * 1e6, Role::figure, {alone}});
}

void measure_host_copies(Session& session) {
  Gpu& gpu = session.gpu;
  const std::size_t bytes = std::min<std::size_t>(large_array_bytes(gpu.info()), 128 << 20);
  const BufferIndex filled = filled_buffer(gpu, bytes);
  for (const HostMemory memory : {HostMemory::pinned, HostMemory::pageable}) {
    const bool is_pinned = memory == HostMemory::pinned;
    const BufferIndex copy = gpu.allocate(bytes);
    Bytes host(bytes);
    const Timing down = time_on_host([&] { return gpu.download(host, filled, 0, memory); });
    const Timing up = time_on_host([&] { return gpu.upload(copy, host, memory); });
    check_result("a copy to the host and back", element_at<std::uint32_t>(read_back(gpu, copy, 4, bytes - 4), 0),
                 filled_word(bytes / 4 - 1));
    add_rate(session, {is_pinned ? "host_link_gbs" : "pageable_to_device_gbs", is_pinned ? Role::figure : Role::detail},
             static_cast<double>(bytes), up);
    add_rate(session, {is_pinned ? "pinned_to_host_gbs" : "pageable_to_host_gbs"}, static_cast<double>(bytes), down);
  }
}

}  // namespace

std::vector<Benchmark> system_benchmarks() {
  return {{"idle", measure_idle}, {"launches", measure_launches}, {"host_copies", measure_host_copies}};
}

}  // namespace portent::microbench
