#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

/// Single or double precision, rounded to nearest, for a function that vector instructions can do.
template <class Real, class Function>
PORTENT_VECTORISED void run_plain(const Instruction& instruction, Context& context) {
  const Lanes& a = context[instruction.input(0)];
  const Lanes& b = context[instruction.input(1)];
  const Lanes& c = context[instruction.input(2)];
  set_lanes(context[instruction.out[0]], context.active, [&](unsigned lane) {
    return bits_of(Function()(number_in<Real>(a[lane]), number_in<Real>(b[lane]), number_in<Real>(c[lane])));
  });
}

/// The multiply-add of single precision that rounds down, with which every exponential starts.
PORTENT_VECTORISED void run_fma_down(const Instruction& instruction, Context& context) {
  const Lanes& a = context[instruction.in[0]];
  const Lanes& b = context[instruction.in[1]];
  const Lanes& c = context[instruction.in[2]];
  set_lanes(context[instruction.out[0]], context.active, [&](unsigned lane) {
    const double exact = double{number_in<float>(a[lane])} * number_in<float>(b[lane]) + number_in<float>(c[lane]);
    const std::uint64_t nearest = bits_of(static_cast<float>(exact));
    return nearest + (all_bits_if(static_cast<float>(exact) > exact) & (2 * (nearest >> 31) - 1));
  });
}

/// A special function of single precision.
void run_special(const Instruction& instruction, Context& context) {
  const Lanes& a = context[instruction.in[0]];
  Lanes& result = context[instruction.out[0]];
  each_lane(context.active, [&](unsigned lane) {
    result[lane] = bits_of(static_cast<float>(instruction.function(number_in<float>(a[lane]), 0, 0)));
  });
}

enum RealMode : std::uint32_t { to_unit_range = 1, to_positive = 2, keeps_nan = 4 };

/// Any type, packed or not, by way of double precision, which holds the exact product of any two narrower values.
void run_real(const Instruction& instruction, Context& context) {
  const Type& type = instruction.type;
  const Lanes& a = context[instruction.input(0)];
  const Lanes& b = context[instruction.input(1)];
  const Lanes& c = context[instruction.input(instruction.in.size() > 2 ? 2 : instruction.in.size() - 1)];
  each_lane(context.active, [&](unsigned lane) {
    std::uint64_t result = 0;
    for (int shift = 0; shift < type.total_bits(); shift += type.bits) {
      const double x = decode_real(a[lane] >> shift, type);
      const double y = decode_real(b[lane] >> shift, type);
      const double z = decode_real(c[lane] >> shift, type);
      double value = instruction.function(x, y, z);
      if ((instruction.mode & keeps_nan) != 0 && (std::isnan(x) || std::isnan(y) || std::isnan(z)))
        value = std::numeric_limits<double>::quiet_NaN();
      if ((instruction.mode & to_unit_range) != 0) value = value > 0 ? std::min(value, 1.0) : 0;
      if ((instruction.mode & to_positive) != 0 && value < 0) value = 0;
      result |= encode_real(value, type, instruction.rounding) << shift;
    }
    context[instruction.out[0]][lane] = result;
  });
}

template <class Real>
PORTENT_VECTORISED Mask lanes_not_normal(const Lanes& a, const Lanes& b) {
  std::uint64_t rare = 0;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    const auto is_normal = [](std::uint64_t bits) {
      const double size = std::fabs(number_in<Real>(bits));
      return all_bits_if(size >= std::numeric_limits<Real>::min()) &
             all_bits_if(size <= std::numeric_limits<Real>::max());
    };
    rare |= ~(is_normal(a[lane]) & is_normal(b[lane])) & lane_bits[lane];
  }
  return static_cast<Mask>(rare);
}

/// A correctly rounded division calls a subroutine for a zero, an infinity or NaN. Made-up data is full of zeros that
/// real data may not have, so it never counts.
template <class Real, Handler Divide>
void run_exact_division(const Instruction& instruction, Context& context) {
  const Mask rare = context.result_is_made_up ? 0
                                              : context.active & lanes_not_normal<Real>(context[instruction.in[0]],
                                                                                        context[instruction.in[1]]);
  if (rare != 0) {
    Runs& runs = context.cluster.counts.runs[instruction.id];
    runs.rare_lanes += lane_count(rare);
    runs.rare_warps += 1;
  }
  (instruction.rounding == Rounding::nearest_even ? Divide : run_real)(instruction, context);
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

template <class Real>
Handler plain_handler(const Instruction& instruction) {
  const auto plain = []<class Function>(Function) -> Handler { return run_plain<Real, Function>; };
  const std::string_view name = instruction.name;
  if (name == "div") {
    const auto divide = [](Real a, Real b, Real) { return a / b; };
    const bool is_exact = !modifier_index(instruction, {"approx", "full"});
    return is_exact ? run_exact_division<Real, run_plain<Real, decltype(divide)>> : plain(divide);
  }
  const bool is_fma = instruction.is({"fma", "mad"});
  if (is_fma && sizeof(Real) == sizeof(float) && instruction.rounding == Rounding::down) return run_fma_down;
  if (instruction.rounding != Rounding::nearest_even && sizeof(Real) == sizeof(float)) return run_real;
  if (is_fma) return plain([](Real a, Real b, Real c) { return std::fma(a, b, c); });
  if (name == "add") return plain([](Real a, Real b, Real) { return a + b; });
  if (name == "sub") return plain([](Real a, Real b, Real) { return a - b; });
  if (name == "mul") return plain([](Real a, Real b, Real) { return a * b; });
  if (name == "neg") return plain([](Real a, Real, Real) { return -a; });
  if (name == "abs") return plain([](Real a, Real, Real) { return std::fabs(a); });
  if (name == "rcp") return plain([](Real a, Real, Real) { return 1 / a; });
  if (name == "sqrt") return plain([](Real a, Real, Real) { return std::sqrt(a); });
  if (instruction.in.size() == 2 && name == "min")
    return plain([](Real a, Real b, Real) { return a < b || std::isnan(b) ? a : b; });
  if (instruction.in.size() == 2 && name == "max")
    return plain([](Real a, Real b, Real) { return a > b || std::isnan(b) ? a : b; });
  return instruction.in.size() == 1 && sizeof(Real) == sizeof(float) ? run_special : run_real;
}

}  // namespace

std::optional<Binding> bind_real(Instruction& instruction) {
  const auto* const found = std::ranges::find(real_functions, instruction.name, &RealFunction::name);
  if (!instruction.type.is_real() || instruction.type.total_bits() > 64 || found == real_functions.end())
    return std::nullopt;
  if (instruction.has("xorsign") || instruction.has("abs")) return std::nullopt;
  instruction.function = found->function;
  if (instruction.has("NaN")) instruction.mode |= keeps_nan;
  if (instruction.has("sat")) instruction.mode |= to_unit_range;
  if (instruction.has("relu")) instruction.mode |= to_positive;
  if (instruction.mode == 0 && instruction.type == f32_type)
    return Binding{plain_handler<float>(instruction), 1, found->inputs};
  if (instruction.mode == 0 && instruction.type == f64_type)
    return Binding{plain_handler<double>(instruction), 1, found->inputs};
  return Binding{run_real, 1, found->inputs};
}

}  // namespace portent::ptx
