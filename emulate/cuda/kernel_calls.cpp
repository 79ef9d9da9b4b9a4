// Registering device code, launching it, and asking about it. Compilers write the calls that start with two
// underscores.

#include <algorithm>
#include <span>
#include <vector>

#include "base/units.hpp"
#include "devices/figures.hpp"
#include "emulate/cuda/entry.hpp"
#include "emulate/gpu/kernel_launch.hpp"

namespace portent::emulation {
namespace {

struct FatBinaryWrapper {
  int mark;
  int version;
  const void* fat_binary;
  const void* const* parts;  ///< From version 2: what was linked into it, up to a null. Only they have PTX.
};

/// cudaLaunchAttribute.
struct LaunchAttribute {
  static constexpr int cooperative = 2;
  static constexpr int cluster = 4;

  int id;
  alignas(8) Shape value;
  std::array<std::byte, 52> rest;
};

/// cudaLaunchConfig_t.
struct Configuration {
  Shape grid;
  Shape block;
  std::size_t shared_bytes = 0;
  void* stream = nullptr;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// The start of cudaFuncAttributes.
struct KernelAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int most_threads;
  int registers;
  int ptx_version;
  int binary_version;
  int caches_globals;
  int most_dynamic_shared_bytes;
  int shared_carveout;
  std::array<int, 6> of_clusters;
};

/// Between <<< >>> and its launch, the arguments may launch other kernels. It is never destroyed, since programs launch
/// from their own destructors.
std::vector<Configuration>& pending_configurations() {
  thread_local auto* const configurations = new std::vector<Configuration>;
  return *configurations;
}

Status launch(const void* key, const Configuration& configuration, void* const* arguments, bool is_cooperative) {
  return in_stream(configuration.stream, [&](Gpu& gpu) {
    Dim3 cluster{1, 1, 1};
    for (const LaunchAttribute& attribute : std::span(configuration.attributes, configuration.attribute_count)) {
      if (attribute.id == LaunchAttribute::cooperative) is_cooperative = attribute.value.x != 0;
      if (attribute.id == LaunchAttribute::cluster) cluster = attribute.value.dim3();
    }
    const ptx::LinkedKernel& kernel = gpu.code.kernel(key);
    const LaunchKind kind{&kernel, configuration.grid.dim3(), configuration.block.dim3(),
                          ptx::cluster_shape(kernel.function, cluster), configuration.shared_bytes};
    return kernel_launch(gpu, kind, arguments, is_cooperative);
  });
}

int resident_blocks(Gpu& gpu, const void* key, int threads, std::size_t shared_bytes) {
  require(threads > 0);
  return occupancy(gpu.device.limits, needs_of(gpu.code.kernel(key), threads, shared_bytes)).blocks_per_sm;
}

void add_symbol(DeviceCode::Unit** unit, const void* key, const char* name) {
  on_gpu([&](Gpu& gpu) { gpu.code.add_symbol(**unit, key, name); });
}

}  // namespace

PORTENT_EXPORT DeviceCode::Unit** __cudaRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  std::vector<const void*> fat_binaries{wrapper->fat_binary};
  for (const void* const* part = wrapper->parts; wrapper->version == 2 && *part != nullptr; ++part)
    fat_binaries.push_back(*part);
  auto** const handle = new DeviceCode::Unit* {};
  on_gpu([&](Gpu& gpu) { *handle = &gpu.code.add_unit(fat_binaries); });
  return handle;
}

PORTENT_EXPORT void __cudaRegisterFatBinaryEnd(void* /*unit*/) {}
PORTENT_EXPORT void __cudaUnregisterFatBinary(void* /*unit*/) {}
PORTENT_EXPORT char __cudaInitModule(void* /*unit*/) { return 1; }
PORTENT_EXPORT void __cudaRegisterFunction(DeviceCode::Unit** unit, const void* key, const char* /*entry*/,
                                           const char* name) {
  add_symbol(unit, key, name);
}
PORTENT_EXPORT void __cudaRegisterVar(DeviceCode::Unit** unit, const void* key, const char* /*address*/,
                                      const char* name) {
  add_symbol(unit, key, name);
}

/// The host reaches such a variable through a pointer.
PORTENT_EXPORT void __cudaRegisterManagedVar(DeviceCode::Unit** unit, void** pointer, const char* /*address*/,
                                             const char* name) {
  add_symbol(unit, static_cast<const void*>(pointer), name);
  on_gpu([&](Gpu& gpu) {
    const ptx::Buffer& variable = gpu.code.variable(static_cast<const void*>(pointer));
    *pointer = variable.memory;
    gpu.memory.set_residence(variable.address, Residence::managed);
    gpu.code.add_symbol(**unit, *pointer, name);
  });
}

PORTENT_EXPORT unsigned __cudaPushCallConfiguration(Shape grid, Shape block, std::size_t shared_bytes, void* stream) {
  pending_configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

PORTENT_CALL(__cudaPopCallConfiguration, Shape* grid, Shape* block, std::size_t* shared_bytes, void** stream) {
  if (pending_configurations().empty()) return Status::invalid_configuration;
  const Configuration last = pending_configurations().back();
  pending_configurations().pop_back();
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  return Status::success;
}

/// A kernel's handle is its key.
PORTENT_CALL(cudaGetKernel, const void** handle, const void* key) {
  *handle = key;
  return Status::success;
}
PORTENT_CALL(__cudaGetKernel, const void** handle, const void* key) { return cudaGetKernel(handle, key); }

PORTENT_CALL(cudaLaunchKernel, const void* key, Shape grid, Shape block, void** arguments, std::size_t shared_bytes,
             void* stream) {
  return launch(key, {grid, block, shared_bytes, stream}, arguments, false);
}
PORTENT_CALL(__cudaLaunchKernel, const void* key, Shape grid, Shape block, void** arguments, std::size_t shared_bytes,
             void* stream) {
  return launch(key, {grid, block, shared_bytes, stream}, arguments, false);
}
PORTENT_CALL(cudaLaunchCooperativeKernel, const void* key, Shape grid, Shape block, void** arguments,
             std::size_t shared_bytes, void* stream) {
  return launch(key, {grid, block, shared_bytes, stream}, arguments, true);
}
PORTENT_CALL(cudaLaunchKernelExC, const Configuration* configuration, const void* key, void** arguments) {
  return configuration != nullptr ? launch(key, *configuration, arguments, false) : Status::invalid_value;
}

PORTENT_CALL(cudaFuncGetAttributes, KernelAttributes* attributes, const void* key) {
  return on_gpu([&](Gpu& gpu) {
    const ptx::LinkedKernel& kernel = gpu.code.kernel(key);
    const ptx::Routine& entry = kernel.program.routines.front();
    const int warp = gpu.device.limits.warp_size;
    int threads = gpu.device.limits.max_threads_per_block;
    if (kernel.function.max_threads != 0) threads = std::min(threads, static_cast<int>(kernel.function.max_threads));
    while (threads > warp && resident_blocks(gpu, key, threads, 0) == 0) threads -= warp;
    const int version = compute_capability(entry.module->target).value_or(0);
    const std::size_t shared = kernel.program.static_shared_bytes;
    give(attributes,
         KernelAttributes{shared, 0, entry.frame_bytes, threads, needs_of(kernel, threads, 0).registers_per_thread,
                          version, version, 0, static_cast<int>(48 * kibi) - static_cast<int>(shared), -1});
  });
}

PORTENT_CALL(cudaFuncGetName, const char** name, const void* key) {
  return on_gpu([&](Gpu& gpu) { give(name, gpu.code.name_of(key).c_str()); });
}

PORTENT_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* key, int threads,
             std::size_t shared_bytes) {
  return on_gpu([&](Gpu& gpu) { give(blocks, resident_blocks(gpu, key, threads, shared_bytes)); });
}

PORTENT_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, const void* key, int threads,
             std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, key, threads, shared_bytes);
}

}  // namespace portent::emulation
