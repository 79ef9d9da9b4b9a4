#include "cli/profile/export_folder.hpp"

#include <filesystem>
#include <system_error>

#include "base/error.hpp"

namespace portent {

void refuse_placeholders(const std::string& folder) {
  if (folder.find('%') == std::string::npos) return;
  throw Error({folder}, "the profilers cannot write to a path with % in it", "give --keep another folder");
}

ExportFolder::ExportFolder(const std::string& kept) {
  if (kept.empty()) {
    path_ = temporary_.emplace().path();
    return;
  }
  std::error_code failure;
  path_ = std::filesystem::absolute(kept).string();
  std::filesystem::create_directories(path_, failure);
  if (failure) throw Error({kept}, "cannot make this folder: " + failure.message(), "give --keep another");
  if (!std::filesystem::is_empty(path_, failure)) {
    throw Error({kept}, "this folder is not empty, and exports of two runs must not mix", "give --keep a new folder");
  }
}

bool ExportFolder::keep() {
  std::error_code ignored;
  const bool has_exports = !std::filesystem::is_empty(path_, ignored);
  if (has_exports && temporary_) temporary_->keep();
  return has_exports;
}

}  // namespace portent
