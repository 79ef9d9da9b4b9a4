#pragma once

#include <optional>
#include <string>

#include "base/io/temporary_folder.hpp"

namespace portent {

/// Throws Error for a folder with % in its path, which the profilers would take for the start of a placeholder.
void refuse_placeholders(const std::string& folder);

/// Where the profilers write. A temporary one is removed at the end of its scope.
class ExportFolder {
 public:
  /// `kept` is the user's folder, or empty for a temporary one. Throws Error if it cannot be made or is not empty.
  explicit ExportFolder(const std::string& kept);

  /// Absolute, since the program may change its directory.
  const std::string& path() const { return path_; }
  /// Keeps even a temporary folder, unless it is empty. Gives whether there is anything in it.
  bool keep();

 private:
  std::string path_;
  std::optional<TemporaryFolder> temporary_;
};

}  // namespace portent
