#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "traces/ptx/parse/types.hpp"

namespace portent::ptx {

/// Where shared memory, a thread's stack and functions appear among generic addresses. Buffers lie elsewhere.
inline constexpr std::uint64_t window_bytes = 1 << 25;
inline constexpr std::uint64_t shared_window = 1 * window_bytes;
inline constexpr std::uint64_t local_window = 2 * window_bytes;
inline constexpr std::uint64_t function_window = 3 * window_bytes;
/// An address in the shared memory of a cluster has the block's rank plus 1 from this bit on; 0 is the block's own.
inline constexpr int rank_shift = 20;

enum class Fill : std::uint8_t { zeros, ramp, random, stored };

/// An argument's buffer, a variable or an allocation. Without `memory`, its contents are computed where they are read,
/// so it costs nothing until it is written. All but stored contents count as made up.
struct Buffer {
  std::string name;  ///< For messages.
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  Fill fill = Fill::zeros;
  Type element;             ///< Of a ramp or random values.
  std::uint64_t limit = 0;  ///< Such values stay below it; 0 for no limit, or for 1 with random reals.
  std::uint64_t seed = 0;
  std::string stored;
  bool is_constant = false;
  std::byte* memory = nullptr;  ///< Its bytes, where they lie whole in this process.

  bool holds(std::uint64_t first, std::uint64_t size) const {
    return first - address <= bytes && size <= bytes - (first - address);
  }
};

/// For the parameters of any kernel; it has no address yet.
Buffer parameter_buffer();

/// Gives the buffer an address far from the others, so that an overrun hits none of them, and appends it.
void place_buffer(std::vector<Buffer>& buffers, Buffer buffer, int address_bits);
/// The buffer that holds `address` or lies nearest to it; null if none is near.
const Buffer* nearest_buffer(const std::vector<Buffer>& buffers, std::uint64_t address);

/// Replaces each address of an element of a ramp or of random values by that element's bits.
void make_up_elements(const Buffer& buffer, std::span<std::uint64_t> addresses);

/// What has been written to the buffers that have no memory. One thread at a time may use it.
class MemoryLayer {
 public:
  /// The range must lie inside the buffer.
  void read(const Buffer& buffer, std::uint64_t address, std::span<std::byte> out) const;
  void write(const Buffer& buffer, std::uint64_t address, std::span<const std::byte> bytes);
  bool has_written(const Buffer& buffer) const { return written_buffers_.contains(&buffer); }
  std::uint64_t held_bytes() const { return lines_.size() * line_bytes; }

 private:
  static constexpr std::size_t line_bytes = 128;
  using Line = std::array<std::byte, line_bytes>;

  std::unordered_map<std::uint64_t, Line> lines_;
  std::set<const Buffer*> written_buffers_;
};

/// The buffer's contents before any launch, from `offset` on.
void read_initial(const Buffer& buffer, std::uint64_t offset, std::span<std::byte> out);

/// SplitMix64: a well-mixed function of its argument, the same on every platform.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace portent::ptx
