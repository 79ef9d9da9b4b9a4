#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "traces/ptx/run/memory.hpp"

namespace portent::emulation {

enum class Residence : std::uint8_t {
  device,
  managed,
  pinned,
  registered,  ///< The program's own.
  internal,    ///< The runtime's, which does not count as in use.
};

inline bool is_on_host(Residence residence) {
  return residence == Residence::pinned || residence == Residence::registered;
}

/// The bytes of one allocation that a launch or a copy touched.
struct Touch {
  std::uint64_t address = 0;  ///< Of the allocation.
  double bytes = 0;
  bool is_read = false;
};

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// All that the program has given to CUDA or got from it. Addresses are those of this process. Throws Refusal.
class DeviceMemory {
 public:
  explicit DeviceMemory(double capacity_bytes);

  /// Zeros. `buffer` gives the size, the name and whether it is constant.
  std::byte* allocate(ptx::Buffer buffer, Residence residence);
  void adopt(void* memory, std::uint64_t bytes);
  void release(const void* start);
  /// Makes `bytes` the buffer in which kernels find their parameters.
  void place_parameters(std::uint64_t address, std::vector<std::byte>& bytes);

  /// For a Launch. Pointers to them last until the next allocation or release.
  const std::vector<ptx::Buffer>& buffers() const { return buffers_; }
  /// The one that holds all these bytes, or null.
  const ptx::Buffer* find(std::uint64_t address, std::uint64_t bytes = 1) const;
  Residence residence_of(const ptx::Buffer& buffer) const { return states_.at(buffer.address).residence; }
  void set_residence(std::uint64_t address, Residence residence) { states_.at(address).residence = residence; }
  double used_bytes() const { return used_bytes_; }
  double capacity_bytes() const { return capacity_bytes_; }

  /// Changes whenever the contents may have, and is never the same for two allocations. 0 if the host can write unseen,
  /// or if there is no such allocation.
  std::uint64_t version_at(std::uint64_t address) const;
  /// Results that were not computed make a buffer stale, until all of it is written with good ones.
  void note_write(const ptx::Buffer& buffer, bool is_stale, bool is_whole = false);
  static bool is_stale(const ptx::Buffer& buffer) { return buffer.fill != ptx::Fill::stored; }
  bool has_stale() const { return has_stale_; }

  /// Notes that these were used last, and gives Work::revisit_bytes for the middle one of their bytes.
  double touch(const std::vector<Touch>& touches);

 private:
  struct State {
    Residence residence = Residence::device;
    std::uint64_t version = 0;
  };

  void insert(ptx::Buffer buffer, Residence residence);

  double capacity_bytes_;
  double used_bytes_ = 0;
  std::vector<ptx::Buffer> buffers_;
  std::map<std::uint64_t, State> states_;
  std::uint64_t versions_ = 0;
  bool has_stale_ = false;
  std::list<Touch> recent_;  ///< The latest first.
};

}  // namespace portent::emulation
