#include <chrono>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "all_kernels.cuh"
#include "microbench/gpu/gpu.hpp"
#include "microbench/gpu/runtime.cuh"

namespace portent::microbench {
namespace {

void require(GPU_API(Error_t) status, const std::string& action) {
  if (status != GPU_API(Success)) throw std::runtime_error(action + ": " + GPU_API(GetErrorString)(status));
}

template <class Action>
double wall_seconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

const void* kernel_named(const std::string& name) {
#define PORTENT_ENTRY(kernel) {#kernel, reinterpret_cast<const void*>(kernel)},
  static const std::map<std::string, const void*> kernels{PORTENT_KERNELS(PORTENT_ENTRY)};
#undef PORTENT_ENTRY
  return kernels.at(name);
}

GpuInfo describe(int index) {
  Properties properties{};
  require(GPU_API(GetDeviceProperties)(&properties, index), "reading the GPU's properties");
  const auto attribute = [index](auto key) {
    int value = 0;
    return GPU_API(DeviceGetAttribute)(&value, key, index) == GPU_API(Success) ? value : 0;
  };
  char address[32] = {};
  require(GPU_API(DeviceGetPCIBusId)(address, sizeof address, index), "reading the PCI address");
  int driver = 0;
  require(GPU_API(DriverGetVersion)(&driver), "reading the driver's version");
  GpuInfo info{properties.name, architecture_of(properties), address,
               std::string(toolkit_name) + " " + version_text(toolkit_version), version_text(driver)};
  if (info.name.empty()) info.name = info.architecture;
  info.sms = properties.multiProcessorCount * sms_per_multiprocessor(properties);
  info.warp_size = properties.warpSize;
  info.threads_per_sm = properties.maxThreadsPerMultiProcessor / sms_per_multiprocessor(properties);
  info.boost_mhz = attribute(GPU_ATTRIBUTE(ClockRate, ClockRate)) / 1e3;
  info.mem_mhz = attribute(GPU_ATTRIBUTE(MemoryClockRate, MemoryClockRate)) / 1e3;
  info.bus_bits = attribute(GPU_ATTRIBUTE(GlobalMemoryBusWidth, MemoryBusWidth));
  info.l2_bytes = properties.l2CacheSize;
  require(GPU_API(MemGetInfo)(&info.free_bytes, &info.memory_bytes), "reading the free memory");
  return info;
}

class Event {
 public:
  Event() { require(GPU_API(EventCreate)(&event_), "creating an event"); }
  ~Event() { static_cast<void>(GPU_API(EventDestroy)(event_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record() { require(GPU_API(EventRecord)(event_, nullptr), "recording an event"); }

  double seconds_since(const Event& start) const {
    float milliseconds = 0;
    require(GPU_API(EventElapsedTime)(&milliseconds, start.event_, event_), "reading an event");
    return milliseconds / 1e3;
  }

 private:
  GPU_API(Event_t) event_ {};
};

void wait_for(const std::string& action) { require(GPU_API(DeviceSynchronize)(), action); }

double timed_copy(void* to, const void* from, const Bytes& host, GPU_API(MemcpyKind) kind, HostMemory memory) {
  const auto unpin = [](void* address) { static_cast<void>(GPU_API(HostUnregister)(address)); };
  std::unique_ptr<void, decltype(unpin)> pinned(nullptr, unpin);
  if (memory == HostMemory::pinned) {
    void* address = const_cast<unsigned char*>(host.data());
    require(GPU_API(HostRegister)(address, host.size(), GPU_API(HostRegisterDefault)), "pinning host memory");
    pinned.reset(address);
  }
  return wall_seconds([&] {
    require(GPU_API(Memcpy)(to, from, host.size(), kind), "copying");
    wait_for("copying");
  });
}

/// A launch with its kernel and buffers looked up, so that starting it costs no more than in any program.
class PreparedLaunch {
 public:
  PreparedLaunch(const Launch& launch, std::vector<void*>& buffers)
      : launch_(launch), kernel_(kernel_named(launch.kernel)) {
    const auto address_of = [&](auto& value) -> void* {
      if constexpr (std::is_same_v<decltype(value), BufferIndex&>) {
        return &buffers.at(value.index);
      } else {
        return &value;
      }
    };
    for (Argument& argument : launch_.arguments) arguments_.push_back(std::visit(address_of, argument));
  }

  void start() {
    const auto dimensions = [](Shape shape) { return dim3(shape.x, shape.y, shape.z); };
    require(GPU_API(LaunchKernel)(kernel_, dimensions(launch_.grid), dimensions(launch_.block), arguments_.data(), 0,
                                  nullptr),
            launch_.kernel);
  }

  void run() {
    start();
    wait_for(launch_.kernel);
  }

 private:
  Launch launch_;
  const void* kernel_;
  std::vector<void*> arguments_;
};

class RuntimeGpu final : public Gpu {
 public:
  explicit RuntimeGpu(int index) : index_(index) {
    require(GPU_API(SetDevice)(index), "opening the GPU");
    info_ = describe(index);
  }

  const GpuInfo& info() const override { return info_; }

  BufferIndex allocate(std::size_t bytes) override {
    void* buffer = nullptr;
    require(GPU_API(Malloc)(&buffer, bytes), "allocating " + std::to_string(bytes) + " bytes");
    buffers_.push_back(buffer);
    require(GPU_API(Memset)(buffer, 0, bytes), "clearing a buffer");
    wait_for("clearing a buffer");
    return {buffers_.size() - 1};
  }

  void start_afresh() override {
    for (void* buffer : buffers_) static_cast<void>(GPU_API(Free)(buffer));
    buffers_.clear();
    if (GPU_API(DeviceSynchronize)() == GPU_API(Success)) return;
    // Despite its name this only ends the context of this process.
    require(GPU_API(DeviceReset)(), "closing the faulted context");
    require(GPU_API(SetDevice)(index_), "opening the GPU again");
  }

  double upload(BufferIndex to, const Bytes& from, HostMemory memory) override {
    return timed_copy(buffers_.at(to.index), from.data(), from, GPU_API(MemcpyHostToDevice), memory);
  }

  double download(Bytes& to, BufferIndex from, std::size_t offset, HostMemory memory) override {
    const char* first = static_cast<const char*>(buffers_.at(from.index)) + offset;
    return timed_copy(to.data(), first, to, GPU_API(MemcpyDeviceToHost), memory);
  }

  void execute(const Launch& launch) override { PreparedLaunch(launch, buffers_).run(); }

  double time(const Launch& launch, int repeats, const std::function<void()>& meanwhile) override {
    PreparedLaunch prepared(launch, buffers_);
    Event start;
    Event stop;
    start.record();
    for (int i = 0; i < repeats; ++i) prepared.start();
    stop.record();
    meanwhile();
    wait_for(launch.kernel);
    return stop.seconds_since(start);
  }

  double round_trip(const Launch& launch) override {
    PreparedLaunch prepared(launch, buffers_);
    const double busy_s = wall_seconds([&] { prepared.run(); });
    return busy_s - wall_seconds([&] { wait_for(launch.kernel); });
  }

 private:
  int index_;
  GpuInfo info_;
  std::vector<void*> buffers_;
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(int index) {
  int count = 0;
  const auto status = GPU_API(GetDeviceCount)(&count);
  if (status != GPU_API(Success) || count == 0) {
    const std::string reason = status == GPU_API(Success) ? "none is visible" : GPU_API(GetErrorString)(status);
    throw std::runtime_error("no " + std::string(toolkit_name) + " GPU or driver was found (" + reason +
                             "); run this on a machine that has both");
  }
  if (index >= count) {
    throw std::runtime_error("there is no GPU " + std::to_string(index) + "; choose one from 0 to " +
                             std::to_string(count - 1));
  }
  return std::make_unique<RuntimeGpu>(index);
}

}  // namespace portent::microbench
