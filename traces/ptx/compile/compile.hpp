#pragma once

#include <string>
#include <vector>

namespace portent::ptx {

/// By its ending: .cu, .hip, or one of C++.
bool is_gpu_source(const std::string& path);

/// Both run nvcc with these further options, and throw Error if it is missing or fails. HIP is compiled as CUDA.
std::string compile_to_ptx(const std::string& source, const std::vector<std::string>& options);
/// Builds a program in `folder` for `portent emulate`, with PTX for this architecture ("sm_90"), and gives its path.
std::string build_program(const std::vector<std::string>& sources, const std::vector<std::string>& options,
                          const std::string& architecture, const std::string& folder);

}  // namespace portent::ptx
