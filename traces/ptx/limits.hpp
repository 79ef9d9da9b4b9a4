#pragma once

#include <cstddef>
#include <cstdint>

#include "traces/kernel.hpp"

namespace portent::ptx {

inline constexpr Dim3 largest_grid{2147483647, 65535, 65535};
inline constexpr Dim3 largest_block{1024, 1024, 64};
inline constexpr std::size_t max_text_bytes = std::size_t{256} << 20;
/// Of braces in operands, initialisers and function bodies, and of loops.
inline constexpr int max_nesting = 128;
inline constexpr std::uint64_t max_buffer_bytes = std::uint64_t{1} << 39;
/// A buffer that is held in memory whole: an initialised variable or a file.
inline constexpr std::uint64_t max_stored_bytes = std::uint64_t{2} << 30;
inline constexpr std::uint64_t max_written_bytes = std::uint64_t{2} << 30;
inline constexpr std::size_t max_shared_bytes = std::size_t{1} << 20;
/// CUDA's own limits for a thread's stack and a kernel's parameters.
inline constexpr std::size_t max_local_bytes = std::size_t{512} << 10;
inline constexpr std::size_t max_parameter_bytes = 32764;
inline constexpr std::size_t max_call_depth = 256;
/// Registers of all the calls in progress in one warp.
inline constexpr std::size_t max_live_slots = std::size_t{1} << 18;
/// Of the blocks that one thread of the emulator holds while they wait for others.
inline constexpr double max_resident_bytes = 1 << 30;
/// Blocks in a cluster.
inline constexpr double max_cluster_blocks = 16;
/// Warp instructions of one block.
inline constexpr std::int64_t default_budget = 20'000'000;

}  // namespace portent::ptx
