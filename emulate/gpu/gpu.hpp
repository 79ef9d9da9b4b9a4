#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "devices/device.hpp"
#include "emulate/gpu/budget.hpp"
#include "emulate/gpu/device_code.hpp"
#include "emulate/gpu/device_heap.hpp"
#include "emulate/gpu/device_memory.hpp"
#include "emulate/gpu/journal_writer.hpp"
#include "emulate/gpu/launch_history.hpp"
#include "emulate/gpu/status.hpp"
#include "emulate/gpu/streams.hpp"
#include "traces/ptx/run/host.hpp"

namespace portent::emulation {

/// The GPU that an emulated process has.
struct Gpu {
  Gpu(Device described, const std::string& journal_folder, double budget_s);

  /// Keeps track of the peak.
  std::byte* allocate(std::uint64_t bytes, Residence residence);
  /// Puts a kernel into the trace, with the time that it would take here.
  TracedKernel trace(Kernel kernel);
  void add_launch(Stream& stream, const TracedKernel& kernel, const std::vector<Touch>& touches);

  Device device;
  JournalWriter journal;
  Budget budget;
  DeviceMemory memory;
  DeviceCode code;
  Streams streams;
  LaunchHistory history;
  ptx::Host host;
  DeviceHeap heap;
  std::uint64_t heap_bytes = 8 << 20;
  double peak_bytes = 0;
  std::uint64_t allocations = 0;
  Status fault = Status::success;  ///< As on a GPU, every later call fails with it.
};

}  // namespace portent::emulation
