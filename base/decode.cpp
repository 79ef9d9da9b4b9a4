#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "base/byte_stream.hpp"
#include "base/error.hpp"
#include "base/utf8.hpp"

namespace portent {
namespace {

constexpr std::size_t sniffed_bytes = 512;

/// iconv, from one encoding to UTF-8.
class Converter {
 public:
  explicit Converter(const char* encoding) {
    iconv_t handle = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(handle) == -1) {
      throw Error(fmt::format("this system cannot convert {} text", encoding), "save the file as UTF-8");
    }
    handle_.reset(handle, iconv_close);
  }

  /// Converts as much of `input` as is valid and fits, consumes that from `from`, and gives the bytes written.
  std::size_t convert(ByteStream& from, std::string_view input, char* output, std::size_t room) const {
    std::size_t input_left = input.size();
    std::size_t room_left = room;
    char* next = const_cast<char*>(input.data());
    iconv(handle_.get(), &next, &input_left, &output, &room_left);
    from.consume(input.size() - input_left);
    return room - room_left;
  }

 private:
  std::shared_ptr<void> handle_;
};

struct WideEncoding {
  const char* name;
  std::string_view byte_order_mark;
};

/// UTF-16 and UTF-32 are known by their mark; UTF-16 also by the zero that goes with nearly every Latin letter.
std::optional<WideEncoding> wide_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  static constexpr std::array marked{WideEncoding{"UTF-32LE", "\xFF\xFE\0\0"sv},
                                     WideEncoding{"UTF-32BE", "\0\0\xFE\xFF"sv}, WideEncoding{"UTF-16LE", "\xFF\xFE"},
                                     WideEncoding{"UTF-16BE", "\xFE\xFF"}};
  for (const WideEncoding& encoding : marked) {
    if (start.starts_with(encoding.byte_order_mark)) return encoding;
  }
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == '\0' ? 1 : 0;
  const std::size_t most = start.size() * 4 / 10;
  if (zeros[0] == 0 && zeros[1] > most) return WideEncoding{"UTF-16LE", ""};
  if (zeros[1] == 0 && zeros[0] > most) return WideEncoding{"UTF-16BE", ""};
  return std::nullopt;
}

struct WideDecoder {
  std::shared_ptr<ByteStream> text;
  std::string name;
  const char* encoding;
  Converter converter{encoding};

  std::size_t operator()(char* output, std::size_t room) const {
    const std::string_view input = text->peek(sizeof(char32_t));
    if (input.empty()) return 0;
    const std::size_t written = converter.convert(*text, input, output, room);
    if (written == 0) {
      throw Error({name}, fmt::format("its {} text is damaged or cut short", encoding), "save it again, as UTF-8");
    }
    return written;
  }
};

/// Passes UTF-8 on, and takes any other byte as Windows-1252, in which spreadsheets save "CSV" in the West.
struct NarrowDecoder {
  std::shared_ptr<ByteStream> text;
  std::optional<Converter> windows;

  std::size_t operator()(char* output, std::size_t room) {
    const std::string_view input = text->peek(longest_utf8_character).substr(0, room);
    if (input.empty()) return 0;
    if (const std::size_t valid = valid_utf8_prefix(input); valid > 0) return text->read(output, valid);

    if (!windows) windows.emplace("WINDOWS-1252");
    if (const std::size_t written = windows->convert(*text, input.substr(0, 1), output, room)) return written;
    text->consume(1);
    return std::string_view("\uFFFD").copy(output, room);
  }
};

}  // namespace

std::shared_ptr<ByteStream> decoding_stream(const std::shared_ptr<ByteStream>& text, const std::string& name) {
  const std::string_view start = text->peek(sniffed_bytes).substr(0, sniffed_bytes);
  if (const auto encoding = wide_encoding(start)) {
    text->consume(encoding->byte_order_mark.size());
    return std::make_shared<ByteStream>(WideDecoder{text, name, encoding->name});
  }
  if (start.find('\0') != std::string_view::npos) return nullptr;
  constexpr std::string_view utf8_mark = "\uFEFF";
  if (start.starts_with(utf8_mark)) text->consume(utf8_mark.size());
  return std::make_shared<ByteStream>(NarrowDecoder{text});
}

}  // namespace portent
