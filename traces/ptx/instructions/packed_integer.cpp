#include <algorithm>
#include <array>
#include <cstdlib>

#include "traces/ptx/instructions/bind.hpp"

namespace portent::ptx {
namespace {

/// The mode is the operation's position here.
constexpr auto packed_operations = std::to_array<std::string_view>({"add", "sub", "min", "max", "absdiff", "avrg"});

std::int64_t packed_result(std::uint32_t operation, std::int64_t a, std::int64_t b) {
  return std::array{
      a + b, a - b, std::min(a, b), std::max(a, b), std::abs(a - b), (a + b + (a + b >= 0 ? 1 : 0)) >> 1}[operation];
}

/// Two or four integers in a register: add.s16x2 and its kin, and video instructions such as vabsdiff4, which can sum
/// their results onto a third input.
void run_packed_integers(const Instruction& instruction, Context& context) {
  const int bits = instruction.name.ends_with('4') ? 8 : 16;
  const Width from(Type{instruction.source_type.kind, bits});
  const Width to(Type{instruction.type.kind, bits});
  const bool sums = instruction.has("add");
  const bool clamps = instruction.has("sat");
  const bool drops_negative = instruction.has("relu");
  each_lane(context.active, [&](unsigned lane) {
    std::uint64_t result = sums ? context[instruction.input(2)][lane] : 0;
    for (int shift = 0; shift < 32; shift += bits) {
      const auto element = [&](Slot slot) {
        return static_cast<std::int64_t>(from.extend(context[slot][lane] >> shift));
      };
      std::int64_t value = packed_result(instruction.mode, element(instruction.in[0]), element(instruction.in[1]));
      if (clamps)
        value = std::clamp(value, -static_cast<std::int64_t>(to.sign), static_cast<std::int64_t>(to.mask ^ to.sign));
      if (drops_negative) value = std::max<std::int64_t>(value, 0);
      result += sums ? value : (value & to.mask) << shift;
    }
    context[instruction.out[0]][lane] = result & low_bits(32);
  });
}

}  // namespace

std::optional<Binding> bind_packed_integer(Instruction& instruction) {
  std::string_view name = instruction.name;
  const bool is_video = name.starts_with('v') && (name.ends_with('2') || name.ends_with('4'));
  if (is_video) name = name.substr(1, name.size() - 2);
  const auto* const found = std::ranges::find(packed_operations, name);
  if (found == packed_operations.end() || instruction.type.is_real() || (!is_video && instruction.type.packed != 2))
    return std::nullopt;
  instruction.mode = static_cast<std::uint32_t>(found - packed_operations.begin());
  return Binding{run_packed_integers, 1, 2};
}

}  // namespace portent::ptx
