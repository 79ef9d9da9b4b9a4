#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

[[noreturn]] void cannot_start(const std::string& program, int code) {
  throw Error(fmt::format("cannot run {}: {}", quote(program), system_reason(code)),
              "check that it is installed, executable and on PATH");
}

bool is_executable_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe open_pipe(const std::string& program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) cannot_start(program, errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A file in memory cannot block or break, as a pipe does when the child does not read it.
Descriptor file_holding(const std::string& bytes, const std::string& program) {
  Descriptor file(::memfd_create("input", MFD_CLOEXEC));
  if (::pwrite(file.number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) cannot_start(program, errno);
  return file;
}

std::vector<std::string> environment_with(const std::vector<std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& entry : added) {
    const std::string name = entry.substr(0, entry.find('=')).append(1, '=');
    std::erase_if(entries, [&](const std::string& other) { return other.starts_with(name); });
    entries.push_back(entry);
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// `streams` become the child's standard input, output and error; it shares ours where one is negative.
pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < std::ssize(streams); ++target) {
    if (streams.at(target) >= 0) posix_spawn_file_actions_adddup2(&actions, streams.at(target), target);
  }
  // Signals that we ignore would stay ignored in the child.
  sigset_t restored;
  sigemptyset(&restored);
  for (const int signal : {SIGINT, SIGPIPE, SIGXFSZ}) sigaddset(&restored, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int code = posix_spawnp(&child, command.front().c_str(), &actions, &attributes, c_strings(command).data(),
                                c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) cannot_start(command.front(), code);
  return child;
}

void drain(pollfd& stream, std::string& collected, const std::function<void(std::string_view)>& listener) {
  if (stream.revents == 0) return;
  std::array<char, 16384> buffer{};
  const ssize_t count = retry_interrupted([&] { return ::read(stream.fd, buffer.data(), buffer.size()); });
  if (count <= 0) {
    stream.fd = -1;
    return;
  }
  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
  collected += bytes;
  if (listener) listener(bytes);
}

/// Collects output until the child has ended and its pipes are empty. A daemon that it leaves behind, as profilers do,
/// may hold them open for ever, so their closing is not awaited.
ProcessResult collect(pid_t child, std::array<pollfd, 2> streams, const ProcessOptions& options) {
  constexpr int patience_ms = 100;
  ProcessResult result;
  int status = 0;
  bool ended = false;
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    ended = ended || ::waitpid(child, &status, WNOHANG) == child;
    const int ready = retry_interrupted([&] { return ::poll(streams.data(), streams.size(), patience_ms); });
    if (ready < 0 || (ready == 0 && ended)) break;
    drain(streams[0], result.out, options.on_out);
    drain(streams[1], result.err, options.on_err);
    if (!options.collect) result = {};
  }
  if (!ended) retry_interrupted([&] { return ::waitpid(child, &status, 0); });
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal != 0 ? 128 + result.signal : WEXITSTATUS(status);
  return result;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable_file(name) ? std::optional(name) : std::nullopt;
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "/usr/bin:/bin", ':')) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (is_executable_file(path)) return path;
  }
  return std::nullopt;
}

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const std::string& program = command.at(0);
  const Descriptor input = options.input ? file_holding(*options.input, program) : Descriptor();
  Pipe out = open_pipe(program);
  Pipe err = open_pipe(program);
  const pid_t child = spawn(command, environment_with(options.environment),
                            {input.number(), out.write_end.number(), err.write_end.number()});
  out.write_end.close();
  err.write_end.close();
  if (options.on_start) options.on_start(child);
  return collect(child, {{{out.read_end.number(), POLLIN, 0}, {err.read_end.number(), POLLIN, 0}}}, options);
}

std::string shell_line(const std::vector<std::string>& command) {
  std::vector<std::string> words(command.size());
  std::ranges::transform(command, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace portent
