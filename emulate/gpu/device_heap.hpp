#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace portent::emulation {

/// What malloc and free in device code share out. Safe to call from several threads.
class DeviceHeap {
 public:
  bool is_open() const { return end_ != 0; }
  void open(std::uint64_t address, std::uint64_t bytes) {
    next_ = address;
    end_ = address + bytes;
  }

  /// 0 if there is no room. A freed block serves only requests of its size.
  std::uint64_t allocate(std::uint64_t bytes) {
    constexpr std::uint64_t alignment = 16;
    const std::scoped_lock lock(mutex_);
    if (bytes > end_) return 0;
    bytes = (bytes / alignment + 1) * alignment;
    std::vector<std::uint64_t>& freed = freed_[bytes];
    if (freed.empty() && bytes > end_ - next_) return 0;
    if (freed.empty()) freed.push_back((next_ += bytes) - bytes);
    const std::uint64_t address = freed.back();
    freed.pop_back();
    sizes_[address] = bytes;
    return address;
  }

  void release(std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    if (const auto block = sizes_.extract(address)) freed_[block.mapped()].push_back(address);
  }

 private:
  std::mutex mutex_;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, std::uint64_t> sizes_;
  std::map<std::uint64_t, std::vector<std::uint64_t>> freed_;
};

}  // namespace portent::emulation
