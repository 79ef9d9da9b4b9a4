#include "base/utf8.hpp"

#include <cstdint>
#include <cstring>

namespace portent {

std::size_t utf8_character_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < size) return 0;

  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  const auto second = static_cast<unsigned char>(text[1]);
  const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (second < lowest || second > highest) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((static_cast<unsigned char>(text[i]) & 0xC0) != 0x80) return 0;
  }
  return size;
}

std::size_t valid_utf8_prefix(std::string_view text) {
  constexpr std::uint64_t high_bits = 0x8080808080808080;
  const std::size_t end = text.size();
  std::size_t at = 0;
  while (at < end) {
    std::uint64_t word = high_bits;
    if (at + sizeof word <= end) std::memcpy(&word, &text[at], sizeof word);
    const std::size_t size = (word & high_bits) == 0 ? sizeof word : utf8_character_size(text.substr(at));
    if (size == 0) break;
    at += size;
  }
  return at;
}

}  // namespace portent
