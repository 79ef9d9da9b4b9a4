#include "emulate/gpu/gpu.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "base/units.hpp"
#include "emulate/capability.hpp"
#include "sim/model.hpp"

namespace portent::emulation {

Gpu::Gpu(Device described, const std::string& journal_folder, double budget_s)
    : device(std::move(described)),
      journal(journal_folder),
      budget(budget_s, journal),
      memory(device.settings.memory_gib * gibi),
      code(memory, capability_told(device)),
      streams(device, journal) {
  host.print = [](std::string_view text) {
    print_diagnostics("");  // The line of progress may share a terminal with it.
    std::fwrite(text.data(), 1, text.size(), stdout);
  };
  host.allocate = [this](std::uint64_t bytes) { return heap.allocate(bytes); };
  host.release = [this](std::uint64_t address) { heap.release(address); };
}

std::byte* Gpu::allocate(std::uint64_t bytes, Residence residence) {
  std::byte* const start =
      memory.allocate({.name = fmt::format("allocation {}", ++allocations), .bytes = bytes}, residence);
  if (memory.used_bytes() > peak_bytes) journal.set_peak_memory(peak_bytes = memory.used_bytes());
  streams.add_call();
  return start;
}

TracedKernel Gpu::trace(Kernel kernel) {
  const std::int32_t number = journal.add_kernel(kernel);
  kernel.launches = 2;  // So that it finds its data in the cache, as most launches do.
  const Estimate estimate = find_model("replay").estimate({kernel, nullptr, device, builtin_constants()}, nullptr);
  return {number, std::max(estimate.time_s, device.ceilings.launch_interval_s / 2),
          kernel.work.footprint_bytes.value_or(0)};
}

void Gpu::add_launch(Stream& stream, const TracedKernel& kernel, const std::vector<Touch>& touches) {
  streams.add_event(stream, {{.duration_s = kernel.time_s, .kernel = kernel.number}, memory.touch(touches)});
}

}  // namespace portent::emulation
