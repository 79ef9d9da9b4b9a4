#pragma once

#include <string_view>

#include "base/io/source.hpp"

namespace portent {

/// For a log that starts with up to 16 MiB of the program's own output: reads on until the text ahead may be a
/// profiler's, and gives that text, valid until the next read; empty if there is none. Throws Error past that limit.
std::string_view skip_program_output(Source& source);

/// Reads past the messages of a profiler and of the program, however long, until the text that lies ahead passes
/// `has_results`, and gives that text; it is valid until the next read. If there is none, it throws an Error that
/// repeats the complaint of `tool`.
std::string_view skip_preamble(Source& source, bool (*has_results)(std::string_view), std::string_view tool);

}  // namespace portent
