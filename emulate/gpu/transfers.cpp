#include "emulate/gpu/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "sim/constants.hpp"

namespace portent::emulation {
namespace {

double bytes_of(const Extent& extent) {
  return static_cast<double>(extent.width) * static_cast<double>(extent.height) * static_cast<double>(extent.depth);
}

/// Null for pageable memory. A region that starts in an allocation must end in it.
const ptx::Buffer* buffer_of(const Gpu& gpu, const Region& region, const Extent& extent) {
  require(region.start != nullptr);
  require(extent.height * extent.depth == 1 || extent.width <= region.pitch, Status::invalid_pitch);
  const ptx::Buffer* const buffer = gpu.memory.find(address_of(region.start));
  const double last_row =
      static_cast<double>(extent.depth - 1) * static_cast<double>(region.rows) + static_cast<double>(extent.height - 1);
  const double reach = last_row * static_cast<double>(region.pitch) + static_cast<double>(extent.width);
  if (buffer == nullptr || reach <= static_cast<double>(buffer->address + buffer->bytes - address_of(region.start)))
    return buffer;
  require(gpu.memory.residence_of(*buffer) == Residence::registered);
  return nullptr;
}

bool is_host_side(const Gpu& gpu, const ptx::Buffer* buffer) {
  return buffer == nullptr || is_on_host(gpu.memory.residence_of(*buffer));
}

template <class Action>
void each_row(const Extent& extent, Action action) {
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) {
      action([&](const Region& region) {
        return static_cast<std::byte*>(const_cast<void*>(region.start)) + (z * region.rows + y) * region.pitch;
      });
    }
  }
}

void add_transfer(Gpu& gpu, Stream& stream, EventKind kind, double bytes, bool is_pageable) {
  const Constants& constants = builtin_constants();
  double bytes_per_s = gpu.device.ceilings.dram_bytes / (kind == EventKind::copy_on_device ? 2 : 1);
  if (kind == EventKind::copy_to_device || kind == EventKind::copy_to_host) {
    const bool is_staged = is_pageable && !gpu.device.links.is_coherent;
    bytes_per_s = 1e9 * std::min(gpu.device.settings.host_link_gbs, is_staged ? constants.staging_gbs : HUGE_VAL);
  }
  gpu.streams.add_event(stream, {{.duration_s = constants.transfer_set_up_s + bytes / bytes_per_s,
                                  .bytes = bytes,
                                  .kind = kind,
                                  .pageable = is_pageable}});
}

void note_written(Gpu& gpu, const ptx::Buffer& buffer, double bytes, bool is_stale) {
  gpu.memory.note_write(buffer, is_stale, bytes >= static_cast<double>(buffer.bytes));
  if (!is_host_side(gpu, &buffer)) gpu.memory.touch({{buffer.address, bytes}});
}

}  // namespace

StreamWork copy_work(Gpu& gpu, const Region& to, const Region& from, const Extent& extent, CopyKind kind, bool waits) {
  using enum CopyKind;
  if (bytes_of(extent) == 0) return [](Stream& /*stream*/) {};
  require(buffer_of(gpu, to, extent) != nullptr || (kind != host_to_device && kind != device_to_device));
  require(buffer_of(gpu, from, extent) != nullptr || (kind != device_to_host && kind != device_to_device));
  return [&gpu, to, from, extent, waits](Stream& stream) {
    const ptx::Buffer* const target = buffer_of(gpu, to, extent);
    const ptx::Buffer* const source = buffer_of(gpu, from, extent);
    each_row(extent, [&](auto row_of) { std::memmove(row_of(to), row_of(from), extent.width); });
    if (target != nullptr)
      note_written(gpu, *target, bytes_of(extent), source != nullptr && DeviceMemory::is_stale(*source));
    const bool to_host = is_host_side(gpu, target);
    const bool from_host = is_host_side(gpu, source);
    const bool is_pageable = target == nullptr || source == nullptr;
    if (!to_host || !from_host) {
      add_transfer(gpu, stream,
                   to_host     ? EventKind::copy_to_host
                   : from_host ? EventKind::copy_to_device
                               : EventKind::copy_on_device,
                   bytes_of(extent), is_pageable);
    }
    if (is_pageable || (waits && (to_host || from_host))) gpu.streams.await(gpu.streams.mark(stream));
  };
}

StreamWork fill_work(Gpu& gpu, const Region& to, int value, const Extent& extent) {
  if (bytes_of(extent) == 0) return [](Stream& /*stream*/) {};
  return [&gpu, to, value, extent](Stream& stream) {
    const ptx::Buffer* const target = buffer_of(gpu, to, extent);
    require(target != nullptr);
    each_row(extent, [&](auto row_of) { std::memset(row_of(to), value, extent.width); });
    note_written(gpu, *target, bytes_of(extent), false);
    add_transfer(gpu, stream, EventKind::fill, bytes_of(extent), false);
  };
}

}  // namespace portent::emulation
