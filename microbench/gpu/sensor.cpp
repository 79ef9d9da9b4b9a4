#include "microbench/gpu/sensor.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <sstream>

namespace portent::microbench {
namespace {

/// The libraries average power over as much as a second.
constexpr double power_lag_s = 1.5;

/// A library whose functions return 0 for success. It stays loaded, and its header is not needed to build.
class Library {
 public:
  Library(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW);
    }
  }

  /// False also if the library or the function is missing.
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) const {
    void* address = handle_ == nullptr ? nullptr : dlsym(handle_, function);
    return address != nullptr && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
  }

  /// What a function writes to its last argument, times `unit`. Drivers write 0 for what they do not know.
  template <class Value, class... Arguments>
  std::optional<double> get(double unit, const char* function, Arguments... arguments) const {
    Value value = 0;
    if (!call(function, arguments..., &value) || value == 0) return std::nullopt;
    return static_cast<double>(value) * unit;
  }

 private:
  void* handle_ = nullptr;
};

Reading read_nvml(const Library& nvml, void* device) {
  constexpr int sm_clock = 1;
  constexpr int memory_clock = 2;
  // The power cap, hardware slowdown, the two thermal slowdowns and the power brake.
  constexpr unsigned long long power_or_heat = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
  unsigned long long reasons = 0;
  if (!nvml.call("nvmlDeviceGetCurrentClocksEventReasons", device, &reasons)) {
    nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons);
  }
  return {nvml.get<unsigned>(1, "nvmlDeviceGetClockInfo", device, sm_clock),
          nvml.get<unsigned>(1, "nvmlDeviceGetClockInfo", device, memory_clock),
          nvml.get<unsigned>(1e-3, "nvmlDeviceGetPowerUsage", device), (reasons & power_or_heat) != 0};
}

Sensor open_nvml(const std::string& pci_address) {
  const Library nvml{"libnvidia-ml.so.1"};
  void* device = nullptr;
  if (!nvml.call("nvmlInit_v2") || !nvml.call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device)) {
    return {};
  }
  std::array<char, 96> driver{};
  nvml.call("nvmlSystemGetDriverVersion", driver.data(), unsigned{driver.size() - 1});
  return {"NVML", driver.data(), nvml.get<unsigned>(1e-3, "nvmlDeviceGetEnforcedPowerLimit", device), power_lag_s,
          [nvml, device] { return read_nvml(nvml, device); }};
}

/// rsmi_frequencies_t, with room to spare. Version 6 put a flag before the count and the current index.
template <std::size_t HeadWords>
std::optional<double> smi_core_mhz(const Library& smi, std::uint32_t device) {
  constexpr int system_clock = 0;
  struct {
    std::array<std::uint32_t, HeadWords> head;
    std::array<std::uint64_t, 64> hertz;
  } levels{};
  if (!smi.call("rsmi_dev_gpu_clk_freq_get", device, system_clock, &levels)) return std::nullopt;
  const std::uint32_t current = levels.head.back();
  if (current >= levels.hertz.size() || levels.hertz[current] == 0) return std::nullopt;
  return static_cast<double>(levels.hertz[current]) / 1e6;
}

/// The function's number is left 0. The two libraries put the domain at different bits.
std::uint64_t packed_address(const std::string& pci_address, unsigned domain_bit) {
  std::uint64_t domain = 0;
  std::uint64_t bus = 0;
  std::uint64_t slot = 0;
  char colon = 0;
  std::istringstream(pci_address) >> std::hex >> domain >> colon >> bus >> colon >> slot;
  return domain << domain_bit | bus << 8U | slot << 3U;
}

std::optional<std::uint32_t> smi_device(const Library& smi, const std::string& pci_address) {
  std::uint32_t count = 0;
  smi.call("rsmi_num_monitor_devices", &count);
  for (std::uint32_t device = 0; device < count; ++device) {
    constexpr std::uint64_t address_bits = 0xffffffff0000fff8;  // The others number functions and partitions.
    std::uint64_t id = 0;
    if (!smi.call("rsmi_dev_pci_id_get", device, &id)) continue;
    if ((id & address_bits) == packed_address(pci_address, 32)) return device;
  }
  return std::nullopt;
}

/// SMI's own word on throttling lies in a table that changes with every release, so power near the cap stands for it.
bool is_at_cap(std::optional<double> power_w, std::optional<double> limit_w) {
  return power_w && limit_w && *power_w >= 0.97 * *limit_w;
}

Reading read_smi(const Library& smi, std::uint32_t device, bool has_sleep_flag, std::optional<double> limit_w) {
  Reading reading;
  reading.core_mhz = has_sleep_flag ? smi_core_mhz<3>(smi, device) : smi_core_mhz<2>(smi, device);
  reading.power_w = smi.get<std::uint64_t>(1e-6, "rsmi_dev_power_ave_get", device, 0U);
  if (!reading.power_w) reading.power_w = smi.get<std::uint64_t>(1e-6, "rsmi_dev_current_socket_power_get", device);
  reading.throttled = is_at_cap(reading.power_w, limit_w);
  return reading;
}

Sensor open_smi(const std::string& pci_address) {
  const Library smi{"librocm_smi64.so",   "librocm_smi64.so.1", "librocm_smi64.so.7",
                    "librocm_smi64.so.6", "librocm_smi64.so.5", "/opt/rocm/lib/librocm_smi64.so"};
  if (!smi.call("rsmi_init", std::uint64_t{0})) return {};
  const std::optional<std::uint32_t> device = smi_device(smi, pci_address);
  if (!device) return {};
  struct {
    std::array<std::uint32_t, 3> numbers;
    const char* build;
  } version{};
  smi.call("rsmi_version_get", &version);
  constexpr int driver_component = 0;
  std::array<char, 96> driver{};
  smi.call("rsmi_version_str_get", driver_component, driver.data(), unsigned{driver.size() - 1});
  const auto limit_w = smi.get<std::uint64_t>(1e-6, "rsmi_dev_power_cap_get", *device, 0U);
  const bool has_sleep_flag = version.numbers[0] >= 6;
  return {"ROCm SMI", driver.data(), limit_w, power_lag_s,
          [=] { return read_smi(smi, *device, has_sleep_flag, limit_w); }};
}

/// The first member of the structure that a function of AMD SMI fills, times `unit`. What it does not know is all ones,
/// in 16 bits or more.
template <class First, class... Arguments>
std::optional<double> first_member(const Library& smi, double unit, const char* function, Arguments... arguments) {
  constexpr double unknown_from = 0xffff;
  struct alignas(std::uint64_t) {
    First first;
    std::array<char, 1024> room;
  } answer{};
  if (!smi.call(function, arguments..., &answer)) return std::nullopt;
  const double value = static_cast<double>(answer.first) * unit;
  return value > 0 && value < unknown_from && answer.first != 0xffffffff ? std::optional(value) : std::nullopt;
}

/// Before version 26, of ROCm 7.0, its structures changed with most releases; ROCm SMI comes with those.
Sensor open_amd_smi(const std::string& pci_address) {
  constexpr std::uint64_t gpus_only = 2;
  constexpr int graphics_clock = 0;
  const Library smi{"libamd_smi.so", "libamd_smi.so.26", "/opt/rocm/lib/libamd_smi.so"};
  void* device = nullptr;
  if (!smi.call("amdsmi_init", gpus_only) || first_member<std::uint32_t>(smi, 1, "amdsmi_get_lib_version") < 26.0 ||
      !smi.call("amdsmi_get_processor_handle_from_bdf", packed_address(pci_address, 16), &device)) {
    return {};
  }
  alignas(std::uint64_t) std::array<char, 4096> driver{};  // Its version comes first.
  smi.call("amdsmi_get_gpu_driver_info", device, driver.data());
  const auto limit_w = first_member<std::uint64_t>(smi, 1e-6, "amdsmi_get_power_cap_info", device, 0U);
  return {"AMD SMI", driver.data(), limit_w, power_lag_s, [=] {
            Reading reading;
            reading.core_mhz = first_member<std::uint32_t>(smi, 1, "amdsmi_get_clock_info", device, graphics_clock);
            reading.power_w = first_member<std::uint64_t>(smi, 1, "amdsmi_get_power_info", device);
            reading.throttled = is_at_cap(reading.power_w, limit_w);
            return reading;
          }};
}

/// The first die of a module of two reports the power and the cap of both, and the second none. The other die is taken
/// to stay idle, at half of what the module draws now.
Sensor for_one_die(Sensor module) {
  const double other_die_w = module.read().power_w.value_or(0) / 2;
  if (module.power_limit_w) *module.power_limit_w /= 2;
  module.read = [read = module.read, other_die_w] {
    Reading reading = read();
    if (reading.power_w) *reading.power_w -= other_die_w;
    return reading;
  };
  return module;
}

}  // namespace

Sensor open_sensor(const GpuInfo& gpu) {
  if (!is_amd(gpu)) return open_nvml(gpu.pci_address);
  Sensor sensor = open_smi(gpu.pci_address);
  if (sensor.library.empty()) sensor = open_amd_smi(gpu.pci_address);
  return gpu.name.find("MI250") == std::string::npos ? sensor : for_one_die(sensor);
}

}  // namespace portent::microbench
