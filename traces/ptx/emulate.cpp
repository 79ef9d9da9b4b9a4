#include "traces/ptx/emulate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "traces/ptx/describe.hpp"
#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/run/arguments.hpp"

namespace portent::ptx {
namespace {

/// A sampled run holds so much of its constants in memory. It is more than a GPU has, and text may declare far more.
constexpr std::uint64_t room_for_constants = std::uint64_t{1} << 20;

/// The buffer of each argument that is wanted afterwards.
std::map<std::size_t, std::size_t> output_buffers(const Program& program, const BoundArguments& bound,
                                                  const EmulationRequest& request) {
  std::map<std::size_t, std::size_t> buffers;
  const std::vector<Place>& parameters = program.routines.front().parameters;
  for (const std::size_t number : request.outputs) {
    const auto found =
        number - 1 < parameters.size() ? bound.buffer_at.find(parameters[number - 1].offset) : bound.buffer_at.end();
    if (found == bound.buffer_at.end() || bound.buffers[found->second].bytes > max_stored_bytes) {
      throw Error(fmt::format("argument {} is not a buffer of up to {} bytes", number, max_stored_bytes),
                  "count the arguments from 1");
    }
    buffers[number] = found->second;
  }
  return buffers;
}

/// Gives the buffers memory, which is far quicker than working out each value, while they fit together.
std::vector<std::vector<std::uint64_t>> hold_in_memory(std::vector<Buffer>& buffers, bool is_full) {
  std::uint64_t room = is_full ? max_stored_bytes : room_for_constants;
  std::vector<std::vector<std::uint64_t>> held;
  for (Buffer& buffer : buffers) {
    if (buffer.bytes > room || (!is_full && !buffer.is_constant)) continue;
    room -= buffer.bytes;
    const auto bytes = std::as_writable_bytes(std::span(held.emplace_back(buffer.bytes / sizeof(std::uint64_t) + 1)));
    read_initial(buffer, 0, bytes.first(buffer.bytes));
    buffer.memory = bytes.data();
    buffer.stored = std::string();
  }
  return held;
}

}  // namespace

Emulation emulate(const Module& module, const Function& kernel, const EmulationRequest& request) {
  const LinkedKernel linked(kernel, link_program(module, kernel), request.resources);
  BoundArguments bound;
  Launch launch{linked.runnable,
                request.grid,
                request.block,
                cluster_shape(kernel, request.cluster),
                static_cast<std::size_t>(request.dynamic_shared_bytes),
                bound.buffers,
                request.budget};
  check_launch(linked, launch);
  bound = bind_arguments(linked.program, kernel, request.arguments, request.variables, request.seed);
  const std::map<std::size_t, std::size_t> outputs = output_buffers(linked.program, bound, request);
  if (module.address_bits == 64 && linked.program.has_instruction(uses_texture)) {
    place_buffer(bound.buffers, {.name = "the textures", .bytes = max_buffer_bytes}, module.address_bits);
    launch.texture_room = bound.buffers.back().address;
  }
  const bool is_full = request.full || !outputs.empty();
  const auto held = hold_in_memory(bound.buffers, is_full);
  const GridRun run = run_grid(launch, {is_full, request.sample, request.progress});

  Emulation emulation{
      {.tools = {"ptx"}, .kernels = {describe_launch(linked, launch, run)}, .notes = notes_on(linked, launch, run)},
      run.blocks,
      run.thread_instructions};
  for (const auto& [number, index] : outputs) {
    const Buffer& buffer = bound.buffers[index];
    const auto bytes = std::as_writable_bytes(std::span(emulation.outputs[number] = std::string(buffer.bytes, '\0')));
    if (buffer.memory != nullptr) std::copy_n(buffer.memory, bytes.size(), bytes.begin());
    if (buffer.memory == nullptr) run.memory.read(buffer, buffer.address, bytes);
  }
  return emulation;
}

}  // namespace portent::ptx
