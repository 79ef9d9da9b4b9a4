#include "base/io/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/io/byte_stream.hpp"
#include "base/io/embedded.hpp"
#include "base/io/file_descriptor.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::size_t source_head_bytes = std::size_t{256} << 10;
constexpr std::size_t json_padding_bytes = 64;

[[noreturn]] void refuse_size(const std::string& name, std::uint64_t limit) {
  throw Error({name}, fmt::format("is larger than the limit of {} GiB", (limit + 1) >> 30),
              "profile a shorter run or fewer launches");
}

Source open_example(const std::string& path) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files_below("traces/examples/")) {
    const std::filesystem::path place(file.path);
    if (place.extension() == ".md") continue;
    names.push_back(fmt::format("{}{}", example_prefix, place.stem().string()));
    if (names.back() == path) return Source::from_memory(path, std::string(file.text));
  }
  throw Error({path}, "there is no such example", "the examples are " + join(names, ", "));
}

}  // namespace

struct Source::State {
  std::string name;
  std::optional<std::string> plain_path;
  std::shared_ptr<ByteStream> stream;
  std::string head;
  bool packed = false;

  /// The input as it is stored; its size is 0 where that is unknown.
  std::uint64_t stored_bytes = 0;
  std::uint64_t stored_bytes_read = 0;
  std::function<void(double)> progress;
  double progress_reported = 0;

  std::uint64_t bytes_consumed = 0;
  std::size_t line = 0;
  bool line_ended = true;
  /// So many of the next bytes are known to hold no CR, which spares most lines a search for one.
  std::size_t free_of_cr = 0;

  void start(const ByteStream::Producer& stored) {
    stream = std::make_shared<ByteStream>([this, stored](char* buffer, std::size_t size) {
      const std::size_t count = stored(buffer, size);
      report_progress(count);
      return count;
    });
    if (auto unpacked = unpacking_stream(stream, name)) {
      stream = std::move(unpacked);
      packed = true;
    }
    if (auto decoded = decoding_stream(stream, name)) stream = std::move(decoded);
    head = stream->peek(source_head_bytes);
  }

  void report_progress(std::size_t count) {
    stored_bytes_read += count;
    if (!progress || stored_bytes == 0) return;
    const double share = std::min(1.0, static_cast<double>(stored_bytes_read) / static_cast<double>(stored_bytes));
    if (share < progress_reported + 0.005) return;
    progress_reported = share;
    progress(share);
  }

  void consume(std::size_t count) {
    stream->consume(count);
    free_of_cr -= std::min(free_of_cr, count);
    bytes_consumed += count;
    if (bytes_consumed > limits::input_bytes) refuse_size(name, limits::input_bytes);
  }

  /// The position of the first CR or LF in the waiting bytes, or their size.
  std::size_t line_end(std::string_view waiting) {
    if (free_of_cr < waiting.size() && waiting[free_of_cr] != '\r') {
      free_of_cr = std::min(waiting.find('\r', free_of_cr), waiting.size());
    }
    return std::min(waiting.substr(0, free_of_cr).find('\n'), free_of_cr);
  }
};

Source::Source(std::unique_ptr<State> state) : state_(std::move(state)) {}
Source::Source(Source&&) noexcept = default;
Source& Source::operator=(Source&&) noexcept = default;
Source::~Source() = default;

Source Source::open(const std::string& path) {
  if (path.starts_with(example_prefix)) return open_example(path);
  auto state = std::make_unique<State>();
  const bool piped = path == "-";
  state->name = piped ? "standard input" : path;
  const auto file = std::make_shared<Descriptor>(piped ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                       : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!file->is_open() || ::fstat(file->number(), &facts) != 0) {
    const std::string reason = system_reason();
    throw Error({state->name}, "cannot be opened: " + reason, "check the path and its permissions");
  }
  if (S_ISDIR(facts.st_mode)) throw Error({state->name}, "is a folder", "name a file");
  if (S_ISREG(facts.st_mode)) state->stored_bytes = static_cast<std::uint64_t>(facts.st_size);
  if (state->stored_bytes > limits::input_bytes) refuse_size(state->name, limits::input_bytes);

  state->start([file, name = state->name](char* buffer, std::size_t size) {
    const ssize_t count = retry_interrupted([&] { return ::read(file->number(), buffer, size); });
    if (count >= 0) return static_cast<std::size_t>(count);
    const std::string reason = system_reason();
    throw Error({name}, "cannot be read: " + reason, "check the disk, or copy the file again");
  });
  if (!piped && S_ISREG(facts.st_mode) && !state->packed) state->plain_path = path;
  return Source(std::move(state));
}

Source Source::from_memory(std::string name, std::string bytes) {
  auto state = std::make_unique<State>();
  state->name = std::move(name);
  state->stored_bytes = bytes.size();
  const auto content = std::make_shared<const std::string>(std::move(bytes));
  state->start([content, &position = state->stored_bytes_read](char* buffer, std::size_t size) {
    return content->copy(buffer, size, position);
  });
  return Source(std::move(state));
}

const std::string& Source::name() const { return state_->name; }
std::optional<std::string> Source::plain_path() const { return state_->plain_path; }
std::string_view Source::head() { return state_->head; }
std::string_view Source::peek(std::size_t size) { return state_->stream->peek(size).substr(0, size); }
bool Source::line_was_ended() const { return state_->line_ended; }
std::size_t Source::line() const { return state_->line; }
Location Source::location() const { return {state_->name, state_->line}; }
void Source::on_progress(std::function<void(double)> callback) { state_->progress = std::move(callback); }

std::optional<std::string_view> Source::next_line() {
  State& state = *state_;
  std::string_view waiting = state.stream->peek(1);
  if (waiting.empty()) return std::nullopt;
  ++state.line;
  // One byte past the line end must be in view, to tell CR from CRLF.
  std::size_t end = state.line_end(waiting);
  for (std::size_t seen = 0; end + 1 >= waiting.size() && waiting.size() > seen && end <= limits::line_bytes;) {
    seen = waiting.size();
    waiting = state.stream->peek(2 * seen);
    end = state.line_end(waiting);
  }
  if (end > limits::line_bytes) {
    throw Error(location(), fmt::format("the line is longer than the limit of {} MiB", limits::line_bytes >> 20),
                "check that this is the file that you meant");
  }
  state.line_ended = end < waiting.size();
  const bool crlf = end + 1 < waiting.size() && waiting[end] == '\r' && waiting[end + 1] == '\n';
  state.consume(end + (state.line_ended ? 1 : 0) + (crlf ? 1 : 0));
  return waiting.substr(0, end);
}

std::size_t Source::read(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size) {
    const std::size_t count = state_->stream->peek(1).copy(buffer + filled, size - filled);
    if (count == 0) break;
    state_->consume(count);
    filled += count;
  }
  return filled;
}

std::string Source::read_all() {
  if (state_->stored_bytes > limits::whole_input_bytes) refuse_size(name(), limits::whole_input_bytes);
  std::string all;
  all.reserve(state_->stored_bytes + json_padding_bytes);
  for (std::string_view part = state_->stream->peek(1); !part.empty(); part = state_->stream->peek(1)) {
    if (all.size() + part.size() > limits::whole_input_bytes) refuse_size(name(), limits::whole_input_bytes);
    all += part;
    state_->consume(part.size());
  }
  all.reserve(all.size() + json_padding_bytes);
  return all;
}

}  // namespace portent
