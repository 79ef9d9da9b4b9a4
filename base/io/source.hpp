#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace portent {

/// What the name of a built-in example starts with.
inline constexpr std::string_view example_prefix = "example:";

/// An input, read once from start to end. gzip and zstd are unpacked; UTF-16 and Windows-1252 text become UTF-8; a
/// byte-order mark is dropped; binary content passes unchanged. Throws Error past the limits of base/limits.hpp.
class Source {
 public:
  /// "-" is standard input.
  static Source open(const std::string& path);
  static Source from_memory(std::string name, std::string bytes);

  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  /// As the user gave it, for messages.
  const std::string& name() const;
  /// The path, if the content lies on disk unpacked (not piped or in memory), for libraries that open files themselves.
  std::optional<std::string> plain_path() const;
  /// The first 256 KiB or so, not consumed, for recognising the format. Valid for the life of the source.
  std::string_view head();
  /// Up to `size` of the next bytes, not consumed; valid, like a line, until the next read.
  std::string_view peek(std::size_t size);

  /// The next line without its LF, CRLF or CR; valid until the next read. Nothing at the end.
  std::optional<std::string_view> next_line();
  /// Whether the line last read had a line end. A last line without one may have been cut short.
  bool line_was_ended() const;
  /// The file and the line last read.
  Location location() const;
  std::size_t line() const;

  /// Up to `size` of the next bytes; 0 at the end.
  std::size_t read(char* buffer, std::size_t size);
  /// All that is left, in a string with 64 bytes of spare capacity, as simdjson needs.
  std::string read_all();

  /// Called now and then with the share of the file that has been read.
  void on_progress(std::function<void(double)> callback);

 private:
  struct State;
  explicit Source(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace portent
