#pragma once

#include <atomic>
#include <string>

namespace portent {

/// Marks a file or folder, for this scope, as one that an interrupted program should not leave behind.
class UnfinishedFile {
 public:
  explicit UnfinishedFile(std::string path);
  ~UnfinishedFile();
  UnfinishedFile(const UnfinishedFile&) = delete;
  UnfinishedFile& operator=(const UnfinishedFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::atomic<const char*>* slot_ = nullptr;
};

/// From now on a signal that ends the program first removes those files, and then the folders that this empties. A
/// signal that is ignored, as under nohup, stays so. For `main`: a library leaves signals alone.
void remove_unfinished_files_on_signals();

}  // namespace portent
