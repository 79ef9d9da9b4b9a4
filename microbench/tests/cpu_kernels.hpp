#pragma once

#include <vector>

#include "microbench/gpu/launch.hpp"

namespace portent::microbench {

/// Runs a kernel's own source on the CPU. Throws if the launch's arguments are not the kernel's in number and type.
void execute_on_cpu(const Launch& launch, std::vector<Bytes>& buffers);

}  // namespace portent::microbench
