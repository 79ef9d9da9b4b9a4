#include "cli/profile/concurrent_kernels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <string_view>

#include "traces/import/kernels/kernel_signature.hpp"

namespace portent {
namespace {

constexpr std::array<std::string_view, 2> concurrent_libraries{"nccl", "nvshmem"};

bool is_of_concurrent_library(const Kernel& kernel) {
  return std::ranges::any_of(concurrent_libraries,
                             [&](std::string_view library) { return kernel.name.find(library) != std::string::npos; });
}

// A mangled name has the function's after its length. Empty for a name that cannot stand in a pattern.
std::string mangled_part(const Kernel& kernel) {
  const std::string function = signature_of(kernel.name).function;
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (function.empty() || !std::ranges::all_of(function, is_plain)) return {};
  return function == kernel.name ? function : fmt::format("{}{}", function.size(), function);
}

}  // namespace

bool waits_for_other_gpus(const Kernel& kernel) { return communicates(kernel) || is_of_concurrent_library(kernel); }

std::string ncu_kernel_filter(const Trace* timed) {
  std::set<std::string> parts(concurrent_libraries.begin(), concurrent_libraries.end());
  if (timed != nullptr) {
    for (const Kernel& kernel : timed->kernels) {
      if (waits_for_other_gpus(kernel) && !is_of_concurrent_library(kernel)) parts.insert(mangled_part(kernel));
    }
  }
  parts.erase("");
  return fmt::format("regex:^(?!.*({}))", fmt::join(parts, "|"));
}

}  // namespace portent
