#include "traces/ptx/run/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

static_assert(std::endian::native == std::endian::little, "values are copied to and from GPU memory as they lie");

bool is_unit_float(const Buffer& buffer) {
  return buffer.fill == Fill::random && buffer.element == f32_type && buffer.limit == 0;
}

float unit_random(const Buffer& buffer, std::uint64_t index) {
  return static_cast<float>(static_cast<std::int32_t>(scramble(buffer.seed + index) >> 40)) * 0x1p-24F;
}

std::uint64_t made_up_element(const Buffer& buffer, std::uint64_t index) {
  if (buffer.fill == Fill::random && buffer.element.is_real()) {
    return encode_real(unit_random(buffer, index) * static_cast<double>(std::max<std::uint64_t>(buffer.limit, 1)),
                       buffer.element);
  }
  const std::uint64_t value = buffer.fill == Fill::ramp ? index : scramble(buffer.seed + index);
  const std::uint64_t bounded = buffer.limit == 0 ? value : value % buffer.limit;
  return buffer.element.is_real() ? encode_real(static_cast<double>(bounded), buffer.element) : bounded;
}

}  // namespace

void read_initial(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> out) {
  if (buffer.fill == Fill::zeros || buffer.fill == Fill::stored) {
    std::memset(out.data(), 0, out.size());
    if (offset >= buffer.stored.size()) return;
    std::memcpy(out.data(), &buffer.stored[offset], std::min<std::size_t>(out.size(), buffer.stored.size() - offset));
    return;
  }
  const std::size_t size = buffer.element.bytes();
  if (is_unit_float(buffer) && offset % size == 0) {
    for (; out.size() >= sizeof(float); out = out.subspan(sizeof(float)), offset += sizeof(float)) {
      const float value = unit_random(buffer, offset / sizeof(float));
      std::memcpy(out.data(), &value, sizeof value);
    }
  }
  while (!out.empty()) {
    const std::size_t skipped = offset & (size - 1);
    const std::uint64_t value = made_up_element(buffer, offset >> std::countr_zero(size)) >> (8 * skipped);
    const std::size_t count = std::min(out.size(), size - skipped);
    std::memcpy(out.data(), &value, count);
    out = out.subspan(count);
    offset += count;
  }
}

Buffer parameter_buffer() {
  return {.name = "the parameters", .bytes = max_parameter_bytes, .fill = Fill::stored, .is_constant = true};
}

void place_buffer(std::vector<Buffer>& buffers, Buffer buffer, int address_bits) {
  const std::uint64_t spacing = address_bits == 64 ? std::uint64_t{1} << 40 : window_bytes;
  const std::uint64_t end =
      buffers.empty() ? function_window + window_bytes : buffers.back().address + buffers.back().bytes;
  buffer.address = align_up(end + spacing / 2, spacing);
  if (buffer.address + buffer.bytes > low_bits(address_bits) / 8 * 7) {
    throw Error(buffer.name + " does not fit the addresses of this PTX", "use smaller buffers or 64-bit PTX");
  }
  buffers.push_back(std::move(buffer));
}

const Buffer* nearest_buffer(const std::vector<Buffer>& buffers, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(buffers, address, {}, &Buffer::address);
  if (after == buffers.begin()) return nullptr;
  const Buffer& before = *(after - 1);
  const std::uint64_t end = before.address + before.bytes;
  if (address < end) return &before;
  if (after != buffers.end()) return after->address - address < address - end ? &*after : &before;
  return address - end < (std::uint64_t{1} << 40) ? &before : nullptr;
}

void make_up_elements(const Buffer& buffer, std::span<std::uint64_t> addresses) {
  const int shift = std::countr_zero(buffer.element.bytes());
  const bool is_plain = is_unit_float(buffer);
  for (std::uint64_t& entry : addresses) {
    const std::uint64_t index = (entry - buffer.address) >> shift;
    entry = is_plain ? std::bit_cast<std::uint32_t>(unit_random(buffer, index)) : made_up_element(buffer, index);
  }
}

void MemoryLayer::read(const Buffer& buffer, std::uint64_t address, std::span<std::byte> out) const {
  while (!out.empty()) {
    const std::size_t start = address % line_bytes;
    const std::size_t count = std::min(out.size(), line_bytes - start);
    if (const auto line = lines_.empty() ? lines_.end() : lines_.find(address / line_bytes); line != lines_.end()) {
      std::memcpy(out.data(), &line->second[start], count);
    } else {
      read_initial(buffer, address - buffer.address, out.first(count));
    }
    out = out.subspan(count);
    address += count;
  }
}

void MemoryLayer::write(const Buffer& buffer, std::uint64_t address, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t start = address % line_bytes;
    const std::size_t count = std::min(bytes.size(), line_bytes - start);
    auto line = lines_.find(address / line_bytes);
    if (line == lines_.end()) {
      written_buffers_.insert(&buffer);
      Line fresh;
      read(buffer, address - start, fresh);
      line = lines_.emplace(address / line_bytes, fresh).first;
    }
    std::memcpy(&line->second[start], bytes.data(), count);
    bytes = bytes.subspan(count);
    address += count;
  }
}

}  // namespace portent::ptx
