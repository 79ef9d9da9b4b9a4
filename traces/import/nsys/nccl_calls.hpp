#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "traces/import/sqlite/cupti_rows.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// A global id of Nsight Systems holds the thread in its low 24 bits.
inline std::int64_t nsys_process(std::optional<std::int64_t> global_id) { return global_id.value_or(0) >> 24; }

/// By the process and the correlation id of the call that launched the collective's kernel.
using NcclCalls = std::map<std::pair<std::int64_t, std::int64_t>, Operation>;

/// From the payloads of NCCL's own NVTX ranges. `strings` is the table StringIds.
NcclCalls read_nccl_calls(const Database& database, const StringTable& strings);

}  // namespace portent
