#include "traces/ptx/instructions/matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "traces/ptx/instructions/access.hpp"
#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

using MatrixShape = std::array<std::uint16_t, 3>;

/// From a modifier such as "m16n8k16".
std::optional<MatrixShape> matrix_shape(const Instruction& instruction) {
  for (const std::string_view modifier : instruction.modifiers) {
    MatrixShape shape{};
    const char* next = modifier.data();
    const char* const end = next + modifier.size();
    for (std::size_t i = 0; i < shape.size() && next != end && *next == "mnk"[i]; ++i) {
      next = std::from_chars(next + 1, end, shape[i]).ptr;
    }
    if (std::ranges::min(shape) > 0 && std::ranges::max(shape) <= 256) return shape;
  }
  return std::nullopt;
}

Precision precision_of(const Type& type) {
  if (!type.is_real()) return Precision::int8;
  if (type.bits == 16) return type.exponent_bits == 8 ? Precision::bf16 : Precision::fp16;
  if (type.bits <= 8) return type.bits == 8 ? Precision::fp8 : Precision::fp4;
  return type.bits == 64 ? Precision::fp64 : Precision::tf32;
}

/// wmma.load and wmma.store. The tile's bytes are requested, row by row; which lane gets which is not defined.
void run_tile_access(const Instruction& instruction, Context& context) {
  const auto [m, n, k] = *matrix_shape(instruction);
  std::uint64_t rows = instruction.has("b") ? k : m;
  std::uint64_t columns = instruction.has("a") ? k : n;
  if (instruction.has("col")) std::swap(rows, columns);
  const bool is_store = instruction.has("store");
  const std::uint64_t row_bytes = std::max<std::uint64_t>(columns * instruction.type.bits / 8, 1);
  const std::size_t size = std::bit_floor(std::clamp<std::uint64_t>(rows * row_bytes / warp_lanes, 1, 16));
  const bool has_stride = instruction.in.size() > 1 && (!is_store || instruction.mode != 0);
  const unsigned leader = first_lane(context.active);
  const std::uint64_t stride = has_stride ? context[instruction.in.back()][leader] & low_bits(32) : columns;
  for (std::uint64_t done = 0; done < rows * row_bytes; done += size * warp_lanes) {
    Lanes offsets{};
    for (unsigned lane = 0; lane < warp_lanes; ++lane) {
      const std::uint64_t byte = done + lane * size;
      offsets[lane] = byte / row_bytes * stride * instruction.type.bits / 8 + byte % row_bytes;
    }
    const Access access(instruction, context,
                        {is_store ? Direction::store : Direction::load, instruction.space, size, context.active},
                        offsets, context[instruction.in[0]][leader] + instruction.offsets[0]);
  }
  give_zeros(instruction, context);
}

/// ldmatrix and stmatrix. Eight lanes give the rows of each 8 x 8 matrix; the mode is the number of matrices.
void run_matrix_rows(const Instruction& instruction, Context& context) {
  using Row = std::array<std::uint16_t, 8>;
  const bool is_store = instruction.name == "stmatrix";
  const bool transposes = instruction.has("trans");
  const Mask lanes = context.active & static_cast<Mask>(low_bits(8 * static_cast<int>(instruction.mode)));
  const Access access(instruction, context,
                      {is_store ? Direction::store : Direction::load, instruction.space, sizeof(Row), lanes},
                      context[instruction.in[0]], instruction.offsets[0]);
  std::array<Row, warp_lanes> rows{};
  each_lane(lanes, [&](unsigned lane) { access.read(lane, std::as_writable_bytes(std::span(rows[lane])).data()); });
  for (unsigned matrix = 0; matrix < instruction.mode; ++matrix) {
    Lanes& values = context[is_store ? instruction.in[1 + matrix] : instruction.out[matrix]];
    const auto element = [&](unsigned row, unsigned column) -> std::uint16_t& {
      return transposes ? rows[8 * matrix + column][row] : rows[8 * matrix + row][column];
    };
    each_lane(context.active, [&](unsigned lane) {
      std::uint16_t& low = element(lane / 4, lane % 4 * 2);
      std::uint16_t& high = element(lane / 4, lane % 4 * 2 + 1);
      if (is_store) {
        low = static_cast<std::uint16_t>(values[lane]);
        high = static_cast<std::uint16_t>(values[lane] >> 16);
      } else {
        values[lane] = low | (std::uint64_t{high} << 16);
      }
    });
  }
  each_lane(is_store ? lanes : 0,
            [&](unsigned lane) { access.write(lane, std::as_bytes(std::span(rows[lane])).data()); });
}

}  // namespace

std::optional<MatrixWork> matrix_work(const Instruction& instruction) {
  const bool multiplies = instruction.name == "mma" || instruction.has("mma") || instruction.has("mma_async");
  const std::optional<MatrixShape> shape = multiplies ? matrix_shape(instruction) : std::nullopt;
  if (!shape) return std::nullopt;
  std::vector<Type> types;
  for (const std::string_view modifier : instruction.modifiers) {
    if (const std::optional<Type> type = parse_type(modifier)) types.push_back(*type);
  }
  // The second type is that of the first factor. wmma leaves the factors' types out where they are half precision.
  MatrixWork work{types.size() > 2 ? precision_of(types[1]) : Precision::fp16,
                  2.0 * (*shape)[0] * (*shape)[1] * (*shape)[2]};
  if (instruction.name == "wgmma") work.operations /= 4;  // Four warps share it.
  if (instruction.name == "mma" && instruction.has("m8n8k4") && work.precision == Precision::fp16) work.operations *= 4;
  if (instruction.has("sp") || instruction.has("sp::ordered_metadata")) work.operations /= 2;  // Zeros are skipped.
  return work;
}

std::optional<Binding> bind_matrix(Instruction& instruction) {
  if (instruction.is({"ldmatrix", "stmatrix"}) && instruction.has("m8n8")) {
    instruction.mode = 1U << modifier_index(instruction, {"x1", "x2", "x4"}).value_or(0);
    if (instruction.name == "stmatrix") return Binding{run_matrix_rows, 0, 1 + std::size_t{instruction.mode}};
    return Binding{run_matrix_rows, instruction.mode, 1};
  }
  if (!instruction.is({"wmma", "mma", "wgmma", "movmatrix"})) return std::nullopt;
  instruction.support = Support::counted;
  if (instruction.name != "wmma" || instruction.has("mma") || !matrix_shape(instruction)) return Binding{give_zeros};
  // After the address come 2, 4 or 8 registers of a store, so a stride makes the inputs even.
  instruction.mode = instruction.in.size() % 2 == 0 ? 1 : 0;
  return Binding{run_tile_access, 0, 1};
}

}  // namespace portent::ptx
