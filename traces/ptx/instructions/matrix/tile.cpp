#include "traces/ptx/instructions/matrix/tile.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace portent::ptx {

std::optional<MatrixShape> matrix_shape(const Instruction& instruction) {
  for (const std::string_view modifier : instruction.modifiers) {
    std::array<std::uint16_t, 3> shape{};
    const char* next = modifier.data();
    const char* const end = next + modifier.size();
    for (std::size_t i = 0; i < shape.size() && next != end && *next == "mnk"[i]; ++i) {
      next = std::from_chars(next + 1, end, shape[i]).ptr;
    }
    if (std::min(shape[0], shape[1]) >= 8 && shape[2] > 0 && std::ranges::max(shape) <= 256)
      return MatrixShape{shape[0], shape[1], shape[2]};
  }
  return std::nullopt;
}

std::vector<Type> types_of(const Instruction& instruction) {
  std::vector<Type> types;
  for (const std::string_view modifier : instruction.modifiers) {
    if (const std::optional<Type> type = parse_type(modifier)) types.push_back(*type);
  }
  return types;
}

Precision precision_of(const Type& type) {
  if (!type.is_real()) return Precision::int8;
  if (type.bits == 16) return type.exponent_bits == 8 ? Precision::bf16 : Precision::fp16;
  if (type.bits <= 8) return type.bits == 8 ? Precision::fp8 : Precision::fp4;
  return type.bits == 64 ? Precision::fp64 : Precision::tf32;
}

void multiply_add(const Tile& a, const Tile& b, Tile& c) {
  for (std::size_t row = 0; row < a.rows(); ++row) {
    for (std::size_t k = 0; k < a.columns; ++k) {
      const double factor = a.values[row * a.columns + k];
      for (std::size_t column = 0; column < b.columns; ++column)
        c.values[row * c.columns + column] += factor * b.values[k * b.columns + column];
    }
  }
}

double value_of_bits(std::uint64_t bits, const Type& type) {
  // Matrix units drop the bits that TF32 lacks.
  return value_of_element(type.is_real() && type.bits == 32 ? bits & ~low_bits(23 - type.mantissa_bits) : bits, type);
}

std::uint64_t bits_of_value(double value, const Type& type) {
  if (type.is_real()) return encode_real(value, type);
  return static_cast<std::int64_t>(std::fmax(std::fmin(value, 0x1p62), -0x1p62)) & low_bits(type.bits);
}

}  // namespace portent::ptx
