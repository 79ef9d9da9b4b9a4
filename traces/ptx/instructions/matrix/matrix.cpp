#include "traces/ptx/instructions/matrix/matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/matrix/tile.hpp"
#include "traces/ptx/instructions/memory/access.hpp"

namespace portent::ptx {
namespace {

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
  const std::vector<Type> types = types_of(instruction);
  // The second type is that of the first factor. wmma leaves the factors' types out where they are half precision.
  MatrixWork work{types.size() > 2 ? precision_of(types[1]) : Precision::fp16,
                  2.0 * static_cast<double>(shape->m * shape->n * shape->k)};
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
  if (const std::optional<Binding> binding = bind_warp_matrix(instruction)) return binding;
  return bind_shared_matrix(instruction);
}

}  // namespace portent::ptx
