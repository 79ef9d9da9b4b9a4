#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/precision.hpp"
#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {

struct MatrixShape {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
};

/// From a modifier such as "m16n8k16".
std::optional<MatrixShape> matrix_shape(const Instruction& instruction);
/// Those among the modifiers, in order.
std::vector<Type> types_of(const Instruction& instruction);
Precision precision_of(const Type& type);

/// An operand of a matrix instruction. Double precision holds every element and every product exactly, but FP64's.
struct Tile {
  Tile(std::size_t row_count, std::size_t column_count) : columns(column_count), values(row_count * column_count) {}

  std::size_t rows() const { return values.size() / columns; }
  double& operator[](std::pair<std::size_t, std::size_t> at) {
    return values[at.first % rows() * columns + at.second % columns];
  }

  std::size_t columns;
  std::vector<double> values;
};

/// c += a b
void multiply_add(const Tile& a, const Tile& b, Tile& c);

double value_of_bits(std::uint64_t bits, const Type& type);
std::uint64_t bits_of_value(double value, const Type& type);

/// Elements in one register.
inline std::size_t elements_in_register(const Type& type) { return type.bits >= 32 ? 1 : 32 / type.bits; }

/// A layout gives the row and the column of a lane's i-th element.
template <class Layout>
void read_fragment(Tile& tile, const Context& context, std::span<const Slot> slots, const Type& type, Layout layout) {
  const std::size_t packed = elements_in_register(type);
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    for (std::size_t i = 0; i < slots.size() * packed; ++i)
      tile[layout(lane, i)] = value_of_bits(context[slots[i / packed]][lane] >> (i % packed * type.bits), type);
  }
}

template <class Layout>
void write_fragment(Tile& tile, const Context& context, std::span<const Slot> slots, const Type& type, Layout layout) {
  const std::size_t packed = elements_in_register(type);
  each_lane(context.active, [&](unsigned lane) {
    for (std::size_t i = 0; i < slots.size() * packed; ++i) {
      std::uint64_t& bits = context[slots[i / packed]][lane];
      bits = (i % packed == 0 ? 0 : bits) | bits_of_value(tile[layout(lane, i)], type) << (i % packed * type.bits);
    }
  });
}

/// Of sums, in squares of 8 x 8 that follow each other down the rows.
inline auto sum_layout(std::size_t rows) {
  return [squares = rows / 8](unsigned lane, std::size_t i) {
    return std::pair(lane / 4 + i / 2 % squares * 8, std::size_t{lane} % 4 * 2 + i % 2 + i / 2 / squares * 8);
  };
}

/// Of a first factor of 8 or 16 rows, or of the transpose of a second factor.
inline auto factor_layout(std::size_t rows, const Type& type) {
  return [squares = rows / 8, packed = elements_in_register(type)](unsigned lane, std::size_t i) {
    return std::pair(lane / 4 + i / packed % squares * 8, (i / packed / squares * 4 + lane % 4) * packed + i % packed);
  };
}

/// For the families of matrix instructions.
std::optional<Binding> bind_warp_matrix(Instruction& instruction);
std::optional<Binding> bind_shared_matrix(Instruction& instruction);

}  // namespace portent::ptx
