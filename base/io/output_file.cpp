#include "base/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>

#include "base/error.hpp"
#include "base/io/file_descriptor.hpp"
#include "base/io/unfinished_file.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::size_t output_buffer_bytes = std::size_t{1} << 16;

std::string write_remedy(int code) {
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) return "free some space or write elsewhere";
  if (code == EPIPE) return "the program that was reading has ended";
  if (code == EISDIR) return "name a file, not a folder";
  return "name a file in a folder that exists and that you may write to";
}

}  // namespace

struct OutputFile::State {
  std::string name;
  Descriptor file;
  /// Both empty where the output is a stream, which cannot be replaced in one step.
  std::optional<UnfinishedFile> temporary;
  std::filesystem::path target;
  std::string pending;

  [[noreturn]] void fail() const {
    const int code = errno;
    throw Error({name}, "cannot write: " + system_reason(code), write_remedy(code));
  }

  void open_beside(const std::string& path) {
    // Following a link replaces the file that it names, and keeps the link.
    std::error_code unresolved;
    target = std::filesystem::weakly_canonical(path, unresolved);
    if (unresolved) target = path;
    // The name is random because machines of a cluster write to one folder with equal process ids.
    std::random_device random;
    const auto beside = target.parent_path() / fmt::format(".portent-{:08x}{:08x}.part", random(), random());
    temporary.emplace(beside.string());
    file = Descriptor(::open(beside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }

  void send(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = retry_interrupted([&] { return ::write(file.number(), bytes.data(), bytes.size()); });
      if (sent < 0) fail();
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
  }

  void flush() {
    send(pending);
    pending.clear();
  }
};

OutputFile::OutputFile(const std::string& path) : state_(std::make_unique<State>()) {
  state_->name = path == "-" ? "standard output" : path;
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    std::fflush(stdout);
    state_->file = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (path.empty() || (exists && !S_ISREG(existing.st_mode))) {
    state_->file = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    state_->open_beside(path);
    if (exists && state_->file.is_open()) ::fchmod(state_->file.number(), existing.st_mode & 0777);
  }
  if (!state_->file.is_open()) state_->fail();
}

OutputFile::~OutputFile() {
  if (state_->temporary) ::unlink(state_->temporary->path().c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (state_->pending.size() + bytes.size() > output_buffer_bytes) state_->flush();
  if (bytes.size() > output_buffer_bytes) return state_->send(bytes);
  state_->pending += bytes;
}

void OutputFile::commit() {
  state_->flush();
  if (!state_->file.close()) state_->fail();
  if (state_->temporary && std::rename(state_->temporary->path().c_str(), state_->target.c_str()) != 0) state_->fail();
  state_->temporary.reset();
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  // Opening a named pipe would wait for its reader, and closing it would end that reader.
  if (std::error_code absent; !std::filesystem::is_fifo(path, absent)) const OutputFile trial(path);
}

void refuse_to_overwrite_inputs(const std::string& output, const std::vector<std::string>& inputs) {
  if (output == "-") return;
  for (const std::string& input : inputs) {
    if (std::error_code absent; !std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, absent))
      continue;
    throw UsageError(fmt::format("the output {} is also an input", quote(output)), "write to another file");
  }
}

}  // namespace portent
