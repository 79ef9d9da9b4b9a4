#include "microbench/tests/paper_gpu.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "microbench/tests/cpu_kernels.hpp"

// The counts here (256 steps, 8 loads, 16 atomics a trip) are written out, as the tests find them in the assembly.
namespace portent::microbench {
namespace {

constexpr double dram_bytes_per_cycle = 12;

struct Pipe {
  double lanes_per_cycle;  ///< Of one SM.
  double latency;
};

const std::map<std::string, Pipe> pipes{{"fp32", {128, 6}},       {"fp64", {4, 40}},     {"fp16", {1, 12}},
                                        {"int_add", {128, 6}},    {"int_mad", {32, 12}}, {"special", {32, 15}},
                                        {"conversion", {16, 15}}, {"shuffle", {32, 25}}, {"shared", {32, 24}},
                                        {"shared_wide", {8, 30}}, {"barrier", {128, 28}}};

double threads_of(const Launch& launch) {
  return 1.0 * launch.grid.x * launch.grid.y * launch.block.x * launch.block.y;
}
double number_at(const Launch& launch, std::size_t index) { return std::get<std::int32_t>(launch.arguments.at(index)); }

double chain_cycles(const Launch& launch, const Pipe& pipe, double sms_used) {
  const double steps = 256 * number_at(launch, 2);
  const double chains = launch.kernel.back() - '0';
  return std::max(steps * threads_of(launch) / sms_used / pipe.lanes_per_cycle, steps / chains * pipe.latency);
}

double read_cycles(const Launch& launch, double sms_used) {
  const double stride = number_at(launch, 2);
  const double loads = 8 * number_at(launch, 4) * threads_of(launch);
  if (launch.grid.x == 1) return stride == 1 ? 4 * loads / 32 : 2 * loads;
  if (launch.kernel == "read_through_l1") return 16 * loads / 64 / sms_used;
  const double gap = stride * (launch.kernel == "read_wide" ? 16 : 4);
  const double footprint = number_at(launch, 3) * 8 * launch.block.x * gap;
  return loads * std::min(gap, 32.0) / (footprint <= 512 << 10 ? 50 : dram_bytes_per_cycle);
}

double chase_cycles(const Launch& launch) {
  const double nodes = number_at(launch, 3);
  const double latency = 128 * nodes <= 32 << 10 ? 80 : 128 * nodes <= 512 << 10 ? 220 : 400;
  return 5000 + 3 * nodes + 256 * number_at(launch, 4) * latency;
}

double paper_cycles(const Launch& launch, int sms) {
  const std::string& kernel = launch.kernel;
  const double sms_used = std::min(sms, launch.grid.x);
  const double array_cycles = 16 * threads_of(launch) / dram_bytes_per_cycle;
  if (const auto pipe = pipes.find(kernel.substr(0, kernel.rfind("_x"))); pipe != pipes.end()) {
    return chain_cycles(launch, pipe->second, sms_used);
  }
  if (kernel.rfind("read_", 0) == 0) return read_cycles(launch, sms_used);
  if (kernel.rfind("atomic_", 0) == 0) {
    return 16 * number_at(launch, 2) * threads_of(launch) / (number_at(launch, 1) == 1 ? 0.5 : 8);
  }
  if (kernel == "chase_nodes") return chase_cycles(launch);
  if (kernel == "stream_write") return array_cycles;
  if (kernel == "stream_copy") return 2 * array_cycles;
  if (kernel == "stream_triad") return 3 * array_cycles;
  if (kernel == "stream_intensity") {
    return std::max(2 * array_cycles, 4 * number_at(launch, 2) * threads_of(launch) / sms_used / 128);
  }
  return kernel == "mark" ? 3000 : 10000 + threads_of(launch);
}

double link_seconds(std::size_t bytes, HostMemory memory) {
  return static_cast<double>(bytes) / (memory == HostMemory::pinned ? 10e9 : 5e9);
}

}  // namespace

Sensor PaperGpu::sensor() {
  return {"paper", "1.0", 50, 0, [this] { return Reading{core_mhz, about.mem_mhz, is_busy_ ? 30 : 10}; }};
}

BufferIndex PaperGpu::allocate(std::size_t bytes) {
  buffers_.emplace_back(bytes);
  return {buffers_.size() - 1};
}

double PaperGpu::upload(BufferIndex to, const Bytes& from, HostMemory memory) {
  if (from.size() > buffers_.at(to.index).size()) throw std::logic_error("a copy overruns its buffer");
  std::copy(from.begin(), from.end(), buffers_[to.index].begin());
  return link_seconds(from.size(), memory);
}

double PaperGpu::download(Bytes& to, BufferIndex from, std::size_t offset, HostMemory memory) {
  if (offset + to.size() > buffers_.at(from.index).size()) throw std::logic_error("a copy overruns its buffer");
  std::copy_n(buffers_[from.index].data() + offset, to.size(), to.begin());
  return link_seconds(to.size(), memory);
}

void PaperGpu::execute(const Launch& launch) {
  if (launch.kernel != idle_kernel) execute_on_cpu(launch, buffers_);
}

double PaperGpu::time(const Launch& launch, int repeats, const std::function<void()>& meanwhile) {
  is_busy_ = true;
  meanwhile();
  is_busy_ = false;
  return repeats * paper_cycles(launch, about.sms) / (core_mhz * 1e6);
}

/// Linked with the real main(), this makes a program that the collection script can be tested on. Its two GPUs have
/// names that Portent's catalog knows.
std::unique_ptr<Gpu> open_gpu(int index) {
  auto gpu = std::make_unique<PaperGpu>();
  gpu->about.name = index == 0 ? "NVIDIA GeForce GTX 1080 Ti" : "Tesla P100-PCIE-16GB";
  return gpu;
}

}  // namespace portent::microbench
