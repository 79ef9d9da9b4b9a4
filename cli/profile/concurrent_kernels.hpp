#pragma once

#include <string>

#include "traces/trace.hpp"

namespace portent {

/// Whether the kernel can end only while one on another GPU runs, so that ncu must neither replay it nor hold it back.
bool waits_for_other_gpus(const Kernel& kernel);

/// ncu's pattern for the mangled names of all other kernels than those of NCCL and NVSHMEM, and than the collectives of
/// `timed`, which may be null.
std::string ncu_kernel_filter(const Trace* timed);

}  // namespace portent
