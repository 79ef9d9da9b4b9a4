#include "traces/ptx/run/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent::ptx {

PORTENT_VECTORISED Mask mask_of(const Lanes& predicate) {
  std::uint64_t holds = 0;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) holds |= (0 - (predicate[lane] & 1)) & lane_bits[lane];
  return static_cast<Mask>(holds);
}

Dim3 position_in(const Dim3& shape, std::int64_t index) {
  return {index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]};
}

std::string thread_name(const Launch& launch, const Block& block, const Warp& warp, unsigned lane) {
  const Dim3 thread = position_in(launch.block, std::int64_t{warp.index} * warp_lanes + lane);
  return fmt::format("thread ({}) of block ({})", fmt::join(thread, ", "), fmt::join(block.index, ", "));
}

void fault(const Context& context, const Instruction& instruction, unsigned lane, const std::string& problem,
           const std::string& remedy) {
  const Routine& routine =
      context.warp.frames.empty() ? context.launch.program.routines.front() : *context.warp.frames.back().routine;
  const auto place = [&](std::uint64_t number, std::uint64_t line) {
    const auto file = routine.module->source_files.find(number);
    return file != routine.module->source_files.end() ? fmt::format("{}:{}", printable(file->second), line) : "";
  };
  const std::string inner = place(instruction.source.file, instruction.source.line);
  const std::string outer = place(instruction.source.outer_file, instruction.source.outer_line);
  const bool has_source = !outer.empty();
  const std::string source = !has_source      ? ""
                             : inner == outer ? fmt::format(", at {},", outer)
                                              : fmt::format(", at {} (in {}),", outer, inner);
  const std::string who = thread_name(context.launch, context.block, context.warp, lane);
  throw Error({routine.module->file, instruction.line}, fmt::format("{}{} {}", who, source, problem),
              context.launch.host == nullptr ? remedy
              : has_source                   ? "check that line, and the launch's shape and arguments"
                                             : "build with -lineinfo to see the line of the source");
}

}  // namespace portent::ptx
