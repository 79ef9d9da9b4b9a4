#pragma once

#include <optional>
#include <string>

#include "cli/profile/passes.hpp"
#include "cli/profile/toolchain.hpp"
#include "traces/import/import.hpp"

namespace portent {

/// What the passes gave. A setback may come with the trace of what was collected before it.
struct Profile {
  std::optional<Trace> trace;
  std::optional<Setback> setback;
};

/// Times every launch, counts a sample, and imports both. Shows its progress on standard error.
Profile collect_profile(const Toolchain& tools, const ProfileRequest& request, const ImportOptions& import);

/// The same as lines for a shell. `import_flags` end the last, which is `portent import`.
std::string profile_script(const Toolchain& tools, const ProfileRequest& request, const CommandLine& import_flags);

}  // namespace portent
