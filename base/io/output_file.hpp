#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// A file that appears whole or not at all: it is written beside its place and renamed by commit(). "-" is standard
/// output. Throws Error for a full disk, a closed pipe or a folder that cannot be written.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

void write_file(const std::string& path, std::string_view bytes);

/// Throws now, before any work, the Error that opening this output would throw later. It leaves no file.
void check_writable(const std::string& path);

/// Throws UsageError if `output` is one of the inputs: a profile may have taken hours to collect.
void refuse_to_overwrite_inputs(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace portent
