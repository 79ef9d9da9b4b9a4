#include "traces/ptx/compile/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/io/process.hpp"
#include "base/io/source.hpp"
#include "base/text.hpp"
#include "traces/ptx/compile/compile.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

std::string read_text(const std::string& path) {
  Source source = Source::open(path);
  if (source.head().starts_with("\x7f"
                                "ELF")) {
    throw Error({path}, "this is machine code, not PTX", "give the .cu source, or the output of nvcc -ptx");
  }
  std::string text;
  std::string piece(std::size_t{1} << 16, '\0');
  while (const std::size_t size = source.read(piece.data(), piece.size())) {
    text.append(piece, 0, size);
    if (text.size() <= max_text_bytes) continue;
    throw Error({path}, fmt::format("the PTX is longer than {} MiB", max_text_bytes >> 20),
                "compile fewer kernels into it");
  }
  return text;
}

/// The number that stands before `words`, as in "8 bytes spill stores".
std::optional<int> number_before(std::string_view text, std::string_view words) {
  const std::size_t end = text.find(words);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  int value = 0;
  const std::size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  if (std::from_chars(text.data() + begin, text.data() + end, value).ec != std::errc()) return std::nullopt;
  return value;
}

}  // namespace

Module load_module(const std::string& path, const std::vector<std::string>& nvcc_options) {
  if (is_gpu_source(path)) return parse_module(path + " (as PTX)", compile_to_ptx(path, nvcc_options));
  return parse_module(path, read_text(path));
}

std::optional<Resources> read_assembler_report(std::string_view report, std::string_view kernel) {
  const std::size_t start = report.find(fmt::format("entry function '{}'", kernel));
  if (start == std::string_view::npos) return std::nullopt;
  report.remove_prefix(start);
  const std::optional<int> registers = number_before(report, " registers");
  if (!registers) return std::nullopt;
  report = report.substr(0, report.find(" registers"));
  return Resources{*registers, static_cast<double>(number_before(report, " bytes spill stores").value_or(0)) +
                                   number_before(report, " bytes spill loads").value_or(0)};
}

std::optional<Resources> ask_assembler(const Module& module, const Function& kernel) {
  const std::optional<std::string> ptxas = find_cuda_tool("ptxas");
  if (!ptxas) return std::nullopt;
  // A new ptxas has dropped old architectures, yet assembles their PTX for a later one.
  for (const std::string_view target : {module.target, std::string_view("sm_80")}) {
    const ProcessResult result = run_process(
        {*ptxas, "-v", fmt::format("-arch={}", target), fmt::format("--entry={}", kernel.name), "-o", "/dev/null", "-"},
        {.input = *module.text});
    if (result.status == 0) return read_assembler_report(result.err + result.out, kernel.name);
  }
  return std::nullopt;
}

}  // namespace portent::ptx
