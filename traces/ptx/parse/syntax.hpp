#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "traces/ptx/parse/types.hpp"

namespace portent::ptx {

/// `argument` is the parameter space of calls; a kernel's own parameters behave as constant memory.
enum class Space : std::uint8_t { generic, global, shared, local, constant, argument, registers };

struct Operand {
  enum class Form : std::uint8_t { name, integer, f32, f64, address, list };

  Form form = Form::integer;
  bool negated = false;        ///< !%p
  std::string_view name;       ///< Also the base of an address, where it has one.
  std::uint64_t value = 0;     ///< A literal's bits, or the offset from `name`.
  int byte = -1;               ///< In an initialiser: the one byte of the address that is meant.
  std::vector<Operand> items;  ///< {a, b}, (a, b) or a|b; the coordinates after an address.
};

/// Whether other modules see a variable: not at all, as defined here, or as defined in one of them.
enum class Linkage : std::uint8_t { own, shared, foreign };

struct Variable {
  std::string_view name;
  std::size_t line = 0;
  Space space = Space::registers;
  Type type;
  std::size_t vector = 1;
  std::uint64_t bytes = 0;  ///< 0 for an array of unstated size.
  std::size_t alignment = 1;
  bool is_array = false;
  std::uint64_t numbered = 0;  ///< %r<8> declares %r0 to %r7.
  std::vector<Operand> initial;
  Linkage linkage = Linkage::own;
};

/// In the program that the PTX was compiled from. File 0 is none.
struct SourceLine {
  std::uint64_t file = 0;
  std::uint64_t line = 0;
  /// Of inlined code: the line of the function that it ended up in.
  std::uint64_t outer_file = 0;
  std::uint64_t outer_line = 0;
};

struct Statement {
  std::size_t line = 0;
  SourceLine source;
  std::size_t scope = 0;
  Operand guard;  ///< Its name is empty if the instruction always runs.
  std::string_view opcode;
  std::vector<Operand> operands;
};

/// What one pair of braces declares. Inline assembly reuses names in sibling scopes.
struct Scope {
  std::size_t parent = 0;
  std::unordered_map<std::string_view, Variable> variables;
  std::unordered_map<std::string_view, std::size_t> labels;  ///< To the statement that follows.
  std::unordered_map<std::string_view, std::vector<std::string_view>> branch_tables;
};

struct Function {
  std::string_view name;
  std::size_t line = 0;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 0;                ///< .maxntid; 0 if unstated.
  std::vector<std::uint64_t> required_threads;  ///< .reqntid
  std::vector<std::uint64_t> cluster;           ///< .reqnctapercluster
  std::uint64_t max_registers = 0;              ///< .maxnreg
  std::vector<Scope> scopes;                    ///< The first is the body; none for a mere declaration.
  std::vector<Statement> statements;
};

/// One PTX file. The names point into `text`.
struct Module {
  std::string file;
  std::shared_ptr<const std::string> text;
  std::string_view target;  ///< "sm_80".
  int address_bits = 64;
  std::unordered_map<std::string_view, Variable> variables;
  std::vector<Function> functions;
  std::unordered_map<std::uint64_t, std::string_view> source_files;
};

/// Throws Error, with the line, for text that is not PTX.
Module parse_module(std::string file, std::string text);

}  // namespace portent::ptx
