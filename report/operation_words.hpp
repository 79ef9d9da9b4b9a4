#pragma once

#include <string>

#include "traces/kernel.hpp"

namespace portent {

/// "fp16 gemm 4096x4096x1024"; empty for a kernel that is no library call.
std::string operation_text(const Kernel& kernel);
/// For people: "bf16 moe 888x512x3072, 4 of 128 experts, stored as fp4", or "bf16 gemm, no shape".
std::string described_operation(const Kernel& kernel);

}  // namespace portent
