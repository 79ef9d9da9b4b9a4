#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/ptx/parse/syntax.hpp"

namespace portent::ptx {

/// What the assembler says of a kernel, per thread. Spills count each instruction once, however often it runs.
struct Resources {
  int registers = 0;
  double spill_bytes = 0;
};

/// A PTX file, or a CUDA or HIP source, which nvcc compiles with these options. Throws Error.
Module load_module(const std::string& path, const std::vector<std::string>& nvcc_options);

/// Runs `ptxas -v`. Nothing where ptxas is absent or does not take this PTX.
std::optional<Resources> ask_assembler(const Module& module, const Function& kernel);
/// From the text that `ptxas -v` prints.
std::optional<Resources> read_assembler_report(std::string_view report, std::string_view kernel);

}  // namespace portent::ptx
