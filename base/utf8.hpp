#pragma once

#include <cstddef>
#include <string_view>

namespace portent {

inline constexpr std::size_t longest_utf8_character = 4;

/// The bytes in the first character of `text`; 0 if it is not well-formed UTF-8 (RFC 3629).
std::size_t utf8_character_size(std::string_view text);
/// The length of the longest start of `text` that is well-formed.
std::size_t valid_utf8_prefix(std::string_view text);

}  // namespace portent
