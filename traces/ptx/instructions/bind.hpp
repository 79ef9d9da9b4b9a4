#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// The handler of an instruction, and the operands that it needs at least.
struct Binding {
  Handler run = nullptr;
  std::size_t outputs = 0;
  std::size_t inputs = 0;
};

/// Chooses the handler, and sets the instruction's flow, support and mode. An unknown instruction gets one too.
Binding bind_instruction(Instruction& instruction);

/// One for each family of instructions; nothing for an instruction of another.
std::optional<Binding> bind_move(Instruction& instruction);
std::optional<Binding> bind_comparison(Instruction& instruction);
std::optional<Binding> bind_conversion(Instruction& instruction);
std::optional<Binding> bind_load_store(Instruction& instruction);
std::optional<Binding> bind_atomic(Instruction& instruction);
std::optional<Binding> bind_async(Instruction& instruction);
std::optional<Binding> bind_texture(Instruction& instruction);
std::optional<Binding> bind_library(Instruction& instruction);
std::optional<Binding> bind_collective(Instruction& instruction);
std::optional<Binding> bind_matrix(Instruction& instruction);
std::optional<Binding> bind_real(Instruction& instruction);
std::optional<Binding> bind_integer(Instruction& instruction);
std::optional<Binding> bind_packed_integer(Instruction& instruction);
std::optional<Binding> bind_bits(Instruction& instruction);

Binding bind_tensor_copy(Instruction& instruction);

inline bool uses_texture(const Instruction& instruction) {
  return instruction.is({"tex", "tld4", "suld", "sust", "sured"});
}

void give_zeros(const Instruction& instruction, Context& context);
/// The position in `choices` of the first that is among the modifiers.
std::optional<std::uint32_t> modifier_index(const Instruction& instruction,
                                            std::initializer_list<std::string_view> choices);

/// One lane's inputs to an integer instruction. The first two are extended from the instruction's type.
struct IntegerInputs {
  std::uint64_t a;
  std::uint64_t b;
  std::uint64_t c;
  std::uint64_t d;
  const Width& width;
  std::uint32_t mode;
};

/// One lane's result of a function of IntegerInputs, cut to the type's width, or to twice that if `Wide`.
template <class Function, bool Wide>
auto integer_results(const Instruction& instruction, const Context& context) {
  const Width width(instruction.type);
  return [&a = context[instruction.input(0)], &b = context[instruction.input(1)], &c = context[instruction.input(2)],
          &d = context[instruction.input(3)], width, mode = instruction.mode,
          mask = Wide ? low_bits(2 * width.bits) : width.mask](unsigned lane) {
    return Function()({width.extend(a[lane]), width.extend(b[lane]), c[lane], d[lane], width, mode}) & mask;
  };
}

template <class Function, bool Wide>
PORTENT_VECTORISED void run_integer(const Instruction& instruction, Context& context) {
  set_lanes(context[instruction.out[0]], context.active, integer_results<Function, Wide>(instruction, context));
}

template <class Function>
void run_integer_by_lane(const Instruction& instruction, Context& context) {
  const auto result_of = integer_results<Function, false>(instruction, context);
  each_lane(context.active, [&](unsigned lane) { context[instruction.out[0]][lane] = result_of(lane); });
}

/// For a function that is simple enough for vector instructions.
template <bool Wide = false, class Function>
Binding integer_binding(std::size_t inputs, Function /*function*/) {
  return {run_integer<Function, Wide>, 1, inputs};
}

/// For one that is not.
template <class Function>
Binding lane_binding(std::size_t inputs, Function /*function*/) {
  return {run_integer_by_lane<Function>, 1, inputs};
}

}  // namespace portent::ptx
