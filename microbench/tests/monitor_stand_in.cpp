// The functions of NVML and ROCm SMI that the sensor calls, with the makers' signatures and fixed answers. It plays an
// older NVML, which lacks the newer name for throttle reasons, and a newer SMI, which lacks the average power.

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
}
