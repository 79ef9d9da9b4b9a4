// Getting memory, and giving it back.

#include "emulate/cuda/arrays.hpp"
#include "emulate/cuda/entry.hpp"

namespace portent::emulation {
namespace {

constexpr std::size_t pitch_alignment = 512;

struct PointerAttributes {
  int type;
  int device;
  const void* on_device;
  const void* on_host;
};

Status allocate_in(Residence residence, void** pointer, std::size_t bytes) {
  return on_gpu([&](Gpu& gpu) { give(pointer, bytes == 0 ? nullptr : gpu.allocate(bytes, residence)); });
}

/// As CUDA does, it waits for all work first, unless it is one of a stream.
Status free_memory(const void* pointer, bool waits) {
  return on_gpu([&](Gpu& gpu) {
    if (pointer == nullptr) return;
    const ptx::Buffer* const buffer = gpu.memory.find(address_of(pointer));
    require(buffer != nullptr && gpu.memory.residence_of(*buffer) != Residence::internal);
    if (waits) gpu.streams.await(gpu.streams.mark_all());
    gpu.streams.add_call();
    gpu.memory.release(pointer);
  });
}

}  // namespace

PitchedPointer allocate_pitched(Gpu& gpu, const Extent& extent) {
  const std::size_t pitch = ptx::align_up(extent.width, pitch_alignment);
  const double bytes =
      static_cast<double>(pitch) * static_cast<double>(extent.height) * static_cast<double>(extent.depth);
  require(bytes <= gpu.memory.capacity_bytes() && pitch >= extent.width, Status::out_of_memory);
  return {bytes == 0 ? nullptr : gpu.allocate(static_cast<std::uint64_t>(bytes), Residence::device), pitch,
          extent.width, extent.height};
}

PORTENT_CALL(cudaMalloc, void** pointer, std::size_t bytes) { return allocate_in(Residence::device, pointer, bytes); }
PORTENT_CALL(cudaMallocAsync, void** pointer, std::size_t bytes, void* /*stream*/) {
  return allocate_in(Residence::device, pointer, bytes);
}
PORTENT_CALL(cudaMallocFromPoolAsync, void** pointer, std::size_t bytes, void* /*pool*/, void* /*stream*/) {
  return allocate_in(Residence::device, pointer, bytes);
}
PORTENT_CALL(cudaMallocManaged, void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocate_in(Residence::managed, pointer, bytes);
}
PORTENT_CALL(cudaMallocHost, void** pointer, std::size_t bytes) {
  return allocate_in(Residence::pinned, pointer, bytes);
}
PORTENT_CALL(cudaHostAlloc, void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocate_in(Residence::pinned, pointer, bytes);
}

PORTENT_CALL(cudaMallocPitch, void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  return on_gpu([&](Gpu& gpu) {
    const PitchedPointer rows = allocate_pitched(gpu, {width, height});
    give(pointer, rows.start);
    give(pitch, rows.pitch);
  });
}

PORTENT_CALL(cudaMalloc3D, PitchedPointer* pointer, Extent extent) {
  return on_gpu([&](Gpu& gpu) { give(pointer, allocate_pitched(gpu, extent)); });
}

PORTENT_CALL(cudaFree, void* pointer) { return free_memory(pointer, true); }
PORTENT_CALL(cudaFreeHost, void* pointer) { return free_memory(pointer, true); }

/// A graph keeps what it allocates, since it may be launched again.
PORTENT_CALL(cudaFreeAsync, void* pointer, void* stream) {
  bool is_capturing = false;
  const Status status = on_gpu([&](Gpu& gpu) { is_capturing = gpu.streams.find(stream).capture != nullptr; });
  return status != Status::success || is_capturing ? status : free_memory(pointer, false);
}

PORTENT_CALL(cudaHostRegister, void* pointer, std::size_t bytes, unsigned /*flags*/) {
  return on_gpu([&](Gpu& gpu) { gpu.memory.adopt(pointer, bytes); });
}

PORTENT_CALL(cudaHostUnregister, void* pointer) {
  return on_gpu([&](Gpu& gpu) {
    const ptx::Buffer* const buffer = gpu.memory.find(address_of(pointer));
    require(buffer != nullptr && gpu.memory.residence_of(*buffer) == Residence::registered, Status::not_registered);
    gpu.memory.release(pointer);
  });
}

PORTENT_CALL(cudaHostGetDevicePointer, void** on_device, void* on_host, unsigned /*flags*/) {
  return on_gpu([&](Gpu& gpu) {
    require(gpu.memory.find(address_of(on_host)) != nullptr);
    give(on_device, on_host);
  });
}

PORTENT_CALL(cudaPointerGetAttributes, PointerAttributes* attributes, const void* pointer) {
  return on_gpu([&](Gpu& gpu) {
    const ptx::Buffer* const buffer = gpu.memory.find(address_of(pointer));
    if (buffer == nullptr) return give(attributes, PointerAttributes{0, -2, nullptr, pointer});
    const int type =
        std::array{2, 3, 1, 1, 2}[static_cast<std::size_t>(gpu.memory.residence_of(*buffer))];  // cudaMemoryType
    give(attributes, PointerAttributes{type, 0, pointer, type == 2 ? nullptr : pointer});
  });
}

PORTENT_CALL(cudaMemGetInfo, std::size_t* free, std::size_t* total) {
  return on_gpu([&](Gpu& gpu) {
    give(free, std::max(gpu.memory.capacity_bytes() - gpu.memory.used_bytes(), 0.0));
    give(total, gpu.memory.capacity_bytes());
  });
}

PORTENT_CALL(cudaGetSymbolAddress, void** pointer, const void* symbol) {
  return on_gpu([&](Gpu& gpu) { give(pointer, gpu.code.variable(symbol).memory); });
}

PORTENT_CALL(cudaGetSymbolSize, std::size_t* bytes, const void* symbol) {
  return on_gpu([&](Gpu& gpu) { give(bytes, gpu.code.variable(symbol).bytes); });
}

PORTENT_CALL(cudaDeviceGetDefaultMemPool, void** pool, int /*ordinal*/) {
  return on_gpu([&](Gpu& gpu) { give(pool, &gpu.memory); });
}
PORTENT_CALL(cudaDeviceGetMemPool, void** pool, int ordinal) { return cudaDeviceGetDefaultMemPool(pool, ordinal); }

}  // namespace portent::emulation
