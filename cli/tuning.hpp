#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/common.hpp"

namespace portent {

/// What `advise` and `port` share.
struct TuningArguments : CommonArguments {
  std::optional<std::int64_t> top;
  bool keep_results = false;
};

/// The options that follow a command's own.
void add_tuning_options(TuningArguments& arguments, std::vector<Option>& options);
/// --top, or its default. Throws UsageError below 1.
std::size_t top_kernels(const TuningArguments& arguments);
/// Throws UsageError unless the specs select exactly one GPU.
Device only_device(const Catalog& catalog, const std::vector<std::string>& specs, std::string_view flag);

}  // namespace portent
