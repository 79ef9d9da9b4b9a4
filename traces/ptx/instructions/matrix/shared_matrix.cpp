// wgmma and tcgen05, which read their factors from shared memory as a descriptor lays them out.

#include <cstring>

#include "traces/ptx/instructions/matrix/tile.hpp"
#include "traces/ptx/instructions/memory/access.hpp"
#include "traces/ptx/instructions/memory/phase_barrier.hpp"
#include "traces/ptx/instructions/memory/swizzle.hpp"

namespace portent::ptx {
namespace {

constexpr std::size_t tensor_lanes = 128;
constexpr std::size_t tensor_columns = 512;

struct SharedOperand {
  std::uint64_t descriptor;
  std::uint64_t span_bytes;  ///< Of its swizzle; 16 for none.
  Type type;
  bool is_transposed;  ///< Its rows are dense, and not k.

  std::uint64_t field(int bit) const { return (descriptor >> bit & low_bits(14)) * 16; }
  std::uint64_t address_of(std::size_t row, std::size_t k) const {
    const std::uint64_t leading = field(16);
    const std::uint64_t stride = field(32);
    const std::uint64_t dense = (is_transposed ? row : k) * type.bytes();
    const std::size_t other = is_transposed ? k : row;
    const bool swaps = is_transposed && span_bytes == swizzle_piece;
    return swizzled(field(0) + dense % span_bytes + dense / span_bytes * (swaps ? stride : leading) +
                        other % 8 * span_bytes + other / 8 * (swaps ? leading : stride),
                    span_bytes);
  }
};

/// Fills the rows from `first_row` on of a first factor, or the columns of a second. A descriptor that points outside
/// shared memory gives zeros, since a kernel by itself is often run with made-up ones.
void read_shared(Tile& tile, Context& context, const SharedOperand& operand, std::optional<std::size_t> first_row) {
  const std::vector<std::byte>& shared = context.block.shared;
  for (std::size_t i = 0; i < tile.values.size(); ++i) {
    const std::size_t row = i / tile.columns;
    const std::size_t column = i % tile.columns;
    const std::uint64_t address =
        first_row ? operand.address_of(*first_row + row, column) : operand.address_of(column, row);
    std::uint64_t bits = 0;
    if (address + operand.type.bytes() <= shared.size()) std::memcpy(&bits, &shared[address], operand.type.bytes());
    tile.values[i] = value_of_bits(bits, operand.type);
  }
  context.result_is_made_up |= context.block.holds_made_up[static_cast<std::size_t>(Space::shared)];
}

void negate(Tile& tile) {
  for (double& value : tile.values) value = -value;
}

/// The inputs after the first factor: its descriptor, whether to add, two signs, and which factors are transposed.
/// Each of the four warps works out its own 16 rows. The mode is the number of inputs that the first factor takes.
void run_warpgroup_product(const Instruction& instruction, Context& context) {
  const auto [m, n, k] = *matrix_shape(instruction);
  const std::vector<Type> types = types_of(instruction);
  const auto input = [&](std::size_t index) { return context.uniform(instruction, instruction.mode + index); };
  const auto operand = [](std::uint64_t descriptor, const Type& type, std::uint64_t transposes) {
    return SharedOperand{descriptor, std::array<std::uint64_t, 4>{16, 128, 64, 32}[descriptor >> 62], type,
                         transposes != 0};
  };
  const bool is_a_shared = instruction.mode == 1;
  Tile a(m / 4, k);
  Tile b(k, n);
  Tile c(m / 4, n);
  if (is_a_shared) {
    read_shared(a, context, operand(context.uniform(instruction, 0), types[1], input(4)),
                context.warp.index % 4 * a.rows());
  } else {
    read_fragment(a, context, std::span(instruction.in).first(instruction.mode), types[1],
                  factor_layout(a.rows(), types[1]));
  }
  read_shared(b, context, operand(input(0), types[2], input(is_a_shared ? 5 : 4)), std::nullopt);
  if ((number_in<std::int32_t>(input(2)) < 0) != (number_in<std::int32_t>(input(3)) < 0)) negate(a);
  if ((input(1) & 1) != 0) read_fragment(c, context, instruction.out, types[0], sum_layout(c.rows()));
  multiply_add(a, b, c);
  write_fragment(c, context, instruction.out, types[0], sum_layout(c.rows()));
}

/// An address has the lane in its upper half and the column in its lower.
std::uint32_t& tensor_word(Block& block, std::uint64_t address, std::size_t lane, std::size_t column) {
  block.tensor_memory.resize(tensor_lanes * tensor_columns);
  return block
      .tensor_memory[((address >> 16) + lane) % tensor_lanes * tensor_columns + (address + column) % tensor_columns];
}

/// What tcgen05.mma's kind and its instruction descriptor say.
struct DescribedProduct {
  DescribedProduct(const Instruction& instruction, std::uint64_t described) : bits(described) {
    kind = modifier_index(instruction, {"kind::f16", "kind::tf32", "kind::i8", "kind::f8f6f4", "kind::mxf8f6f4",
                                        "kind::mxf4", "kind::mxf4nvf4"})
               .value_or(0);
    shape = {field(24, 5) * 16, field(17, 6) * 8, std::array<std::size_t, 7>{16, 8, 32, 32, 32, 64, 64}[kind]};
  }

  std::size_t field(int first, int count) const { return bits >> first & low_bits(count); }
  /// Of the first or the second factor.
  Type factor(int which) const {
    const std::size_t code = field(7 + 3 * which, 3);
    if (kind == 2) return *parse_type(code == 0 ? "u8" : "s8");
    if (kind < 2) return *parse_type(kind == 1 ? "tf32" : code == 0 ? "f16" : "bf16");
    return *parse_type(kind > 4 ? "e2m1" : code == 1 ? "e5m2" : "e4m3");
  }
  Type sum() const { return *parse_type(std::array{"f16", "f32", "s32", "f32"}[field(4, 2)]); }
  bool has_narrow_factor() const { return field(7, 3) > 2 || field(10, 3) > 2; }

  std::uint64_t bits;
  std::uint32_t kind = 0;
  MatrixShape shape;
};

void compute_in_tensor_memory(const Instruction& instruction, Context& context, const DescribedProduct& product,
                              unsigned lane) {
  const auto input = [&](std::size_t index) { return context[instruction.input(index)][lane]; };
  const auto operand = [&](int which) {
    const std::uint64_t descriptor = input(1 + which);
    return SharedOperand{descriptor, std::array<std::uint64_t, 4>{16, 128, 64, 32}[descriptor >> 62],
                         product.factor(which), product.field(15 + which, 1) != 0};
  };
  const auto [m, n, k] = product.shape;
  Tile a(m, k);
  Tile b(k, n);
  Tile c(m, n);
  read_shared(a, context, operand(0), 0);
  read_shared(b, context, operand(1), std::nullopt);
  if (product.field(13, 1) != product.field(14, 1)) negate(a);
  multiply_add(a, b, c);
  // A mask of four registers may stand before the predicate that says whether to add.
  const bool adds = (input(instruction.in.size() > 7 ? 8 : 4) & 1) != 0;
  const Type sum = product.sum();
  for (std::size_t i = 0; i < c.values.size(); ++i) {
    std::uint32_t& word = tensor_word(context.block, input(0) + instruction.offsets[0], i / n, i % n);
    word = static_cast<std::uint32_t>(bits_of_value(c.values[i] + (adds ? value_of_bits(word, sum) : 0), sum));
  }
}

/// tcgen05.mma [sums], a, b, descriptor...; a sparse one has its metadata before the descriptor, and as many products.
void run_described_product(const Instruction& instruction, Context& context) {
  const bool is_sparse = instruction.has("sp");
  const bool is_a_shared = context.warp.frames.back().routine->slots[instruction.in[1]].bits != 32;
  each_lane(context.active, [&](unsigned lane) {
    const DescribedProduct product(instruction, context[instruction.input(is_sparse ? 4 : 3)][lane]);
    const auto [m, n, k] = product.shape;
    context.cluster.counts.described_matrix_ops[precision_of(product.factor(0))] +=
        2.0 * static_cast<double>(m * n * k);
    const bool is_plain = m == tensor_lanes && n > 0 && product.kind < 4 && !product.has_narrow_factor() &&
                          is_a_shared && !is_sparse && !modifier_index(instruction, {"cta_group::2", "ws"});
    if (is_plain) return compute_in_tensor_memory(instruction, context, product, lane);
    context.cluster.counts.remark(Remark::uncomputed_product, instruction.line);
  });
}

/// tcgen05.ld and tcgen05.st in the shape 32x32b: each thread has a lane, and each register a column.
void run_tensor_memory_access(const Instruction& instruction, Context& context) {
  const bool is_store = instruction.has("st");
  const std::span<const Slot> slots = is_store ? std::span(instruction.in).subspan(1) : std::span(instruction.out);
  const std::uint64_t address = context.uniform(instruction, 0) + instruction.offsets[0];
  context.result_is_made_up |= context.block.holds_made_up[static_cast<std::size_t>(Space::shared)];
  each_lane(context.active, [&](unsigned lane) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      std::uint32_t& word = tensor_word(context.block, address, lane, i);
      if (is_store) word = static_cast<std::uint32_t>(context[slots[i]][lane]);
      if (!is_store) context[slots[i]][lane] = word;
    }
  });
}

void run_tensor_allocation(const Instruction& instruction, Context& context) {
  std::uint32_t& taken = context.block.tensor_columns_taken;
  std::uint32_t address = taken % tensor_columns;
  taken += static_cast<std::uint32_t>(context.uniform(instruction, 1));
  move_range(instruction, context, {Direction::store, Space::shared},
             (context.uniform(instruction, 0) + instruction.offsets[0]) % window_bytes,
             std::as_writable_bytes(std::span(&address, 1)));
}

/// Products end at once here, so the barrier hears of it at once.
void run_commit(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) {
    each_receiver(instruction, context[instruction.input(1)][lane], [&](auto there) {
      arrive_at(instruction, context, there(context[instruction.in[0]][lane] + instruction.offsets[0]));
    });
  });
}

Binding count_only(Instruction& instruction) {
  instruction.support = Support::counted;
  return {give_zeros};
}

Binding bind_warpgroup(Instruction& instruction) {
  if (!instruction.has("mma_async")) return {give_zeros};
  const std::optional<MatrixShape> shape = matrix_shape(instruction);
  const std::vector<Type> types = types_of(instruction);
  const auto is_plain = [](const Type& type) { return type.bits >= 8 && type.bits <= 32 && type.packed == 1; };
  if (!shape || shape->m != 64 || types.size() != 3 || !std::ranges::all_of(types, is_plain) || instruction.has("sp"))
    return count_only(instruction);
  // With a descriptor there are 3, 5 or 7 inputs. Four registers in its place make 6, 8 or, with one flag less, 9.
  instruction.mode = instruction.in.size() == 6 || instruction.in.size() > 7 ? 4 : 1;
  return {run_warpgroup_product, 1, 3};
}

}  // namespace

std::optional<Binding> bind_shared_matrix(Instruction& instruction) {
  if (instruction.name == "wgmma") return bind_warpgroup(instruction);
  if (instruction.name != "tcgen05") return std::nullopt;
  if (instruction.has("mma")) return Binding{run_described_product, 0, 4};
  if (instruction.has("commit")) return Binding{run_commit, 0, 1};
  if (instruction.has("alloc")) return Binding{run_tensor_allocation, 0, 2};
  if (!modifier_index(instruction, {"ld", "st", "cp", "shift"})) return Binding{give_zeros};
  const bool is_plain = instruction.has("32x32b") && !modifier_index(instruction, {"pack::16b", "unpack::16b", "red"});
  return is_plain ? Binding{run_tensor_memory_access, 0, 1} : count_only(instruction);
}

}  // namespace portent::ptx
