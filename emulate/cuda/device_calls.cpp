// What the program is told of its GPU.

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "base/units.hpp"
#include "emulate/capability.hpp"
#include "emulate/cuda/entry.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::emulation {
namespace {

constexpr int runtime_version = 13000;
constexpr int heap_limit = 2;

/// By the values of cudaDeviceAttr. Those that are left out are 0.
std::map<int, double> attributes_of(const Device& device) {
  const Limits& limits = device.limits;
  const Settings& settings = device.settings;
  const int capability = capability_told(device);
  constexpr double most = std::numeric_limits<int>::max();
  std::map<int, double> values{
      {1, limits.max_threads_per_block},
      {2, ptx::largest_block[0]},
      {3, ptx::largest_block[1]},
      {4, ptx::largest_block[2]},
      {5, ptx::largest_grid[0]},
      {6, ptx::largest_grid[1]},
      {7, ptx::largest_grid[2]},
      {8, std::min<double>(limits.max_shared_bytes_per_block, 48 * kibi)},
      {9, 64 * kibi},  // Constant memory.
      {10, 32},        // PTX has no other warp.
      {11, most},      // Pitch.
      {12, limits.max_registers_per_block},
      {13, 1000 * device.boost_mhz},
      {14, 512},
      {30, 512},
      {51, 32},  // Alignments of textures, surfaces and pitches.
      {16, settings.sms},
      {36, 1000 * settings.mem_mhz},
      {37, device.bus_bits},
      {38, settings.l2_mib * mebi},
      {39, limits.max_warps * limits.warp_size},
      {40, 2},        // Copy engines.
      {69, 1 << 28},  // A texture in linear memory.
      {72, 1 << 21},  // Its pitch.
      {75, std::floor(capability / 10.0)},
      {76, capability % 10},
      {81, limits.shared_bytes},
      {82, limits.registers},
      {87, device.rates.fp32 / std::max(device.rates.fp64, 1.0)},
      {97, limits.max_shared_bytes_per_block},
      {106, limits.max_blocks},
      {111, limits.reserved_shared_bytes_per_block},
      {120, capability >= 90 ? 1 : 0},  // Clusters.
  };
  // Overlap, mapped and managed memory, priorities, caching, cooperative launches, registering and pools.
  for (const int feature : {15, 19, 31, 41, 78, 79, 80, 83, 89, 90, 91, 95, 99, 115}) values[feature] = 1;
  for (const int width : {21, 22, 23, 55, 56, 57, 70, 71}) values[width] = 65536;
  for (const int width : {24, 25, 26, 27, 28, 42, 45, 46, 58, 59, 60, 61, 63, 64}) values[width] = 16384;
  for (const int layers : {29, 43, 62, 65}) values[layers] = 2048;
  return values;
}

/// The members of cudaDeviceProp after the size of the memory, by their attributes. CUDA 13 dropped some.
constexpr auto property_order = std::to_array<int>(
    {8,  12, 10,  11,  1,   2,   3,   4,  5,   6,   7,   13,  9,   75,  76,  14,  51,  15,  16, 17, 18, 19, 20,
     21, 77, 69,  22,  23,  73,  74,  70, 71,  72,  45,  46,  24,  25,  26,  47,  48,  49,  52, 42, 43, 27, 28,
     29, 53, 54,  55,  56,  57,  58,  59, 60,  61,  62,  63,  64,  65,  66,  67,  68,  30,  31, 32, 33, 34, 50,
     35, 40, 41,  36,  37,  38,  108, 39, 78,  79,  80,  81,  82,  83,  84,  85,  86,  87,  88, 89, 90, 91, 95,
     96, 97, 100, 101, 106, 109, 111, 99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120});
constexpr std::array wide_properties{8, 11, 9, 14, 51, 30, 81, 97, 111};
constexpr std::array dropped_properties{13, 15, 17, 20, 69, 36, 87, 96};

Status describe_device(std::byte* properties, int ordinal, bool is_cuda_12) {
  constexpr std::size_t name_bytes = 256;
  constexpr std::size_t memory_offset = 288;
  return on_gpu([&](Gpu& gpu) {
    require(properties != nullptr);
    require(ordinal == 0, Status::invalid_device);
    std::memset(properties, 0, is_cuda_12 ? 1032 : 1008);
    const std::string name = (gpu.device.vendor == Vendor::nvidia ? "NVIDIA " : "AMD ") + gpu.device.name;
    std::memcpy(properties, name.data(), std::min(name.size(), name_bytes - 1));
    std::size_t offset = memory_offset;
    const auto put = [&](double value, std::size_t bytes) {
      const auto whole = static_cast<std::uint64_t>(value);
      offset = ptx::align_up(offset, bytes) + bytes;
      std::memcpy(properties + offset - bytes, &whole, bytes);
    };
    put(gpu.memory.capacity_bytes(), 8);
    std::map<int, double> values = attributes_of(gpu.device);
    for (const int attribute : property_order) {
      if (is_cuda_12 || std::ranges::count(dropped_properties, attribute) == 0)
        put(values[attribute], std::ranges::count(wide_properties, attribute) > 0 ? 8 : 4);
    }
  });
}

Status check_ordinal(int ordinal) {
  return on_gpu([&](Gpu& /*gpu*/) { require(ordinal == 0, Status::invalid_device); });
}

}  // namespace

PORTENT_CALL(cudaGetDeviceProperties, std::byte* properties, int ordinal) {
  return describe_device(properties, ordinal, false);
}
PORTENT_CALL(cudaGetDeviceProperties_v2, std::byte* properties, int ordinal) {
  return describe_device(properties, ordinal, true);
}

PORTENT_CALL(cudaDeviceGetAttribute, int* value, int attribute, int ordinal) {
  return on_gpu([&](Gpu& gpu) {
    require(ordinal == 0, Status::invalid_device);
    give(value, attributes_of(gpu.device)[attribute]);
  });
}

PORTENT_CALL(cudaGetDeviceCount, int* count) { return answer(count, 1); }
PORTENT_CALL(cudaGetDevice, int* ordinal) { return answer(ordinal, 0); }
PORTENT_CALL(cudaChooseDevice, int* ordinal, const void* /*wishes*/) { return answer(ordinal, 0); }
PORTENT_CALL(cudaSetDevice, int ordinal) { return check_ordinal(ordinal); }
PORTENT_CALL(cudaInitDevice, int ordinal, unsigned /*device_flags*/, unsigned /*flags*/) {
  return check_ordinal(ordinal);
}
PORTENT_CALL(cudaGetDeviceFlags, unsigned* flags) { return answer(flags, 0); }
PORTENT_CALL(cudaDeviceCanAccessPeer, int* can, int /*ordinal*/, int /*peer*/) { return answer(can, 0); }
PORTENT_CALL(cudaRuntimeGetVersion, int* version) { return answer(version, runtime_version); }
PORTENT_CALL(cudaDriverGetVersion, int* version) { return answer(version, runtime_version); }

PORTENT_CALL(cudaDeviceSetLimit, int limit, std::size_t value) {
  return on_gpu([&](Gpu& gpu) {
    if (limit == heap_limit) gpu.heap_bytes = value;
  });
}

/// The others are the stack, printf's buffer and what device code may launch.
PORTENT_CALL(cudaDeviceGetLimit, std::size_t* value, int limit) {
  return on_gpu([&](Gpu& gpu) { give(value, limit == heap_limit ? gpu.heap_bytes : limit == 1 ? 1 << 20 : 1024); });
}

}  // namespace portent::emulation
