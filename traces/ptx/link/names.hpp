#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "traces/ptx/link/program.hpp"
#include "traces/ptx/link/symbols.hpp"

namespace portent::ptx {

/// Resolves the names inside one function to slots, places in its stack frame and instructions. Throws Error for a name
/// that is not declared.
class Names {
 public:
  /// Lays out the parameters of `routine`.
  Names(const Module& module, const Function& function, Symbols& symbols, Routine& routine);

  /// The statement whose names are asked for from now on.
  void move_to(const Statement& statement) { statement_ = &statement; }
  const Variable* find_variable(std::string_view name) const;
  bool is_kernel_parameter(const Variable* variable) const;

  /// Appends the slots of a register, a literal or a list of them. A variable's name stands for its address.
  void append_slots(const Operand& operand, const Type& type, std::vector<Slot>& slots);
  Slot slot_of(std::string_view name, std::uint64_t offset = 0);
  /// Of an argument or a result of a call.
  Place place_of(const Operand& operand);
  /// The instruction after a label, or those of a table of labels.
  std::vector<std::uint32_t> targets_of(std::string_view name) const;
  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const;

 private:
  Slot preset_slot(Preset preset, std::uint64_t value);
  Slot register_slot(const Variable& variable, std::string_view name);
  Slot address_slot(const Variable& variable, std::uint64_t offset);
  Place place_of(const Variable& variable);
  const Variable* find_in(const Scope& scope, std::string_view name) const;

  const Module& module_;
  const Function& function_;
  Symbols& symbols_;
  Routine& routine_;
  const Statement* statement_ = nullptr;
  std::unordered_map<std::string_view, const Variable*> parameters_;
  std::map<std::pair<Preset, std::uint64_t>, Slot> presets_;
  std::map<std::pair<const Variable*, std::string>, Slot> registers_;
  std::unordered_map<const Variable*, Place> places_;
};

}  // namespace portent::ptx
