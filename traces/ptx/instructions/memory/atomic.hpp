#pragma once

#include <cstdint>
#include <optional>

#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

/// The mode for the operation of an atomic or a warp reduction; nothing if the instruction names none.
std::optional<std::uint32_t> combination_of(const Instruction& instruction);
/// What that operation makes of an old value and the operands.
std::uint64_t combine(const Instruction& instruction, std::uint64_t old, std::uint64_t b, std::uint64_t c);

}  // namespace portent::ptx
