#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <utility>

#include "traces/ptx/instructions/matrix/matrix.hpp"
#include "traces/ptx/link/assembler.hpp"

// The sequences are those of the common path, as ptxas emits it for Volta and later: an approximation from the
// special-function unit, Newton-Raphson steps, and a test for the rare inputs that need a subroutine.

namespace portent::ptx {
namespace {

Mix mix_of(std::initializer_list<std::pair<Unit, double>> parts) {
  Mix mix;
  for (const auto& [unit, count] : parts) mix[unit] += count;
  return mix;
}

Mix one(Unit unit) { return mix_of({{unit, 1}}); }

Mix root_or_quotient(const Instruction& instruction) {
  using enum Unit;
  const bool is_approximate = instruction.has("approx") || instruction.has("full");
  if (instruction.type.bits == 64 && !(is_approximate && instruction.has("ftz"))) {
    if (instruction.name == "div") {
      return mix_of(
          {{special, 1}, {fp64_fma, 7}, {fp64_arithmetic, 1}, {fp32_fma, 1}, {fp32_other, 2}, {move, 2}, {control, 3}});
    }
    if (instruction.name == "rcp")
      return mix_of({{special, 1}, {fp64_fma, 5}, {fp32_other, 1}, {integer, 1}, {control, 3}});
    const bool is_root = instruction.name == "sqrt";
    return mix_of(
        {{special, 1}, {fp64_fma, is_root ? 5 : 3}, {fp64_arithmetic, is_root ? 3 : 2}, {integer, 3}, {control, 3}});
  }
  if (is_approximate) return mix_of({{special, 1}, {fp32_arithmetic, instruction.name == "div" ? 1 : 0}});
  if (instruction.name == "div") return mix_of({{special, 1}, {fp32_fma, 5}, {fp32_other, 1}, {control, 3}});
  return mix_of(
      {{special, 1}, {fp32_fma, 2}, {fp32_arithmetic, instruction.name == "sqrt" ? 2 : 1}, {integer, 2}, {control, 3}});
}

Mix real_expansion(const Instruction& instruction, const Type& type) {
  using enum Unit;
  if (instruction.is({"div", "rcp", "sqrt", "rsqrt"})) return root_or_quotient(instruction);
  if (instruction.is({"sin", "cos"})) return mix_of({{special, 1}, {fp32_arithmetic, 1}});
  if (instruction.is({"ex2", "lg2", "tanh"})) return mix_of({{special, type.packed}});
  if (instruction.is({"selp", "slct", "copysign"})) return mix_of({{integer, type.bits == 64 ? 2 : 1}});
  const std::size_t role = instruction.is({"fma", "mad"}) ? 0 : instruction.is({"add", "sub", "mul"}) ? 1 : 2;
  if (type.bits == 64) return one(std::array{fp64_fma, fp64_arithmetic, fp64_other}[role]);
  if (type.bits == 32) return mix_of({{std::array{fp32_fma, fp32_arithmetic, fp32_other}[role], type.packed}});
  return one(std::array{fp16_fma, fp16_arithmetic, fp16_other}[role]);
}

Mix integer_expansion(const Instruction& instruction, const Type& type) {
  using enum Unit;
  const bool is_long = type.bits == 64;
  if (instruction.is({"div", "rem"})) {
    return mix_of({{special, 1}, {conversion, 2}, {integer, is_long ? 60 : type.is_signed() ? 20 : 14}});
  }
  if (instruction.is({"popc", "clz", "bfind", "brev"})) return mix_of({{conversion, is_long ? 2 : 1}});
  if (is_long && instruction.is({"mul", "mad"})) return mix_of({{integer, instruction.has("hi") ? 7 : 3}});
  if (is_long && instruction.is({"min", "max"})) return mix_of({{integer, 4}});
  return mix_of({{integer, is_long || instruction.is({"bfe", "bfi"}) ? 2 : 1}});
}

/// Only conversions to and from integers and whole numbers go through the special-function unit. The FP64 unit does
/// its own, BF16 widens by a shift, and the rest are ordinary arithmetic (Nsight Compute's profiling guide).
Unit unit_of_conversion(const Instruction& instruction) {
  const Type& to = instruction.type;
  const Type& from = instruction.source_type;
  if (to == f64_type || from == f64_type) return Unit::fp64_other;
  if (!to.is_real() && !from.is_real()) return Unit::integer;
  if (!to.is_real() || !from.is_real() || instruction.rounds_to_whole()) return Unit::conversion;
  if (from.bits == 16 && to.bits == 32) return from.exponent_bits == 8 ? Unit::integer : Unit::fp16_other;
  return Unit::fp32_other;
}

}  // namespace

double Mix::total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

Mix division_subroutine(const Type& type) {
  using enum Unit;
  if (type.bits != 64) return mix_of({{fp32_arithmetic, 1}, {fp32_other, 5}, {integer, 14}, {move, 4}, {control, 5}});
  return mix_of(
      {{special, 1}, {fp64_fma, 7}, {fp64_arithmetic, 5}, {fp64_other, 2}, {integer, 14}, {move, 10}, {control, 5}});
}

Mix expansion_of(const Instruction& instruction) {
  using enum Unit;
  if (const std::optional<MatrixWork> work = matrix_work(instruction)) {
    // wmma is cut into instructions of 16 x 8 x 16.
    return mix_of({{matrix, instruction.name == "wmma" ? std::max(work->operations / 4096, 1.0) : 1}});
  }
  if (instruction.flow == Flow::barrier) return one(barrier);
  if (instruction.is({"bra", "brx", "call", "ret", "exit", "bar", "barrier", "membar", "fence", "nanosleep"}))
    return one(control);
  if (instruction.is({"ld", "ldu", "st", "atom", "red", "cp", "tex", "tld4", "suld", "sust", "sured", "ldmatrix",
                      "stmatrix", "wmma", "mbarrier", "prefetch", "multimem"})) {
    return one(load_store);
  }
  if (instruction.is({"shfl", "match", "redux", "movmatrix"})) return one(shuffle);
  if (instruction.is({"mov", "cvta", "vote", "activemask", "elect", "wgmma"})) return one(move);
  if (instruction.name == "tcgen05") return one(instruction.has("mma") ? matrix : move);
  if (instruction.name == "cvt") return one(unit_of_conversion(instruction));
  const Type& type = instruction.name == "set" ? instruction.source_type : instruction.type;
  return type.is_real() ? real_expansion(instruction, type) : integer_expansion(instruction, type);
}

}  // namespace portent::ptx
