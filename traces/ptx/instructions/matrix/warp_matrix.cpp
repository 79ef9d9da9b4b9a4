// mma and wmma, whose operands lie in the registers of one warp.

#include <algorithm>
#include <cstring>

#include "traces/ptx/instructions/matrix/tile.hpp"
#include "traces/ptx/instructions/memory/access.hpp"

namespace portent::ptx {
namespace {

struct Product {
  MatrixShape shape;
  Type a;
  Type b;
  Type c;
  std::array<std::size_t, 3> registers{};  ///< Of those three.
};

std::size_t registers_for(std::size_t elements, const Type& type) {
  return elements / warp_lanes / elements_in_register(type);
}

/// wmma leaves the factors' types out where they are half precision, and then has eight registers for each.
std::optional<Product> product_of(const Instruction& instruction) {
  const std::optional<MatrixShape> shape = matrix_shape(instruction);
  const std::vector<Type> types = types_of(instruction);
  if (!shape || (types.size() != 2 && types.size() != 4)) return std::nullopt;
  const bool is_short = types.size() == 2;
  Product product{*shape, is_short ? *parse_type("f16") : types[1], is_short ? *parse_type("f16") : types[2],
                  types.back()};
  product.registers = {is_short ? 8 : registers_for(shape->m * shape->k, product.a),
                       is_short ? 8 : registers_for(shape->k * shape->n, product.b),
                       registers_for(shape->m * shape->n, product.c)};
  const auto [a, b, c] = product.registers;
  const bool is_plain = std::ranges::all_of(
      types, [](const Type& type) { return type.packed == 1 && type.bits >= 4 && type.bits <= 64; });
  return is_plain && a + b + c == instruction.in.size() && a * b * c != 0 ? std::optional(product) : std::nullopt;
}

/// Of wmma's factors, which the ISA leaves open: row by row, and round again while there are registers.
auto opaque_layout(const Tile& tile, std::size_t elements_of_lane) {
  return [=, columns = tile.columns](unsigned lane, std::size_t i) {
    const std::size_t place = lane * elements_of_lane + i;
    return std::pair(place / columns, place % columns);
  };
}

void run_product(const Instruction& instruction, Context& context) {
  const Product product = *product_of(instruction);
  const auto [m, n, k] = product.shape;
  const std::span<const Slot> a_slots = std::span(instruction.in).first(product.registers[0]);
  const std::span<const Slot> b_slots = std::span(instruction.in).subspan(a_slots.size(), product.registers[1]);
  Tile a(m, k);
  Tile b(k, n);
  Tile c(m, n);
  if (instruction.name == "wmma") {
    read_fragment(a, context, a_slots, product.a, opaque_layout(a, a_slots.size() * elements_in_register(product.a)));
    read_fragment(b, context, b_slots, product.b, opaque_layout(b, b_slots.size() * elements_in_register(product.b)));
  } else {
    read_fragment(a, context, a_slots, product.a, factor_layout(m, product.a));
    read_fragment(b, context, b_slots, product.b,
                  [transposed = factor_layout(8, product.b)](unsigned lane, std::size_t i) {
                    const auto [column, row] = transposed(lane, i);
                    return std::pair(row, column);
                  });
  }
  read_fragment(c, context, std::span(instruction.in).last(product.registers[2]), product.c, sum_layout(m));
  multiply_add(a, b, c);
  if (instruction.has("satfinite") && !instruction.type.is_real()) {
    for (double& value : c.values) value = std::clamp(value, -0x1p31, 0x1p31 - 1);
  }
  write_fragment(c, context, instruction.out, instruction.type, sum_layout(m));
}

/// Moves the bytes of a tile whose lines lie `stride` elements apart, in as few requests as a warp can.
void move_lines(const Instruction& instruction, Context& context, std::span<std::byte> bytes, std::size_t line_bytes,
                std::uint64_t stride) {
  const Direction direction = instruction.has("store") ? Direction::store : Direction::load;
  const std::uint64_t start = context.uniform(instruction, 0) + instruction.offsets[0];
  const std::uint64_t step = stride * instruction.type.bits / 8;
  const std::size_t size = std::size_t{1}
                           << std::countr_zero(start | step | line_bytes | 16 |
                                               std::bit_floor(std::max<std::size_t>(bytes.size() / warp_lanes, 1)));
  for (std::size_t done = 0; done + size * warp_lanes <= bytes.size(); done += size * warp_lanes) {
    Lanes offsets;
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      offsets[lane] = (done + lane * size) / line_bytes * step + (done + lane * size) % line_bytes;
    const Access access(instruction, context, {direction, instruction.space, size, all_lanes}, offsets, start);
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      direction == Direction::load ? access.read(lane, &bytes[done + lane * size])
                                   : access.write(lane, &bytes[done + lane * size]);
  }
}

/// wmma.load and wmma.store. The mode says whether the last input is a stride.
void run_tile_access(const Instruction& instruction, Context& context) {
  const auto [m, n, k] = *matrix_shape(instruction);
  const Type& type = instruction.type;
  const bool is_factor = instruction.has("a") || instruction.has("b");
  const bool by_columns = instruction.has("col");
  const bool is_store = instruction.has("store");
  Tile tile(instruction.has("b") ? k : m, instruction.has("a") ? k : n);
  const std::size_t line = by_columns ? tile.rows() : tile.columns;
  const auto bit_of = [&](std::size_t i) {
    return (by_columns ? i % tile.columns * line + i / tile.columns : i) * type.bits;
  };
  const std::size_t size = tile.values.size() * type.bits / 8;
  std::vector<std::byte> bytes(size + sizeof(std::uint64_t));

  if (is_store) {
    read_fragment(tile, context, std::span(instruction.in).subspan(1, instruction.in.size() - 1 - instruction.mode),
                  type, sum_layout(m));
    for (std::size_t i = 0; i < tile.values.size(); ++i) {
      const std::uint64_t bits = bits_of_value(tile.values[i], type);
      std::memcpy(&bytes[bit_of(i) / 8], &bits, type.bytes());
    }
  }
  move_lines(instruction, context, std::span(bytes).first(size), std::max<std::size_t>(line * type.bits / 8, 1),
             instruction.mode != 0 ? context.uniform(instruction, instruction.in.size() - 1) & low_bits(32) : line);
  if (is_store) return;
  for (std::size_t i = 0; i < tile.values.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[bit_of(i) / 8], sizeof bits);
    // Programs round the elements of a TF32 fragment themselves.
    tile.values[i] = value_of_bits(bits >> bit_of(i) % 8, type.is_real() && type.bits == 32 ? f32_type : type);
  }
  const Type& held = type.is_real() && type.bits == 32 ? f32_type : type;
  if (is_factor)
    return write_fragment(tile, context, instruction.out, held,
                          opaque_layout(tile, instruction.out.size() * elements_in_register(type)));
  write_fragment(tile, context, instruction.out, held, sum_layout(m));
}

void run_transpose(const Instruction& instruction, Context& context) {
  const Type element{Kind::unsigned_integer, 16};
  Tile tile(8, 8);
  read_fragment(tile, context, std::span(instruction.in).first(1), element, sum_layout(8));
  write_fragment(tile, context, std::span(instruction.out).first(1), element, [](unsigned lane, std::size_t i) {
    const auto [row, column] = sum_layout(8)(lane, i);
    return std::pair(column, row);
  });
}

}  // namespace

std::optional<Binding> bind_warp_matrix(Instruction& instruction) {
  if (instruction.name == "movmatrix") return Binding{run_transpose, 1, 1};
  if (!instruction.is({"mma", "wmma"})) return std::nullopt;
  const Type& type = instruction.type;
  if (instruction.name == "wmma" && !instruction.has("mma") && matrix_shape(instruction) && type.bits >= 1 &&
      type.bits <= 64 && type.packed == 1) {
    // After the address come 2, 4 or 8 registers of a store, so a stride makes the inputs even.
    instruction.mode = instruction.in.size() % 2 == 0 ? 1 : 0;
    return Binding{run_tile_access, 0, 1};
  }
  // Left are sparse and scaled products, those of single bits, and Volta's four products in one warp.
  if (product_of(instruction) && !modifier_index(instruction, {"sp", "sp::ordered_metadata", "kind::f8f6f4"}))
    return Binding{run_product, 1, 3};
  instruction.support = Support::counted;
  return Binding{give_zeros};
}

}  // namespace portent::ptx
