#include "traces/ptx/instructions/bind.hpp"

#include <atomic>

namespace portent::ptx {
namespace {

void run_trap(const Instruction& instruction, Context& context) {
  fault(context, instruction, first_lane(context.active), "executes a trap",
        "check the arguments and the launch shape against what the kernel expects");
}

void run_fence(const Instruction& /*instruction*/, Context& /*context*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

std::optional<Binding> bind_control(Instruction& instruction) {
  if (instruction.name == "trap") return Binding{run_trap};
  if (instruction.is({"ret", "exit"})) {
    instruction.flow = instruction.name == "ret" ? Flow::ret : Flow::exit;
    return Binding{};
  }
  if (instruction.is({"bar", "barrier"}) && instruction.has("warp")) {
    instruction.flow = Flow::warp_sync;
    return Binding{give_zeros, 0, 1};
  }
  if (instruction.is({"bar", "barrier"})) {
    if (instruction.has("cluster")) {  // Waiting stands for arriving too.
      if (instruction.has("arrive")) return Binding{give_zeros};
      instruction.in = {zero_slot};
      instruction.mode = cluster_barrier;
    }
    instruction.flow = Flow::barrier;
    return Binding{nullptr, 0, instruction.has("red") ? 2U : 1U};
  }
  if (instruction.is({"membar", "fence"})) return Binding{run_fence};
  // Hints change nothing where every access completes at once.
  if (instruction.is({"nanosleep", "prefetch", "prefetchu", "applypriority", "discard", "createpolicy",
                      "griddepcontrol", "setmaxnreg", "pmevent", "brkpt"})) {
    return Binding{give_zeros};
  }
  return std::nullopt;
}

}  // namespace

void give_zeros(const Instruction& instruction, Context& context) {
  for (const Slot slot : instruction.out) {
    if (slot != zero_slot) each_lane(context.active, [&](unsigned lane) { context[slot][lane] = 0; });
  }
}

std::optional<std::uint32_t> modifier_index(const Instruction& instruction,
                                            std::initializer_list<std::string_view> choices) {
  for (const std::string_view modifier : instruction.modifiers) {
    const auto* const found = std::ranges::find(choices, modifier);
    if (found != choices.end()) return static_cast<std::uint32_t>(found - choices.begin());
  }
  return std::nullopt;
}

Binding bind_instruction(Instruction& instruction) {
  for (const auto family : {bind_control, bind_move, bind_comparison, bind_conversion, bind_load_store, bind_atomic,
                            bind_async, bind_texture, bind_library, bind_collective, bind_matrix, bind_real,
                            bind_integer, bind_packed_integer, bind_bits}) {
    if (const std::optional<Binding> binding = family(instruction)) return *binding;
  }
  instruction.support = Support::unknown;
  return {give_zeros};
}

}  // namespace portent::ptx
