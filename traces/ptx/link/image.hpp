#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "traces/ptx/parse/syntax.hpp"
#include "traces/ptx/run/memory.hpp"

namespace portent::ptx {

/// Where the variables of an Image go.
struct VariableStore {
  std::function<std::uint64_t(Buffer buffer)> place;  ///< Gives its address.
  std::function<void(std::uint64_t address, std::string bytes)> fill;
  std::uint64_t parameters = 0;  ///< The address of a kernel's parameters.
  bool has_heap = false;
};

struct Definition {
  const Module* module = nullptr;
  const Function* function = nullptr;
};

/// Modules that are linked together. Their functions and their global and constant variables have one address for all
/// kernels; a variable gets it when it is first asked for. The modules must outlive it.
class Image {
 public:
  Image(const std::vector<const Module*>& modules, VariableStore store);

  const VariableStore& store() const { return store_; }
  /// A function's address is its position here, counted from `function_window` + 1.
  const std::vector<Definition>& functions() const { return functions_; }
  /// The position of the function with a body that `from` means by this name.
  std::optional<std::size_t> find_function(const Module& from, std::string_view name) const;
  bool declares_function(const Module& from, std::string_view name) const;

  std::uint64_t address_of(const Module& home, const Variable& variable);
  /// Of the words with which the blocks of a cooperative launch wait for each other.
  std::uint64_t grid_workspace();

 private:
  struct Placed {
    const Module* home;
    const Variable* variable;
  };

  std::uint64_t place(Placed wanted);
  std::uint64_t initial_bits(const Placed& owner, const Operand& value);

  VariableStore store_;
  std::vector<Definition> functions_;
  std::map<std::pair<const Module*, std::string_view>, std::optional<std::size_t>> own_functions_;
  std::unordered_map<std::string_view, std::size_t> any_functions_;
  std::unordered_map<std::string_view, Placed> public_variables_;
  std::unordered_map<const Variable*, std::uint64_t> addresses_;
  std::vector<Placed> uninitialised_;
  std::uint64_t grid_workspace_ = 0;
};

inline std::uint64_t function_address(std::size_t position) { return function_window + 1 + position; }

/// A literal as the bits of an operand of this type.
std::uint64_t literal_bits(const Operand& literal, const Type& type);

/// Throws Error if the variable has more than `limit` bytes.
void check_size(const Module& home, const Variable& variable, std::uint64_t limit);

}  // namespace portent::ptx
