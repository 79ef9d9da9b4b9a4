#include "cli/output_path.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {

void refuse_to_overwrite_inputs(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, output, absent)) {
      throw UsageError(fmt::format("the output {} is also an input", quote(output)), "write to another file");
    }
  }
}

}  // namespace portent
