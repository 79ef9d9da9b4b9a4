#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "traces/ptx/link/image.hpp"
#include "traces/ptx/parse/syntax.hpp"
#include "traces/ptx/run/memory.hpp"

namespace portent::ptx {

/// A place in a routine's register file. Literals, special registers and the addresses of variables have one too, so
/// that all operands are read alike.
using Slot = std::uint32_t;
inline constexpr Slot zero_slot = 0;
inline constexpr Slot discard_slot = 1;

struct Instruction;
struct Context;  // traces/ptx/run/machine.hpp
using Handler = void (*)(const Instruction& instruction, Context& context);

enum class Flow : std::uint8_t {
  next,
  warp_sync,  ///< Waits for the lanes that its last operand names.
  poll,       ///< A read that may be waiting for another thread's write.
  branch,
  call,
  ret,
  exit,
  barrier,
};

/// How much of an instruction the emulator carries out. The others give zeros, which count as made-up data.
enum class Support : std::uint8_t { executed, counted, unknown };

/// A range of a stack frame or of a kernel's parameters; or, with no bytes, a register that serves as a parameter.
struct Place {
  std::size_t offset = 0;
  std::size_t bytes = 0;
  Slot slot = discard_slot;
};

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::next;
  Support support = Support::executed;
  bool guard_is_negated = true;  ///< With the zero slot: always runs.
  Slot guard = zero_slot;
  std::uint32_t id = 0;  ///< Unique in the program.
  /// Diverged lanes run lowest order first, which brings them together at the earliest point.
  std::uint32_t order = 0;
  std::uint32_t order_from_loop = 0;  ///< Of lanes that come here by a loop's back edge: after all of that loop.
  bool is_in_loop = false;

  std::vector<Slot> out;
  std::vector<Slot> in;                    ///< Lists are flattened, and an address gives its base.
  std::uint32_t negated_inputs = 0;        ///< A bit for each input written !%p.
  std::array<std::uint64_t, 3> offsets{};  ///< Of the first addresses.
  Type type;                               ///< The first that the opcode names.
  Type source_type;                        ///< The last.
  Space space = Space::generic;
  Rounding rounding = Rounding::nearest_even;
  std::uint32_t mode = 0;                                ///< Modifiers, as the handler encodes them.
  double (*function)(double, double, double) = nullptr;  ///< Of floating-point handlers that share their loop.

  /// The shared-memory loads that this one stands for in machine code; 0 if another stands for it.
  std::size_t merged_loads = 1;
  std::size_t used_results = 0;  ///< Up to the last that another instruction reads.
  bool reads_clock = false;
  bool reads_results = false;  ///< It adds to what they held.

  std::vector<std::uint32_t> targets;  ///< Of a branch.
  std::vector<Place> arguments;        ///< Of a call, whose one input is the function's address.
  std::vector<Place> results;

  std::size_t line = 0;
  SourceLine source;
  std::string_view opcode;                  ///< "ld.global.f32"; for a call that cannot be followed, the function.
  std::string_view name;                    ///< "ld".
  std::vector<std::string_view> modifiers;  ///< "global", "f32".

  bool has(std::string_view modifier) const { return std::ranges::find(modifiers, modifier) != modifiers.end(); }
  bool is(std::initializer_list<std::string_view> names) const { return std::ranges::find(names, name) != names.end(); }
  /// Zero for an operand that the instruction leaves out.
  Slot input(std::size_t index) const { return index < in.size() ? in[index] : zero_slot; }
  Slot output(std::size_t index) const { return index < out.size() ? out[index] : discard_slot; }
  bool is_guarded() const { return guard != zero_slot; }
  bool reaches_global() const { return space == Space::global || space == Space::generic; }
  bool rounds_to_whole() const { return has("rni") || has("rzi") || has("rmi") || has("rpi"); }
};

/// What a slot holds when its routine starts.
enum class Preset : std::uint8_t {
  none,  ///< An ordinary register.
  constant,
  frame_address,
  thread_index,  ///< The value is the axis, here and down to `index_in_cluster`.
  block_size,
  block_index,
  grid_size,
  cluster_index,
  cluster_count,
  cluster_size,
  index_in_cluster,
  rank_in_cluster,
  blocks_in_cluster,
  is_in_cluster,
  lane,
  warp,
  lane_mask,  ///< The value has bit 0 for the lanes below, bit 1 for the lane itself and bit 2 for those above.
  dynamic_shared_address,
  dynamic_shared_bytes,
  clock,  ///< Advances as the block runs.
};

struct SlotInfo {
  Preset preset = Preset::none;
  std::uint64_t value = 0;
  int bits = 0;                   ///< Of an ordinary register.
  bool is_written_first = false;  ///< So that it needs no start value.
};

/// Instructions [begin, end) that are entered only at the first and left only at the last.
struct BasicBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> successors;
};

/// A kernel or a device function, ready to run. Its last instruction returns.
struct Routine {
  const Module* module = nullptr;
  std::vector<Instruction> code;
  std::vector<BasicBlock> blocks;
  std::vector<SlotInfo> slots;
  std::vector<Place> parameters;
  std::vector<Place> results;
  std::size_t frame_bytes = 0;
};

/// One kernel with all that it refers to. It points into its Module.
struct Program {
  std::string file;
  int address_bits = 64;
  std::vector<Routine> routines;  ///< The kernel comes first.
  /// By a function's position in the Image, its routine; 0 if it has none.
  std::vector<std::size_t> routine_of_function;
  std::vector<Buffer> buffers;  ///< Of a kernel by itself: its parameters, then the module's variables.
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_offset = 0;
  std::size_t instruction_count = 0;
  std::uint64_t grid_workspace = 0;  ///< Its address, where the kernel may wait for its whole grid.

  template <class Test>
  bool has_instruction(Test test) const {
    return std::ranges::any_of(routines, [&](const Routine& one) { return std::ranges::any_of(one.code, test); });
  }
};

/// Resolves names and decodes instructions. Throws Error for an undeclared name or a wrong number of operands.
Program link_program(Image& image, const Definition& kernel);
/// The same for a kernel by itself, with buffers of its own for the variables.
Program link_program(const Module& module, const Function& kernel);

/// The same instructions on fewer slots, to run. Only the original shows which result goes where.
Program share_registers(Program program);

}  // namespace portent::ptx
