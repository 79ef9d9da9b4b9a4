// The functions of NVML, ROCm SMI and AMD SMI that the sensor calls, with the makers' signatures and fixed answers. It
// plays an older NVML, which lacks the newer name for throttle reasons, and a newer SMI, which lacks the average power.

#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

namespace {

constexpr int not_supported = 2;

template <class T, class Value>
int answer(T* out, Value value) {
  *out = static_cast<T>(value);
  return 0;
}

}  // namespace

struct SmiFrequencies {
  bool has_deep_sleep;
  std::uint32_t num_supported;
  std::uint32_t current;
  std::array<std::uint64_t, 33> frequency;
};

struct SmiPower {
  std::uint64_t socket_power;
  std::uint32_t current_socket_power;
  std::uint32_t average_socket_power;
};

struct SmiClock {
  std::uint32_t clk;
  std::uint32_t min_clk;
  std::uint32_t max_clk;
};

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** /*device*/) {
  return std::string_view(address) == "0000:3B:00.0" ? 0 : not_supported;
}
int nvmlSystemGetDriverVersion(char* text, unsigned size) { return std::snprintf(text, size, "550.54") > 0 ? 0 : 1; }
int nvmlDeviceGetEnforcedPowerLimit(void* /*device*/, unsigned* milliwatts) { return answer(milliwatts, 400000); }
int nvmlDeviceGetPowerUsage(void* /*device*/, unsigned* milliwatts) { return answer(milliwatts, 395500); }
int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* mhz) { return answer(mhz, clock == 1 ? 1290 : 1593); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* bits) { return answer(bits, 4); }

int rsmi_init(std::uint64_t /*flags*/) { return 0; }
int rsmi_version_get(std::uint32_t* major) { return answer(major, 7); }
int rsmi_num_monitor_devices(std::uint32_t* count) { return answer(count, 2); }
int rsmi_dev_pci_id_get(std::uint32_t device, std::uint64_t* id) {
  return answer(id, device == 0 ? 0xc100 : 0x10000c100);
}
int rsmi_dev_power_cap_get(std::uint32_t /*device*/, std::uint32_t /*sensor*/, std::uint64_t* microwatts) {
  return answer(microwatts, 750e6);
}
int rsmi_dev_power_ave_get(std::uint32_t /*device*/, std::uint32_t /*sensor*/, std::uint64_t* /*microwatts*/) {
  return not_supported;
}
int rsmi_dev_current_socket_power_get(std::uint32_t device, std::uint64_t* microwatts) {
  return answer(microwatts, device == 0 ? 140e6 : 745e6);
}
int rsmi_dev_gpu_clk_freq_get(std::uint32_t /*device*/, int /*clock*/, SmiFrequencies* levels) {
  return answer(levels, SmiFrequencies{false, 3, 1, {500'000'000, 1'850'000'000, 2'100'000'000}});
}

// AMD SMI knows a GPU that ROCm SMI does not, at 0002:d3:00.0.
int amdsmi_init(std::uint64_t flags) { return flags == 2 ? 0 : not_supported; }
int amdsmi_get_lib_version(std::uint32_t* major) { return answer(major, 26); }
int amdsmi_get_processor_handle_from_bdf(std::uint64_t address, void** /*device*/) {
  return address == 0x2d300 ? 0 : not_supported;
}
int amdsmi_get_gpu_driver_info(void* /*device*/, char* version) {
  return std::snprintf(version, 256, "6.16.6") > 0 ? 0 : 1;
}
int amdsmi_get_power_cap_info(void* /*device*/, std::uint32_t /*sensor*/, std::uint64_t* microwatts) {
  return answer(microwatts, 1400e6);
}
int amdsmi_get_power_info(void* /*device*/, SmiPower* power) { return answer(power, SmiPower{1390, 1390, 0xffff}); }
int amdsmi_get_clock_info(void* /*device*/, int /*clock*/, SmiClock* clock) {
  return answer(clock, SmiClock{2250, 500, 2400});
}
}
