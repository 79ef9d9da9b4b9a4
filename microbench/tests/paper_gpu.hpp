#pragma once

#include <string>
#include <vector>

#include "microbench/gpu/gpu.hpp"
#include "microbench/gpu/sensor.hpp"

namespace portent::microbench {

/// A small GPU that exists on paper. Kernels run on the CPU, from their real source, and their times follow by
/// arithmetic from the figures in paper_gpu.cpp, which the benchmarks must find again.
class PaperGpu : public Gpu {
 public:
  GpuInfo about{"Paper GPU", "sm_61", "0000:00:00.0", "no toolkit", "",        2,       32,
                2048,        1000,    1000,           64,           512 << 10, 1 << 30, 24 << 20};
  double core_mhz = 1000;
  std::string idle_kernel;  ///< One that does nothing, as if a compiler had removed its work.

  /// 10 W at rest and 30 W while a kernel runs.
  Sensor sensor();

  const GpuInfo& info() const override { return about; }
  BufferIndex allocate(std::size_t bytes) override;
  void start_afresh() override { buffers_.clear(); }
  double upload(BufferIndex to, const Bytes& from, HostMemory memory) override;
  double download(Bytes& to, BufferIndex from, std::size_t offset, HostMemory memory) override;
  void execute(const Launch& launch) override;
  double time(const Launch& launch, int repeats, const std::function<void()>& meanwhile) override;
  double round_trip(const Launch& /*launch*/) override { return 6e-6; }

 private:
  std::vector<Bytes> buffers_;
  bool is_busy_ = false;
};

}  // namespace portent::microbench
