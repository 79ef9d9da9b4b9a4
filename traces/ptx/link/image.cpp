#include "traces/ptx/link/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {

std::uint64_t literal_bits(const Operand& literal, const Type& type) {
  if (literal.form == Operand::Form::integer) return literal.value;
  const double value = decode_real(literal.value, literal.form == Operand::Form::f32 ? f32_type : f64_type);
  if (type.is_real()) return encode_real(value, type);
  return literal.form == Operand::Form::f64 && type.bits == 32 ? encode_real(value, f32_type) : literal.value;
}

void check_size(const Module& home, const Variable& variable, std::uint64_t limit) {
  if (variable.bytes <= limit) return;
  throw Error({home.file, variable.line},
              fmt::format("{} takes {} bytes, and {} are left for it", quote(variable.name), variable.bytes, limit),
              "make it smaller");
}

Image::Image(const std::vector<const Module*>& modules, VariableStore store) : store_(std::move(store)) {
  for (const Module* module : modules) {
    for (const Function& function : module->functions) {
      std::optional<std::size_t>& own = own_functions_[{module, function.name}];
      if (function.scopes.empty() || function.is_kernel) continue;
      own = functions_.size();
      any_functions_.try_emplace(function.name, *own);
      functions_.push_back({module, &function});
    }
    for (const auto& [name, variable] : module->variables) {
      if (variable.linkage == Linkage::shared) public_variables_.try_emplace(name, Placed{module, &variable});
    }
  }
}

std::optional<std::size_t> Image::find_function(const Module& from, std::string_view name) const {
  const auto own = own_functions_.find({&from, name});
  if (own != own_functions_.end() && own->second) return own->second;
  const auto other = any_functions_.find(name);
  return other != any_functions_.end() ? std::optional(other->second) : std::nullopt;
}

bool Image::declares_function(const Module& from, std::string_view name) const {
  return own_functions_.contains({&from, name});
}

std::uint64_t Image::place(Placed wanted) {
  const auto defined = public_variables_.find(wanted.variable->name);
  if (wanted.variable->linkage != Linkage::own && defined != public_variables_.end()) wanted = defined->second;
  const Variable& variable = *wanted.variable;
  if (const auto known = addresses_.find(&variable); known != addresses_.end()) return known->second;
  check_size(*wanted.home, variable, variable.initial.empty() ? max_buffer_bytes : max_stored_bytes);
  if (!variable.initial.empty()) uninitialised_.push_back(wanted);
  return addresses_[&variable] = store_.place({.name = std::string(variable.name),
                                               .bytes = variable.bytes,
                                               .fill = variable.initial.empty() ? Fill::zeros : Fill::stored,
                                               .is_constant = variable.space == Space::constant});
}

std::uint64_t Image::initial_bits(const Placed& owner, const Operand& value) {
  if (value.form != Operand::Form::name) return literal_bits(value, owner.variable->type);
  std::uint64_t base = 0;
  if (const auto named = owner.home->variables.find(value.name); named != owner.home->variables.end()) {
    base = place({owner.home, &named->second});
  } else if (const std::optional<std::size_t> function = find_function(*owner.home, value.name)) {
    base = function_address(*function);
  }
  return (base + value.value) >> (8 * std::max(value.byte, 0));
}

std::uint64_t Image::address_of(const Module& home, const Variable& variable) {
  const std::uint64_t address = place({&home, &variable});
  while (!uninitialised_.empty()) {  // Initial values may name further variables.
    const Placed next = uninitialised_.back();
    uninitialised_.pop_back();
    const std::vector<Operand>& values = next.variable->initial;
    const std::size_t size = next.variable->type.bytes();
    std::string bytes(values.size() * size, '\0');
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::uint64_t bits = initial_bits(next, values[i]);
      std::memcpy(&bytes[i * size], &bits, std::min(size, sizeof bits));
    }
    store_.fill(addresses_.at(next.variable), std::move(bytes));
  }
  return address;
}

std::uint64_t Image::grid_workspace() {
  if (grid_workspace_ == 0)
    grid_workspace_ = store_.place({.name = "the grid's barrier", .bytes = 64, .fill = Fill::stored});
  return grid_workspace_;
}

}  // namespace portent::ptx
