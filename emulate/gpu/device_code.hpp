#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emulate/gpu/device_memory.hpp"
#include "traces/ptx/describe.hpp"

namespace portent::emulation {

/// The kernels and variables that the program has registered. Each is read and linked when it is first used.
class DeviceCode {
 public:
  /// One translation unit, or all those that nvcc has linked together.
  struct Unit {
    std::vector<const void*> fat_binaries;
    std::deque<ptx::Module> modules;
    std::unique_ptr<ptx::Image> image;
  };

  DeviceCode(DeviceMemory& memory, int capability);

  Unit& add_unit(std::vector<const void*> fat_binaries);
  /// `key` is what the program calls it by: the address of its stand-in on the host.
  void add_symbol(Unit& unit, const void* key, std::string name);

  /// These throw Refusal for an unknown key, and Error for code that cannot be run.
  const ptx::LinkedKernel& kernel(const void* key);
  const ptx::Buffer& variable(const void* key);
  const std::string& name_of(const void* key) { return loaded_symbol(key, true).name; }

  /// Where a kernel finds its parameters.
  std::vector<std::byte>& parameters() { return parameters_; }

 private:
  struct Symbol {
    Unit* unit = nullptr;
    std::string name;
    std::unique_ptr<ptx::LinkedKernel> kernel;
  };

  Symbol& loaded_symbol(const void* key, bool is_kernel);
  void load(Unit& unit);

  DeviceMemory& memory_;
  int capability_;
  std::vector<std::byte> parameters_;
  std::deque<Unit> units_;
  std::map<const void*, Symbol> symbols_;
};

}  // namespace portent::emulation
