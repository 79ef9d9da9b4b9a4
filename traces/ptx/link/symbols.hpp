#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "traces/ptx/link/image.hpp"
#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

/// Collects the functions that one kernel refers to, and lays out its shared memory.
class Symbols {
 public:
  Symbols(Image& image, const Definition& kernel, Program& program);

  Image& image() const { return image_; }
  /// Of a variable in global, constant or shared memory, in its own space.
  std::uint64_t address_of(const Module& home, const Variable& variable);
  /// Nothing for a name that is no function with a body.
  std::optional<std::uint64_t> use_function(const Module& from, std::string_view name);
  /// For a call through a pointer, which another kernel may have made.
  void use_all_functions();
  /// Those met so far, the kernel first.
  const std::vector<Definition>& functions() const { return functions_; }
  /// Nothing for a name that is no special register.
  std::optional<SlotInfo> special_register(std::string_view name);

 private:
  void use(std::size_t position);

  Image& image_;
  Program& program_;
  std::unordered_map<const Variable*, std::uint64_t> shared_offsets_;
  std::vector<Definition> functions_;
};

}  // namespace portent::ptx
