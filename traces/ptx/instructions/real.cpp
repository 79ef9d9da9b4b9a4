#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "traces/ptx/instructions/bind.hpp"

// Without a processor's own fused multiply-add, each one is a library call. The loader picks the version.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PORTENT_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define PORTENT_WITH_FMA
#endif

namespace portent::ptx {
namespace {

float as_float(std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }

PORTENT_WITH_FMA void fma_f32(Lanes& result, const Lanes& a, const Lanes& b, const Lanes& c, Mask lanes) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned i = first_lane(lanes);
    result[i] = std::bit_cast<std::uint32_t>(std::fmaf(as_float(a[i]), as_float(b[i]), as_float(c[i])));
  }
}

void run_fma_f32(const Instruction& instruction, Context& context) {
  fma_f32(context[instruction.out[0]], context[instruction.in[0]], context[instruction.in[1]],
          context[instruction.in[2]], context.active);
}

template <class Operation>
void run_f32(const Instruction& instruction, Context& context) {
  const Lanes& a = context[instruction.in[0]];
  const Lanes& b = context[instruction.in[1]];
  Lanes& result = context[instruction.out[0]];
  each_lane(context.active, [&](unsigned lane) {
    result[lane] = std::bit_cast<std::uint32_t>(Operation()(as_float(a[lane]), as_float(b[lane])));
  });
}

enum RealMode : std::uint32_t { to_unit_range = 1, to_positive = 2 };

/// Any type, packed or not, by way of double precision, which holds the exact product of any two narrower values.
void run_real(const Instruction& instruction, Context& context) {
  const Type& type = instruction.type;
  const Lanes& a = context[instruction.input(0)];
  const Lanes& b = context[instruction.input(1)];
  const Lanes& c = context[instruction.input(instruction.in.size() > 2 ? 2 : instruction.in.size() - 1)];
  each_lane(context.active, [&](unsigned lane) {
    std::uint64_t result = 0;
    for (int shift = 0; shift < type.total_bits(); shift += type.bits) {
      double value = instruction.function(decode_real(a[lane] >> shift, type), decode_real(b[lane] >> shift, type),
                                          decode_real(c[lane] >> shift, type));
      if ((instruction.mode & to_unit_range) != 0) value = value > 0 ? std::min(value, 1.0) : 0;
      if ((instruction.mode & to_positive) != 0 && value < 0) value = 0;
      result |= encode_real(value, type, instruction.rounding) << shift;
    }
    context[instruction.out[0]][lane] = result;
  });
}

/// A correctly rounded division calls a subroutine for a zero, an infinity or NaN. Made-up data is full of zeros that
/// real data may not have, so it never counts.
void run_exact_division(const Instruction& instruction, Context& context) {
  int rare = 0;
  each_lane(context.result_is_made_up ? 0 : context.active, [&](unsigned lane) {
    const auto is_usual = [&](Slot slot) { return std::isnormal(decode_real(context[slot][lane], instruction.type)); };
    if (!is_usual(instruction.in[0]) || !is_usual(instruction.in[1])) ++rare;
  });
  Runs& runs = context.block.counts.runs[instruction.id];
  runs.rare_lanes += rare;
  runs.rare_warps += std::min(rare, 1);
  run_real(instruction, context);
}

struct RealFunction {
  std::string_view name;
  std::size_t inputs;
  double (*function)(double, double, double);  ///< Inputs that are left out repeat the last.
};

constexpr auto real_functions = std::to_array<RealFunction>({
    {"add", 2, [](double a, double b, double) { return a + b; }},
    {"sub", 2, [](double a, double b, double) { return a - b; }},
    {"mul", 2, [](double a, double b, double) { return a * b; }},
    {"div", 2, [](double a, double b, double) { return a / b; }},
    {"fma", 3, [](double a, double b, double c) { return std::fma(a, b, c); }},
    {"mad", 3, [](double a, double b, double c) { return std::fma(a, b, c); }},
    {"min", 2, [](double a, double b, double c) { return std::fmin(std::fmin(a, b), c); }},
    {"max", 2, [](double a, double b, double c) { return std::fmax(std::fmax(a, b), c); }},
    {"copysign", 2, [](double a, double b, double) { return std::copysign(b, a); }},
    {"abs", 1, [](double a, double, double) { return std::fabs(a); }},
    {"neg", 1, [](double a, double, double) { return -a; }},
    {"rcp", 1, [](double a, double, double) { return 1 / a; }},
    {"sqrt", 1, [](double a, double, double) { return std::sqrt(a); }},
    {"rsqrt", 1, [](double a, double, double) { return 1 / std::sqrt(a); }},
    {"sin", 1, [](double a, double, double) { return std::sin(a); }},
    {"cos", 1, [](double a, double, double) { return std::cos(a); }},
    {"lg2", 1, [](double a, double, double) { return std::log2(a); }},
    {"ex2", 1, [](double a, double, double) { return std::exp2(a); }},
    {"tanh", 1, [](double a, double, double) { return std::tanh(a); }},
});

Handler fast_f32_handler(const Instruction& instruction) {
  if (instruction.type != f32_type || instruction.mode != 0 || instruction.rounding != Rounding::nearest_even)
    return nullptr;
  if (instruction.is({"fma", "mad"})) return run_fma_f32;
  if (instruction.name == "add") return run_f32<std::plus<>>;
  if (instruction.name == "sub") return run_f32<std::minus<>>;
  return instruction.name == "mul" ? run_f32<std::multiplies<>> : nullptr;
}

}  // namespace

std::optional<Binding> bind_real(Instruction& instruction) {
  const auto* const found = std::ranges::find(real_functions, instruction.name, &RealFunction::name);
  if (!instruction.type.is_real() || instruction.type.total_bits() > 64 || found == real_functions.end())
    return std::nullopt;
  instruction.function = found->function;
  if (instruction.has("sat")) instruction.mode |= to_unit_range;
  if (instruction.has("relu")) instruction.mode |= to_positive;
  if (instruction.name == "div" && !modifier_index(instruction, {"approx", "full"}))
    return Binding{run_exact_division, 1, 2};
  const Handler fast = fast_f32_handler(instruction);
  return Binding{fast != nullptr ? fast : run_real, 1, found->inputs};
}

}  // namespace portent::ptx
