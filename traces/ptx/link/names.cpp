#include "traces/ptx/link/names.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {

Names::Names(const Module& module, const Function& function, Symbols& symbols, Routine& routine)
    : module_(module), function_(function), symbols_(symbols), routine_(routine) {
  preset_slot(Preset::constant, 0);
  routine.slots.emplace_back();  // The discard slot.
  std::size_t end = 0;
  for (const Variable& parameter : function.parameters) {
    parameters_[parameter.name] = &parameter;
    if (function.is_kernel) {
      places_[&parameter] = {align_up(end, parameter.alignment), parameter.bytes};
      end = places_[&parameter].offset + parameter.bytes;
      if (end > max_parameter_bytes) {
        fail(fmt::format("the parameters take more than {} bytes", max_parameter_bytes), "pass large data in a buffer");
      }
    }
    routine.parameters.push_back(place_of(parameter));
  }
  for (const Variable& result : function.results) {
    parameters_[result.name] = &result;
    routine.results.push_back(place_of(result));
  }
}

void Names::fail(const std::string& problem, const std::string& remedy) const {
  throw Error({module_.file, statement_ != nullptr ? statement_->line : function_.line}, problem, remedy);
}

const Variable* Names::find_in(const Scope& scope, std::string_view name) const {
  const auto exact = scope.variables.find(name);
  if (exact != scope.variables.end() && exact->second.numbered == 0) return &exact->second;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto family = scope.variables.find(name.substr(0, digits));
  std::uint64_t number = 0;
  if (family == scope.variables.end()) return nullptr;
  const bool has_number = std::from_chars(name.data() + digits, name.data() + name.size(), number).ec == std::errc();
  return has_number && number < family->second.numbered ? &family->second : nullptr;
}

const Variable* Names::find_variable(std::string_view name) const {
  name = name.substr(0, name.find('.'));  // "v.x" is a part of "v".
  for (std::size_t scope = statement_->scope;; scope = function_.scopes[scope].parent) {
    if (const Variable* variable = find_in(function_.scopes[scope], name)) return variable;
    if (scope == 0) break;
  }
  if (const auto parameter = parameters_.find(name); parameter != parameters_.end()) return parameter->second;
  const auto global = module_.variables.find(name);
  return global != module_.variables.end() ? &global->second : nullptr;
}

bool Names::is_kernel_parameter(const Variable* variable) const {
  if (!function_.is_kernel || variable == nullptr) return false;
  const auto parameter = parameters_.find(variable->name);
  return parameter != parameters_.end() && parameter->second == variable;
}

Slot Names::preset_slot(Preset preset, std::uint64_t value) {
  const auto [entry, is_new] = presets_.try_emplace({preset, value}, static_cast<Slot>(routine_.slots.size()));
  if (is_new) routine_.slots.push_back({preset, value});
  return entry->second;
}

Slot Names::register_slot(const Variable& variable, std::string_view name) {
  // The byte selectors of video instructions ("%r1.b0") name no register of their own.
  if (variable.vector == 1 && variable.type.bits <= 64) name = name.substr(0, name.find('.'));
  const auto [entry, is_new] =
      registers_.try_emplace({&variable, std::string(name)}, static_cast<Slot>(routine_.slots.size()));
  if (is_new) routine_.slots.push_back({.bits = std::min(variable.type.total_bits(), 64)});
  return entry->second;
}

Place Names::place_of(const Variable& variable) {
  if (variable.space == Space::registers) return {.slot = register_slot(variable, variable.name)};
  const auto [entry, is_new] = places_.try_emplace(&variable);
  if (is_new) {
    entry->second = {align_up(routine_.frame_bytes, variable.alignment), variable.bytes};
    routine_.frame_bytes = entry->second.offset + variable.bytes;
  }
  return entry->second;
}

Place Names::place_of(const Operand& operand) {
  if (operand.form != Operand::Form::name) return {.slot = preset_slot(Preset::constant, operand.value)};
  const Variable* variable = find_variable(operand.name);
  if (variable != nullptr && variable->space == Space::argument && !is_kernel_parameter(variable)) {
    return place_of(*variable);
  }
  return {.slot = slot_of(operand.name)};
}

Slot Names::address_slot(const Variable& variable, std::uint64_t offset) {
  if (is_kernel_parameter(&variable)) {
    return preset_slot(Preset::constant, symbols_.image().store().parameters + place_of(variable).offset + offset);
  }
  if (variable.space == Space::local || variable.space == Space::argument) {
    return preset_slot(Preset::frame_address, place_of(variable).offset + offset);
  }
  if (variable.space == Space::shared && variable.bytes == 0)
    return preset_slot(Preset::dynamic_shared_address, offset);
  return preset_slot(Preset::constant, symbols_.address_of(module_, variable) + offset);
}

Slot Names::slot_of(std::string_view name, std::uint64_t offset) {
  if (name == "_") return discard_slot;
  if (const Variable* variable = find_variable(name)) {
    return variable->space == Space::registers ? register_slot(*variable, name) : address_slot(*variable, offset);
  }
  if (const std::optional<SlotInfo> special = symbols_.special_register(name))
    return preset_slot(special->preset, special->value);
  if (symbols_.image().declares_function(module_, name))
    return preset_slot(Preset::constant, symbols_.use_function(module_, name).value_or(0));
  fail(fmt::format("{} is not declared", quote(name)), "declare it, or correct its spelling");
}

void Names::append_slots(const Operand& operand, const Type& type, std::vector<Slot>& slots) {
  if (operand.form == Operand::Form::list) {
    for (const Operand& item : operand.items) append_slots(item, type, slots);
    return;
  }
  if (operand.form != Operand::Form::name)
    return slots.push_back(preset_slot(Preset::constant, literal_bits(operand, type)));
  const Variable* variable = find_variable(operand.name);
  const bool is_whole_register =
      variable != nullptr && variable->space == Space::registers && operand.name.find('.') == std::string_view::npos;
  // Vector and 128-bit registers take a slot for each part.
  const std::size_t parts = !is_whole_register ? 1 : variable->type.bits > 64 ? 2 : variable->vector;
  if (parts == 1) return slots.push_back(slot_of(operand.name, operand.value));
  for (const char part : std::string_view("xyzw").substr(0, parts)) {
    slots.push_back(register_slot(*variable, fmt::format("{}.{}", operand.name, part)));
  }
}

std::vector<std::uint32_t> Names::targets_of(std::string_view name) const {
  const auto label = [this](std::string_view wanted) {
    for (std::size_t scope = statement_->scope;; scope = function_.scopes[scope].parent) {
      const auto& labels = function_.scopes[scope].labels;
      if (const auto found = labels.find(wanted); found != labels.end())
        return static_cast<std::uint32_t>(found->second);
      if (scope == 0) fail(fmt::format("there is no label {}", quote(wanted)), "define it, or correct its spelling");
    }
  };
  for (std::size_t scope = statement_->scope;; scope = function_.scopes[scope].parent) {
    const auto& tables = function_.scopes[scope].branch_tables;
    if (const auto table = tables.find(name); table != tables.end()) {
      std::vector<std::uint32_t> targets(table->second.size());
      std::ranges::transform(table->second, targets.begin(), label);
      return targets;
    }
    if (scope == 0) return {label(name)};
  }
}

}  // namespace portent::ptx
