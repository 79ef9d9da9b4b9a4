#pragma once

#include <string>
#include <string_view>

namespace portent {

/// The C++ name of a symbol. It stays as it is if it is none, if it has more than the 1,024 characters that the C++
/// runtime takes, or if it would grow to many megabytes.
std::string demangled(std::string_view symbol);

}  // namespace portent
