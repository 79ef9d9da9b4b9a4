#include "base/io/temporary_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/io/file_descriptor.hpp"

namespace portent {

TemporaryFolder::TemporaryFolder() {
  std::error_code failure;
  path_ = (std::filesystem::temp_directory_path(failure) / "portent-XXXXXX").string();
  if (failure || ::mkdtemp(path_.data()) == nullptr) {
    throw Error("cannot make a temporary folder: " + (failure ? failure.message() : system_reason()),
                "set TMPDIR to a folder that you may write to");
  }
  path_ = std::filesystem::absolute(path_).string();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!is_kept_) std::filesystem::remove_all(path_, ignored);
}

}  // namespace portent
