#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/limits.hpp"
#include "traces/ptx/link/assembler.hpp"
#include "traces/ptx/link/control_flow.hpp"
#include "traces/ptx/link/names.hpp"
#include "traces/ptx/link/program.hpp"
#include "traces/ptx/link/symbols.hpp"

namespace portent::ptx {
namespace {

void read_modifier(std::string_view modifier, Instruction& instruction) {
  if (const std::optional<Type> type = parse_type(modifier)) {
    if (instruction.type.kind == Kind::none) instruction.type = *type;
    instruction.source_type = *type;
  }
  if (instruction.space == Space::generic) {
    const std::string_view space = modifier.substr(0, modifier.find(':'));
    if (space == "global") instruction.space = Space::global;
    if (space == "shared") instruction.space = Space::shared;
    if (space == "local") instruction.space = Space::local;
    if (space == "const") instruction.space = Space::constant;
    if (space == "param") instruction.space = Space::argument;
  }
  if (modifier == "rz" || modifier == "rzi") instruction.rounding = Rounding::zero;
  if (modifier == "rm" || modifier == "rmi") instruction.rounding = Rounding::down;
  if (modifier == "rp" || modifier == "rpi") instruction.rounding = Rounding::up;
  if (modifier == "rna") instruction.rounding = Rounding::nearest_away;
}

Instruction read_opcode(const Statement& statement) {
  Instruction instruction{.line = statement.line,
                          .source = statement.source,
                          .opcode = statement.opcode,
                          .modifiers = split(statement.opcode, '.')};
  instruction.name = instruction.modifiers.front();
  instruction.modifiers.erase(instruction.modifiers.begin());
  for (const std::string_view modifier : instruction.modifiers) read_modifier(modifier, instruction);
  return instruction;
}

/// A kernel's own parameters are constant memory, and a variable's name implies its space.
void settle_space(const Operand& address, const Function& function, const Names& names, Instruction& instruction) {
  const Variable* variable = address.name.empty() ? nullptr : names.find_variable(address.name);
  const bool is_register = variable == nullptr || variable->space == Space::registers;
  if (instruction.space == Space::generic && !is_register) instruction.space = variable->space;
  if (instruction.space == Space::argument && function.is_kernel &&
      (is_register || names.is_kernel_parameter(variable))) {
    instruction.space = Space::constant;
  }
}

bool writes_first_operand(const Statement& statement, const Instruction& instruction) {
  if (statement.operands.empty()) return false;
  const Operand::Form form = statement.operands.front().form;
  if (instruction.is({"bar", "barrier"})) return instruction.has("red");
  return (form == Operand::Form::name || form == Operand::Form::list) &&
         !instruction.is({"nanosleep", "stackrestore", "pmevent", "setmaxnreg"}) && !instruction.has("dealloc");
}

void read_operands(const Statement& statement, const Function& function, Names& names, Instruction& instruction) {
  const bool has_output = writes_first_operand(statement, instruction);
  if (has_output) names.append_slots(statement.operands.front(), instruction.type, instruction.out);
  instruction.reads_results = instruction.has("mma_async");
  std::size_t addresses = 0;
  for (std::size_t i = has_output ? 1 : 0; i < statement.operands.size(); ++i) {
    const Operand& operand = statement.operands[i];
    if (operand.negated && instruction.in.size() < 32) instruction.negated_inputs |= 1U << instruction.in.size();
    if (operand.form != Operand::Form::address) {
      names.append_slots(operand, instruction.source_type, instruction.in);
      continue;
    }
    if (addresses == 0) settle_space(operand, function, names, instruction);
    if (addresses < instruction.offsets.size()) instruction.offsets[addresses++] = operand.value;
    instruction.in.push_back(operand.name.empty() ? zero_slot : names.slot_of(operand.name));
    for (const Operand& coordinate : operand.items) names.append_slots(coordinate, f32_type, instruction.in);
  }
}

void read_branch(const Statement& statement, Names& names, Instruction& instruction) {
  const std::size_t expected = instruction.name == "brx" ? 2 : 1;
  if (statement.operands.size() != expected || statement.operands.back().form != Operand::Form::name) {
    names.fail(fmt::format("{} lacks its label", quote(statement.opcode)), "correct the line");
  }
  instruction.flow = Flow::branch;
  instruction.targets = names.targets_of(statement.operands.back().name);
  if (expected == 2) names.append_slots(statement.operands.front(), u32_type, instruction.in);
}

/// call (results), function, (arguments), prototype: all but the function may be left out.
void read_call(const Statement& statement, const Module& module, Names& names, Symbols& symbols,
               Instruction& instruction) {
  for (const Operand& operand : statement.operands) {
    std::vector<Place>& places = instruction.in.empty() ? instruction.results : instruction.arguments;
    for (const Operand& item : operand.items) places.push_back(names.place_of(item));
    if (operand.form != Operand::Form::name || !instruction.in.empty()) continue;
    instruction.in.push_back(names.slot_of(operand.name));
    instruction.flow = Flow::call;
    if (!symbols.image().declares_function(module, operand.name)) {
      symbols.use_all_functions();
    } else if (!symbols.use_function(module, operand.name)) {
      instruction.mode = symbols.image().store().has_heap ? 1 : 0;
      instruction.opcode = operand.name;
      instruction.flow = Flow::next;
    }
  }
  if (instruction.in.empty()) names.fail("the call names no function", "correct the line");
}

void attach_handler(const Routine& routine, const Names& names, Instruction& instruction) {
  instruction.reads_clock = routine.slots[instruction.input(0)].preset == Preset::clock;
  const Binding binding = bind_instruction(instruction);
  instruction.run = binding.run;
  if (instruction.support == Support::unknown) return;
  if (instruction.out.size() < binding.outputs || instruction.in.size() < binding.inputs) {
    names.fail(fmt::format("syntax error: {} needs {} operands, and has {}", quote(instruction.opcode),
                           binding.outputs + binding.inputs, instruction.out.size() + instruction.in.size()),
               "correct the line");
  }
  for (const Slot slot : instruction.out) {
    if (routine.slots[slot].preset == Preset::none) continue;
    names.fail(fmt::format("the result of {} goes to something that is no register", quote(instruction.opcode)),
               "correct the line");
  }
}

std::size_t dynamic_shared_alignment(const Module& module) {
  std::size_t alignment = 128;
  for (const auto& [name, variable] : module.variables) {
    if (variable.space == Space::shared && variable.bytes == 0) alignment = std::max(alignment, variable.alignment);
  }
  return alignment;
}

/// A texture fetch always names four results, so only their use shows how wide a texel is.
void count_used_results(Routine& routine) {
  std::vector<bool> is_read(routine.slots.size());
  for (const Instruction& instruction : routine.code) {
    for (const Slot slot : instruction.in) is_read[slot] = true;
  }
  for (Instruction& instruction : routine.code) {
    for (std::size_t i = 0; i < instruction.out.size(); ++i) {
      if (is_read[instruction.out[i]]) instruction.used_results = i + 1;
    }
  }
}

Routine link_routine(const Module& module, const Function& function, Symbols& symbols, Program& program) {
  Routine routine{.module = &module};
  Names names(module, function, symbols, routine);
  routine.code.reserve(function.statements.size() + 1);
  for (const Statement& statement : function.statements) {
    names.move_to(statement);
    Instruction& instruction = routine.code.emplace_back(read_opcode(statement));
    if (!statement.guard.name.empty()) {
      instruction.guard = names.slot_of(statement.guard.name);
      instruction.guard_is_negated = statement.guard.negated;
    }
    if (instruction.is({"bra", "brx"})) {
      read_branch(statement, names, instruction);
    } else if (instruction.name == "call") {
      read_call(statement, module, names, symbols, instruction);
    } else {
      read_operands(statement, function, names, instruction);
    }
    if (instruction.flow == Flow::next) attach_handler(routine, names, instruction);
  }
  routine.code.push_back({.flow = Flow::ret, .line = function.line, .opcode = "ret", .name = "ret"});
  for (Instruction& instruction : routine.code)
    instruction.id = static_cast<std::uint32_t>(program.instruction_count++);
  analyse_control_flow(routine);
  merge_shared_loads(routine);
  count_used_results(routine);
  return routine;
}

}  // namespace

Program link_program(Image& image, const Definition& kernel) {
  Program program{.file = kernel.module->file, .address_bits = kernel.module->address_bits};
  Symbols symbols(image, kernel, program);
  while (program.routines.size() < symbols.functions().size()) {
    const auto [module, function] = symbols.functions()[program.routines.size()];
    Routine routine = link_routine(*module, *function, symbols, program);
    program.routines.push_back(std::move(routine));
  }
  program.dynamic_shared_offset = align_up(program.static_shared_bytes, dynamic_shared_alignment(*kernel.module));
  return program;
}

Program link_program(const Module& module, const Function& kernel) {
  std::vector<Buffer> buffers;
  const auto place = [&](Buffer buffer) {
    place_buffer(buffers, std::move(buffer), module.address_bits);
    return buffers.back().address;
  };
  const auto fill = [&](std::uint64_t address, std::string bytes) {
    std::ranges::lower_bound(buffers, address, {}, &Buffer::address)->stored = std::move(bytes);
  };
  Image image({&module}, {place, fill, place(parameter_buffer())});
  Program program = link_program(image, {&module, &kernel});
  program.buffers = std::move(buffers);
  return program;
}

}  // namespace portent::ptx
