#include "emulate/gpu/device_memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "emulate/gpu/status.hpp"

namespace portent::emulation {
namespace {

/// Unused addresses after each allocation, so that an overrun does not reach the next.
constexpr std::uint64_t gap_bytes = 1 << 18;
constexpr std::size_t most_recent_touches = 1024;
/// Stands for data that the GPU has never seen.
constexpr double beyond_any_cache = 1e12;

bool is_on_device(Residence residence) { return residence == Residence::device || residence == Residence::managed; }

}  // namespace

DeviceMemory::DeviceMemory(double capacity_bytes) : capacity_bytes_(capacity_bytes) {}

void DeviceMemory::insert(ptx::Buffer buffer, Residence residence) {
  buffer.fill = ptx::Fill::stored;
  states_[buffer.address] = {residence, ++versions_};
  if (is_on_device(residence)) used_bytes_ += static_cast<double>(buffer.bytes);
  const auto after = std::ranges::upper_bound(buffers_, buffer.address, {}, &ptx::Buffer::address);
  buffers_.insert(after, std::move(buffer));
}

std::byte* DeviceMemory::allocate(ptx::Buffer buffer, Residence residence) {
  const double room = residence == Residence::device ? capacity_bytes_ - used_bytes_ : 0x1p46;
  require(static_cast<double>(buffer.bytes) <= room, Status::out_of_memory);
  void* const memory = ::mmap(nullptr, buffer.bytes + gap_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(memory != MAP_FAILED, Status::out_of_memory);
  if (buffer.bytes > 16 * gap_bytes) ::madvise(memory, buffer.bytes, MADV_HUGEPAGE);
  buffer.memory = static_cast<std::byte*>(memory);
  buffer.address = address_of(memory);
  insert(std::move(buffer), residence);
  return static_cast<std::byte*>(memory);
}

void DeviceMemory::adopt(void* memory, std::uint64_t bytes) {
  const std::uint64_t address = address_of(memory);
  const auto next = states_.lower_bound(address);
  require(memory != nullptr && bytes != 0);
  require(find(address) == nullptr && (next == states_.end() || next->first - address >= bytes),
          Status::already_registered);
  insert(
      {.name = "registered host memory", .address = address, .bytes = bytes, .memory = static_cast<std::byte*>(memory)},
      Residence::registered);
}

void DeviceMemory::place_parameters(std::uint64_t address, std::vector<std::byte>& bytes) {
  ptx::Buffer buffer = ptx::parameter_buffer();
  bytes.resize(buffer.bytes);
  buffer.address = address;
  buffer.memory = bytes.data();
  insert(std::move(buffer), Residence::internal);
}

void DeviceMemory::release(const void* start) {
  const auto buffer = std::ranges::lower_bound(buffers_, address_of(start), {}, &ptx::Buffer::address);
  require(buffer != buffers_.end() && buffer->memory == start);
  const Residence residence = residence_of(*buffer);
  if (residence != Residence::registered) ::munmap(buffer->memory, buffer->bytes + gap_bytes);
  if (is_on_device(residence)) used_bytes_ -= static_cast<double>(buffer->bytes);
  recent_.remove_if([&](const Touch& touch) { return touch.address == buffer->address; });
  states_.erase(buffer->address);
  buffers_.erase(buffer);
}

const ptx::Buffer* DeviceMemory::find(std::uint64_t address, std::uint64_t bytes) const {
  const auto after = std::ranges::upper_bound(buffers_, address, {}, &ptx::Buffer::address);
  return after != buffers_.begin() && (after - 1)->holds(address, bytes) ? &*(after - 1) : nullptr;
}

std::uint64_t DeviceMemory::version_at(std::uint64_t address) const {
  const auto state = states_.find(address);
  const bool is_known = state != states_.end() && (state->second.residence == Residence::device ||
                                                   state->second.residence == Residence::internal);
  return is_known ? state->second.version : 0;
}

void DeviceMemory::note_write(const ptx::Buffer& buffer, bool is_stale, bool is_whole) {
  states_.at(buffer.address).version = ++versions_;
  has_stale_ = has_stale_ || is_stale;
  if (is_stale || is_whole) buffers_[&buffer - buffers_.data()].fill = is_stale ? ptx::Fill::zeros : ptx::Fill::stored;
}

double DeviceMemory::touch(const std::vector<Touch>& touches) {
  std::map<std::uint64_t, Touch> unseen;
  double own_bytes = 0;
  for (const Touch& touch : touches) {
    if (unseen.emplace(touch.address, touch).second) own_bytes += touch.bytes;
  }
  std::list<Touch> latest;
  std::vector<std::pair<double, double>> distances;  // With the bytes that have each.
  double between = own_bytes;
  for (auto earlier = recent_.begin(); earlier != recent_.end() && !unseen.empty();) {
    const auto own = unseen.find(earlier->address);
    if (own == unseen.end()) {
      between += (earlier++)->bytes;
      continue;
    }
    distances.emplace_back(between, own->second.bytes);
    latest.push_back(own->second);
    unseen.erase(own);
    earlier = recent_.erase(earlier);
  }
  for (const auto& [address, touch] : unseen) {
    distances.emplace_back(touch.is_read ? beyond_any_cache : own_bytes, touch.bytes);
    latest.push_back(touch);
  }
  recent_.splice(recent_.begin(), latest);
  if (recent_.size() > most_recent_touches) recent_.resize(most_recent_touches);

  std::ranges::sort(distances);
  double passed = 0;
  for (const auto& [distance, bytes] : distances) {
    passed += bytes;
    if (passed >= own_bytes / 2) return distance;
  }
  return 0;
}

}  // namespace portent::emulation
