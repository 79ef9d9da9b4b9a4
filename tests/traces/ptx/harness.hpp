#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "traces/ptx/emulate.hpp"

namespace portent::test {

/// A kernel `k` around `body`, which starts on line 20. It has two pointers, in %out and %in, and the registers %p, %h,
/// %r, %d, %f and %g (predicates, 16, 32 and 64 bits, float and double), with the thread's x in %t, the block's in %b,
/// and the index in the grid in %i. `tile` is 8 KiB of shared memory.
std::string kernel_around(std::string_view body);
inline constexpr std::size_t first_body_line = 20;

ptx::Emulation emulate_text(const std::string& text, const ptx::EmulationRequest& request);
/// With buffers of 1 MiB: zeros in %out and a ramp of integers in %in.
ptx::Emulation emulate_body(std::string_view body, std::int64_t threads = 32, std::int64_t blocks = 1);
Work work_of_body(std::string_view body, std::int64_t threads = 32, std::int64_t blocks = 1);
/// What `body` leaves in %d1 in each thread.
std::vector<std::uint64_t> values_of(std::string_view body, std::int64_t threads = 1);
/// The message with which emulating `body` fails.
std::string failure_of(std::string_view body, std::int64_t threads = 32);

/// The path of a file in cuda/.
std::string cuda_source(std::string_view name);

}  // namespace portent::test
