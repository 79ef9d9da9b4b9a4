#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "microbench/gpu/launch.hpp"

namespace portent::microbench {

/// What the driver reports. 0 is unknown.
struct GpuInfo {
  std::string name;
  std::string architecture;  ///< "sm_80", "gfx90a".
  std::string pci_address;   ///< "0000:3b:00.0".
  std::string toolkit;       ///< "CUDA 12.4".
  std::string driver_api;    ///< The newest version of it that the driver supports.
  int sms = 0;               ///< Or compute units.
  int warp_size = 0;
  int threads_per_sm = 0;
  double boost_mhz = 0;
  double mem_mhz = 0;
  double bus_bits = 0;
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  std::size_t free_bytes = 0;
};

inline bool is_amd(const GpuInfo& gpu) { return gpu.architecture.rfind("gfx", 0) == 0; }

enum class HostMemory : std::uint8_t { pageable, pinned };

/// All that the host code asks of CUDA or HIP. Every call waits for the GPU, and throws std::runtime_error if it fails.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const GpuInfo& info() const = 0;
  /// A plain allocation, set to zero. Indices count up from 0.
  virtual BufferIndex allocate(std::size_t bytes) = 0;
  /// Frees all buffers, and replaces this process's context if a kernel has faulted in it.
  virtual void start_afresh() = 0;
  /// Both return the seconds that the copy took.
  virtual double upload(BufferIndex to, const Bytes& from, HostMemory memory) = 0;
  virtual double download(Bytes& to, BufferIndex from, std::size_t offset, HostMemory memory) = 0;

  /// Runs a kernel once, for its result.
  virtual void execute(const Launch& launch) = 0;
  /// Seconds between events around `repeats` launches. `meanwhile` is called once they are queued.
  virtual double time(const Launch& launch, int repeats, const std::function<void()>& meanwhile) = 0;
  /// Seconds on the host from a launch until it is seen to end, less what it costs to ask an idle GPU.
  virtual double round_trip(const Launch& launch) = 0;
};

/// The GPU with this index, through the toolkit that the program is linked with.
std::unique_ptr<Gpu> open_gpu(int index);

inline BufferIndex allocate_copy(Gpu& gpu, const Bytes& content) {
  const BufferIndex buffer = gpu.allocate(content.size());
  gpu.upload(buffer, content, HostMemory::pageable);
  return buffer;
}

inline Bytes read_back(Gpu& gpu, BufferIndex buffer, std::size_t bytes, std::size_t offset = 0) {
  Bytes content(bytes);
  gpu.download(content, buffer, offset, HostMemory::pageable);
  return content;
}

}  // namespace portent::microbench
