#include "base/io/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#if __has_include(<boost/process/v1.hpp>)
#define BOOST_PROCESS_VERSION 1
#include <boost/process/v1.hpp>
#include <boost/process/v1/extend.hpp>
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
#endif

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

namespace bp = boost::process;

/// Hands on what arrives in a pipe, until it closes.
struct OutputPipe {
  bp::async_pipe pipe;
  std::string* collected;
  const std::function<void(std::string_view)>& listener;
  std::array<char, 16384> buffer{};

  void listen() {
    pipe.async_read_some(boost::asio::buffer(buffer), [this](const auto& failure, std::size_t size) {
      if (collected != nullptr) collected->append(buffer.data(), size);
      if (listener && size > 0) listener({buffer.data(), size});
      if (!failure) listen();
    });
  }
};

Error refusal(const std::vector<std::string>& command, const std::error_code& reason) {
  return {fmt::format("cannot run {}: {}", quote(command[0]), reason.message()),
          "check that it is installed, executable and on PATH"};
}

std::string program_of(const std::vector<std::string>& command) {
  const std::optional<std::string> program = find_program(command.at(0));
  if (!program) throw refusal(command, std::make_error_code(std::errc::no_such_file_or_directory));
  return *program;
}

/// Ours, with these NAME=VALUE entries in place of their namesakes. Boost's own class reads past a short entry's end.
class Environment : public bp::extend::handler {
 public:
  explicit Environment(const std::vector<std::string>& entries) {
    std::vector<const char*> all(entries.size());
    std::ranges::transform(entries, all.rbegin(), [](const std::string& entry) { return entry.c_str(); });
    for (char** own = environ; *own != nullptr; ++own) all.push_back(*own);
    std::set<std::string_view> names;
    for (const std::string_view entry : all) {
      if (names.insert(entry.substr(0, entry.find('='))).second) entries_.push_back(const_cast<char*>(entry.data()));
    }
    entries_.push_back(nullptr);
  }

  void on_setup(auto& executor) { executor.env = entries_.data(); }

 private:
  std::vector<char*> entries_;
};

/// Signals that we ignore would stay ignored in the child.
constexpr auto restore_signals = [](auto& /*executor*/) {
  for (const int signal : {SIGINT, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
};

void await_end(bp::child& child, ProcessResult& result) {
  child.wait();
  result.signal = WIFSIGNALED(child.native_exit_code()) ? WTERMSIG(child.native_exit_code()) : 0;
  result.status = result.signal != 0 ? 128 + result.signal : child.exit_code();
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  const std::string path = name.find('/') != std::string::npos ? name : bp::search_path(name).string();
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0 ? std::optional(path)
                                                                                              : std::nullopt;
}

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const std::string program = program_of(command);

  // A file cannot block or break, as a pipe does when the child does not read it.
  const std::unique_ptr<FILE, int (*)(FILE*)> input(options.input ? std::tmpfile() : nullptr, std::fclose);
  if (options.input &&
      (!input || std::fwrite(options.input->data(), 1, options.input->size(), input.get()) != options.input->size() ||
       std::fseek(input.get(), 0, SEEK_SET) != 0))
    throw refusal(command, std::error_code(errno, std::generic_category()));
  boost::asio::io_context events;
  ProcessResult result;
  OutputPipe out{bp::async_pipe(events), options.collect ? &result.out : nullptr, options.on_out};
  OutputPipe err{bp::async_pipe(events), options.collect ? &result.err : nullptr, options.on_err};
  std::error_code failure;
  bp::child child(bp::exe = program, bp::args = std::vector(command.begin() + 1, command.end()),
                  Environment(options.environment), bp::std_in = input ? input.get() : stdin, bp::std_out = out.pipe,
                  bp::std_err = err.pipe, bp::extend::on_exec_setup = restore_signals, failure);
  if (failure) throw refusal(command, failure);
  if (options.on_start) options.on_start(child.id());

  out.listen();
  err.listen();
  // A daemon that the child leaves behind, as profilers do, may hold the pipes open for ever.
  while (!events.stopped() && (events.run_one_for(std::chrono::milliseconds(100)) > 0 || child.running())) {
  }
  events.poll();
  await_end(child, result);
  return result;
}

ProcessResult run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  std::error_code failure;
  bp::child child(bp::exe = program_of(command), bp::args = std::vector(command.begin() + 1, command.end()),
                  Environment(environment), bp::extend::on_exec_setup = restore_signals, failure);
  if (failure) throw refusal(command, failure);
  // A terminal signals the program itself.
  struct sigaction ignore{};
  ignore.sa_handler = SIG_IGN;
  struct sigaction before{};
  ::sigaction(SIGINT, &ignore, &before);
  ProcessResult result;
  await_end(child, result);
  ::sigaction(SIGINT, &before, nullptr);
  return result;
}

std::string shell_line(const std::vector<std::string>& command) {
  std::vector<std::string> words(command.size());
  std::ranges::transform(command, words.begin(), shell_word);
  return join(words, " ");
}

std::optional<std::string> find_tool(const std::string& name, const char* root_variable, const char* usual_root) {
  if (find_program(name)) return name;
  const char* root = std::getenv(root_variable);
  return find_program(fmt::format("{}/bin/{}", root != nullptr ? root : usual_root, name));
}

}  // namespace portent
