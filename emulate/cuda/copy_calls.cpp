// Copies and fills. The calls without "Async" use the default stream.

#include "emulate/cuda/arrays.hpp"
#include "emulate/cuda/entry.hpp"

namespace portent::emulation {
namespace {

using Size = std::size_t;

/// Where a call goes, and whether the host waits for it.
struct Order {
  const void* stream = nullptr;
  bool waits = false;
};
constexpr Order at_once{nullptr, true};

/// cudaMemcpy3DParms.
struct BoxCopy {
  struct End {
    const Array* array;
    std::array<Size, 3> corner;
    PitchedPointer pointer;
  };
  End from;
  End to;
  Extent extent;
  CopyKind kind;
};

Status copy(const Order& order, const Region& to, const Region& from, const Extent& extent, CopyKind kind) {
  return in_stream(order.stream, [&](Gpu& gpu) { return copy_work(gpu, to, from, extent, kind, order.waits); });
}

Status fill(const void* stream, const Region& to, int value, const Extent& extent) {
  return in_stream(stream, [&](Gpu& gpu) { return fill_work(gpu, to, value, extent); });
}

Status copy_symbol(const Order& order, const void* symbol, Size offset, const void* other, Size bytes, CopyKind kind,
                   bool to_symbol) {
  return in_stream(order.stream, [&](Gpu& gpu) {
    const ptx::Buffer& variable = gpu.code.variable(symbol);
    require(variable.holds(variable.address + offset, bytes));
    const Region own{variable.memory + offset};
    return copy_work(gpu, to_symbol ? own : Region{other}, to_symbol ? Region{other} : own, {bytes}, kind, order.waits);
  });
}

/// `x` is in bytes.
Region region_in(const PitchedPointer& memory, Size x, Size y, Size z = 0) {
  return {static_cast<const std::byte*>(memory.start) + (z * memory.height + y) * memory.pitch + x, memory.pitch,
          memory.height};
}

Region region_in(const Array* array, Size x, Size y) {
  return array != nullptr ? region_in(array->memory, x, y) : Region{};
}

Status copy_box(const Order& order, const BoxCopy* asked) {
  if (asked == nullptr) return Status::invalid_value;
  const BoxCopy& box = *asked;
  const auto region_of = [](const BoxCopy::End& end) {
    const auto [x, y, z] = end.corner;
    return end.array != nullptr ? region_in(end.array->memory, x * end.array->format.texel_bytes(), y, z)
                                : region_in(end.pointer, x, y, z);
  };
  const Array* const array = box.from.array != nullptr ? box.from.array : box.to.array;
  const Extent extent{box.extent.width * (array != nullptr ? array->format.texel_bytes() : 1), box.extent.height,
                      box.extent.depth};
  return copy(order, region_of(box.to), region_of(box.from), extent, box.kind);
}

/// The old calls take an array for a run of whole rows, or for a part of one.
Extent rows_of(const Array* array, Size bytes) {
  const Size width = array != nullptr ? std::max<Size>(std::min(bytes, array->memory.width), 1) : 1;
  return {width, bytes / width};
}

}  // namespace

PORTENT_CALL(cudaMemcpy, void* to, const void* from, Size bytes, CopyKind kind) {
  return copy(at_once, {to}, {from}, {bytes}, kind);
}
PORTENT_CALL(cudaMemcpyAsync, void* to, const void* from, Size bytes, CopyKind kind, void* stream) {
  return copy({stream}, {to}, {from}, {bytes}, kind);
}
PORTENT_CALL(cudaMemcpyPeer, void* to, int /*ordinal*/, const void* from, int /*other*/, Size bytes) {
  return copy(at_once, {to}, {from}, {bytes}, CopyKind::device_to_device);
}
PORTENT_CALL(cudaMemcpyPeerAsync, void* to, int /*ordinal*/, const void* from, int /*other*/, Size bytes,
             void* stream) {
  return copy({stream}, {to}, {from}, {bytes}, CopyKind::device_to_device);
}
PORTENT_CALL(cudaMemcpy2D, void* to, Size to_pitch, const void* from, Size from_pitch, Size width, Size height,
             CopyKind kind) {
  return copy(at_once, {to, to_pitch}, {from, from_pitch}, {width, height}, kind);
}
PORTENT_CALL(cudaMemcpy2DAsync, void* to, Size to_pitch, const void* from, Size from_pitch, Size width, Size height,
             CopyKind kind, void* stream) {
  return copy({stream}, {to, to_pitch}, {from, from_pitch}, {width, height}, kind);
}
PORTENT_CALL(cudaMemcpy3D, const BoxCopy* box) { return copy_box(at_once, box); }
PORTENT_CALL(cudaMemcpy3DAsync, const BoxCopy* box, void* stream) { return copy_box({stream}, box); }

PORTENT_CALL(cudaMemcpyToSymbol, const void* symbol, const void* from, Size bytes, Size offset, CopyKind kind) {
  return copy_symbol(at_once, symbol, offset, from, bytes, kind, true);
}
PORTENT_CALL(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, Size bytes, Size offset, CopyKind kind,
             void* stream) {
  return copy_symbol({stream}, symbol, offset, from, bytes, kind, true);
}
PORTENT_CALL(cudaMemcpyFromSymbol, void* to, const void* symbol, Size bytes, Size offset, CopyKind kind) {
  return copy_symbol(at_once, symbol, offset, to, bytes, kind, false);
}
PORTENT_CALL(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, Size bytes, Size offset, CopyKind kind,
             void* stream) {
  return copy_symbol({stream}, symbol, offset, to, bytes, kind, false);
}

PORTENT_CALL(cudaMemcpy2DToArray, Array* to, Size x, Size y, const void* from, Size pitch, Size width, Size height,
             CopyKind kind) {
  return copy(at_once, region_in(to, x, y), {from, pitch}, {width, height}, kind);
}
PORTENT_CALL(cudaMemcpy2DToArrayAsync, Array* to, Size x, Size y, const void* from, Size pitch, Size width, Size height,
             CopyKind kind, void* stream) {
  return copy({stream}, region_in(to, x, y), {from, pitch}, {width, height}, kind);
}
PORTENT_CALL(cudaMemcpy2DFromArray, void* to, Size pitch, const Array* from, Size x, Size y, Size width, Size height,
             CopyKind kind) {
  return copy(at_once, {to, pitch}, region_in(from, x, y), {width, height}, kind);
}
PORTENT_CALL(cudaMemcpy2DFromArrayAsync, void* to, Size pitch, const Array* from, Size x, Size y, Size width,
             Size height, CopyKind kind, void* stream) {
  return copy({stream}, {to, pitch}, region_in(from, x, y), {width, height}, kind);
}
PORTENT_CALL(cudaMemcpyToArray, Array* to, Size x, Size y, const void* from, Size bytes, CopyKind kind) {
  const auto rows = rows_of(to, bytes);
  if (bytes % rows.width != 0) return unsupported("cudaMemcpyToArray with a part of a last row");
  return copy(at_once, region_in(to, x, y), {from, rows.width}, rows, kind);
}
PORTENT_CALL(cudaMemcpyFromArray, void* to, const Array* from, Size x, Size y, Size bytes, CopyKind kind) {
  const auto rows = rows_of(from, bytes);
  if (bytes % rows.width != 0) return unsupported("cudaMemcpyFromArray with a part of a last row");
  return copy(at_once, {to, rows.width}, region_in(from, x, y), rows, kind);
}

PORTENT_CALL(cudaMemset, void* to, int value, Size bytes) { return fill(nullptr, {to}, value, {bytes}); }
PORTENT_CALL(cudaMemsetAsync, void* to, int value, Size bytes, void* stream) {
  return fill(stream, {to}, value, {bytes});
}
PORTENT_CALL(cudaMemset2D, void* to, Size pitch, int value, Size width, Size height) {
  return fill(nullptr, {to, pitch}, value, {width, height});
}
PORTENT_CALL(cudaMemset2DAsync, void* to, Size pitch, int value, Size width, Size height, void* stream) {
  return fill(stream, {to, pitch}, value, {width, height});
}
PORTENT_CALL(cudaMemset3D, PitchedPointer to, int value, Extent extent) {
  return fill(nullptr, region_in(to, 0, 0), value, extent);
}
PORTENT_CALL(cudaMemset3DAsync, PitchedPointer to, int value, Extent extent, void* stream) {
  return fill(stream, region_in(to, 0, 0), value, extent);
}

}  // namespace portent::emulation
