#include "base/io/unfinished_file.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace portent {
namespace {

// A signal handler can reach nothing but globals. No command has more than a few files open.
std::array<std::atomic<const char*>, 32> unfinished_paths;

void remove_unfinished_and_end(int signal) {
  for (const auto remove : {::unlink, ::rmdir}) {
    for (const std::atomic<const char*>& slot : unfinished_paths) {
      if (const char* const path = slot) remove(path);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

UnfinishedFile::UnfinishedFile(std::string path) : path_(std::move(path)) {
  for (std::atomic<const char*>& slot : unfinished_paths) {
    const char* vacant = nullptr;
    if (!slot.compare_exchange_strong(vacant, path_.c_str())) continue;
    slot_ = &slot;
    break;
  }
}

UnfinishedFile::~UnfinishedFile() {
  if (slot_ != nullptr) *slot_ = nullptr;
}

void remove_unfinished_files_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU}) {
    if (std::signal(signal, remove_unfinished_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace portent
