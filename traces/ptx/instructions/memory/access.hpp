#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

enum class Direction : std::uint8_t { load, store, atomic };

/// The most bytes that one lane moves at once.
inline constexpr std::size_t max_access_bytes = 32;

/// What one lane of a load, a store or an atomic moves. A 128-bit value counts as two elements.
inline std::size_t element_bytes(const Instruction& instruction) {
  return std::min<std::size_t>(instruction.type.bytes(), 8);
}
std::size_t element_count(const Instruction& instruction);
inline bool fits_one_access(const Instruction& instruction) {
  return element_bytes(instruction) != 0 && element_count(instruction) * element_bytes(instruction) <= max_access_bytes;
}

/// Where each lane's bytes lie in this process.
using Places = std::array<std::byte*, warp_lanes>;

/// One warp's request to memory. Constructing it checks every lane's range, so that emulated code cannot reach outside
/// its buffers, and counts the request. It is the only way from an instruction to memory.
class Access {
 public:
  struct Request {
    Direction direction = Direction::load;
    Space space = Space::generic;
    std::size_t size = 0;  ///< A power of two up to max_access_bytes.
    Mask lanes = 0;
    std::size_t address_input = 0;  ///< Which of the instruction's inputs the addresses stem from.
    bool is_counted = true;
  };
  /// What is known of all addresses at once. Idle lanes repeat the first active one.
  struct Span {
    std::uint64_t lowest = 0;
    std::uint64_t highest = 0;
    std::uint64_t bits = 0;  ///< That any has set.
    bool is_dense = false;   ///< Each follows the one before by the request's size.
  };

  Access(const Instruction& instruction, Context& context, const Request& request, const Lanes& bases,
         std::uint64_t offset);
  /// By the active lanes, at the instruction's first address.
  Access(const Instruction& instruction, Context& context, Direction direction, std::size_t size);

  /// Of the request's size. Up to 16 bytes move in one piece, as other threads see it.
  void read(unsigned lane, std::byte* out) const;
  void write(unsigned lane, const std::byte* bytes) const;
  /// A whole warp reads one element each of a made-up buffer that nothing has written. False, with nothing read, for
  /// any other load.
  bool read_made_up(Lanes& values) const;

  /// Whether every lane, idle ones too, has a place.
  bool is_direct() const { return is_direct_; }
  bool is_dense() const { return span_.is_dense && is_flat_; }
  bool is_uniform() const { return span_.lowest == span_.highest && is_flat_; }
  /// Null for a lane whose buffer has no memory.
  const Places& places() const { return places_; }
  bool is_global(unsigned lane) const { return has_lane(global_, lane); }
  /// Tells the warp whether this request, with the results that it has now, repeats a recent one.
  void note_poll() const;

 private:
  bool locate_together(Space space);
  void locate_apart(Space space);
  void locate_in_shared(unsigned lane);
  void locate_in_buffer(unsigned lane);
  bool forgives(unsigned lane, std::span<const std::byte> memory, std::int64_t offset);
  void use_buffer(const Buffer& buffer);
  void count_on_chip(Space space, Mask lanes) const;
  void count_global() const;
  void count_atomic_turns() const;
  [[noreturn]] void fail_on_chip(unsigned lane, const char* memory, std::size_t bytes) const;
  [[noreturn]] void fail(unsigned lane, const std::string& where, const std::string& remedy) const;

  const Instruction& instruction_;
  Context& context_;
  Request request_;
  Span span_;
  Mask global_ = 0;
  bool is_direct_ = true;
  bool is_flat_ = false;  ///< Places lie as far apart as their addresses.
  const Buffer* buffer_of_all_lanes_ = nullptr;
  Lanes addresses_;
  alignas(64) Places places_;
  std::array<const Buffer*, warp_lanes> buffers_;  ///< Of the lanes without a place.
  std::array<std::array<std::byte, max_access_bytes>, warp_lanes> spare_;
};

/// Copies between a range of emulated memory and ours, 16 bytes a lane where both ends allow. One lane issues it.
void move_range(const Instruction& instruction, Context& context, Access::Request request, std::uint64_t address,
                std::span<std::byte> bytes);

}  // namespace portent::ptx
