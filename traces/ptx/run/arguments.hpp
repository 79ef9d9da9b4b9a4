#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

/// A launch's buffers: the program's with the parameters filled in, then those of the arguments.
struct BoundArguments {
  std::vector<Buffer> buffers;
  std::map<std::size_t, std::size_t> buffer_at;  ///< By the pointer's offset among the parameters.
};

/// An argument is a number, TYPE:NUMBER or buffer:BYTES[:CONTENTS]; a struct is its fields with commas between.
/// A variable is NAME=CONTENTS. Throws Error, with the parameter's line, for a wrong count or type.
BoundArguments bind_arguments(const Program& program, const Function& kernel, const std::vector<std::string>& arguments,
                              const std::vector<std::string>& variables, std::uint64_t seed);

/// The bytes of "4096", "0x1000" or "64MiB".
std::optional<double> parse_size(std::string_view text);

/// "u64", "f32" or "b8[24]".
std::string parameter_type(const Variable& parameter);

/// Gives each made-up buffer whose element type the user left open the type that the kernel reads it as. Random
/// integers stay below the length of a buffer that they index, or else of their own.
void infer_elements(const Program& program, BoundArguments& bound);

}  // namespace portent::ptx
