#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/ptx/limits.hpp"
#include "traces/ptx/parse/lexer.hpp"
#include "traces/ptx/parse/parse_operand.hpp"
#include "traces/ptx/parse/syntax.hpp"

namespace portent::ptx {
namespace {

using Variables = std::unordered_map<std::string_view, Variable>;

std::optional<Space> declared_space(std::string_view directive) {
  if (directive == ".reg") return Space::registers;
  if (directive == ".global" || directive == ".tex") return Space::global;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".const") return Space::constant;
  if (directive == ".param") return Space::argument;
  return std::nullopt;
}

void skip_through(Lexer& lexer, std::string_view token) {
  while (!lexer.accept(token)) {
    if (lexer.at_end()) lexer.fail_expecting(quote(token));
    lexer.take();
  }
}

/// All of a declaration that comes before the name.
Variable parse_attributes(Lexer& lexer) {
  lexer.accept(".hidden");
  const std::optional<Space> space = declared_space(lexer.peek());
  if (!space) lexer.fail_expecting("a declaration such as .param .u64 name");
  Variable variable{.line = lexer.line(), .space = *space};
  lexer.take();
  bool describes_pointee = false;
  while (lexer.at_directive()) {
    const std::string_view word = lexer.take().substr(1);
    if (word == "align") {
      const std::uint64_t alignment = std::clamp<std::uint64_t>(parse_count(lexer), 1, 4096);
      if (!describes_pointee) variable.alignment = alignment;
    }
    if (word == "ptr") describes_pointee = true;
    if (word == "attribute") skip_through(lexer, ")");
    if (word == "v2" || word == "v4") variable.vector = word == "v2" ? 2 : 4;
    if (word.ends_with("ref")) variable.type = {Kind::bits, 64};  // Textures, samplers and surfaces are handles.
    variable.type = parse_type(word).value_or(variable.type);
  }
  if (variable.type.kind == Kind::none) lexer.fail_expecting("a type such as .u32");
  variable.bytes = variable.type.bytes() * variable.vector;
  variable.alignment = std::max<std::size_t>(variable.alignment, variable.bytes);
  return variable;
}

void flatten_initialiser(Operand&& operand, std::vector<Operand>& values) {
  if (operand.form != Operand::Form::list) return values.push_back(std::move(operand));
  for (Operand& item : operand.items) flatten_initialiser(std::move(item), values);
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.take_name("a name");
  if (lexer.accept("<")) {
    variable.numbered = parse_count(lexer);
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    const std::uint64_t length = lexer.peek() == "]" ? 0 : parse_count(lexer);
    if (length != 0 && variable.bytes > max_buffer_bytes / length) {
      lexer.fail(fmt::format("{} is larger than {} bytes", quote(variable.name), max_buffer_bytes), "make it smaller");
    }
    variable.is_array = true;
    variable.bytes *= length;
    lexer.expect("]");
  }
  if (lexer.accept("=")) flatten_initialiser(parse_operand(lexer), variable.initial);
  variable.bytes = std::max<std::uint64_t>(variable.bytes, variable.initial.size() * variable.type.bytes());
  return variable;
}

void parse_declaration(Lexer& lexer, Variables& variables, Linkage linkage = Linkage::own) {
  Variable attributes = parse_attributes(lexer);
  attributes.linkage = linkage;
  do {
    Variable variable = parse_declarator(lexer, attributes);
    const std::string_view name = variable.name;
    if (linkage != Linkage::foreign || !variables.contains(name)) variables.insert_or_assign(name, std::move(variable));
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parameters.push_back(parse_declarator(lexer, parse_attributes(lexer)));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void parse_instruction(Lexer& lexer, Statement statement, Function& function) {
  if (statement.opcode.starts_with('%')) lexer.fail_expecting("an instruction before " + quote(statement.opcode));
  if (lexer.peek() != ";") {
    do {
      statement.operands.push_back(parse_operand(lexer));
    } while (lexer.accept(","));
  }
  lexer.expect(";");
  function.statements.push_back(std::move(statement));
}

void parse_label(Lexer& lexer, std::string_view name, Scope& scope, std::size_t next_statement) {
  if (lexer.accept(".branchtargets")) {
    do {
      scope.branch_tables[name].push_back(lexer.take_name("a label"));
    } while (lexer.accept(","));
    lexer.expect(";");
  } else if (lexer.accept(".callprototype") || lexer.accept(".calltargets")) {
    skip_through(lexer, ";");
  } else if (!scope.labels.emplace(name, next_statement).second) {
    lexer.fail(fmt::format("the label {} is defined twice", quote(name)), "rename one");
  }
}

void parse_statement(Lexer& lexer, Function& function, std::size_t scope, const SourceLine& source) {
  Statement statement{.line = lexer.line(), .source = source, .scope = scope};
  if (lexer.accept("@")) {
    statement.guard.negated = lexer.accept("!");
    statement.guard.name = lexer.take_name("a predicate");
  }
  statement.opcode = lexer.take_name("an instruction");
  if (lexer.accept(":"))
    return parse_label(lexer, statement.opcode, function.scopes[scope], function.statements.size());
  parse_instruction(lexer, std::move(statement), function);
}

/// .loc FILE LINE COLUMN, and .file FILE "PATH", end with their line. Inlined code has more after the column, and
/// follows the .loc of its caller.
SourceLine parse_source_line(Lexer& lexer, SourceLine source) {
  const std::size_t line = lexer.line();
  lexer.take();
  std::uint64_t column = 0;
  for (std::uint64_t* number : {&source.file, &source.line, &column}) {
    if (lexer.line() == line && lexer.at_number()) *number = parse_count(lexer);
  }
  if (lexer.line() != line) return {source.file, source.line, source.file, source.line};
  lexer.skip_line();
  return source;
}

void parse_source_file(Lexer& lexer, Module& module) {
  const std::size_t line = lexer.line();
  lexer.take();
  const std::uint64_t number = lexer.at_number() ? parse_count(lexer) : 0;
  if (const std::string_view path = lexer.peek(); number != 0 && path.size() > 2 && path.starts_with('"'))
    module.source_files[number] = path.substr(1, path.size() - 2);
  if (lexer.line() == line) lexer.skip_line();
}

void parse_scope(Lexer& lexer, Function& function, std::size_t parent, int depth, SourceLine& source) {
  if (depth > max_nesting) lexer.fail(fmt::format("braces nest more than {} deep", max_nesting), "flatten them");
  const std::size_t scope = function.scopes.size();
  function.scopes.push_back({.parent = parent});
  while (!lexer.accept("}")) {
    if (lexer.accept(";")) continue;
    if (lexer.accept("{")) {
      parse_scope(lexer, function, scope, depth + 1, source);
    } else if (lexer.peek() == ".loc") {
      source = parse_source_line(lexer, source);
    } else if (lexer.peek() == ".file") {
      lexer.skip_line();
    } else if (lexer.accept(".pragma")) {
      skip_through(lexer, ";");
    } else if (declared_space(lexer.peek())) {
      parse_declaration(lexer, function.scopes[scope].variables);
    } else {
      parse_statement(lexer, function, scope, source);
    }
  }
}

void parse_tuning_directives(Lexer& lexer, Function& function) {
  while (lexer.at_directive() && lexer.peek() != ".visible" && lexer.peek() != ".entry") {
    const std::string_view directive = lexer.take();
    if (directive == ".pragma") skip_through(lexer, ";");
    std::vector<std::uint64_t> values;
    std::uint64_t product = 1;
    while (lexer.at_number()) {
      product *= values.emplace_back(parse_count(lexer));
      lexer.accept(",");
    }
    if (directive == ".maxntid") function.max_threads = product;
    if (directive == ".reqntid") function.required_threads = values;
    if (directive == ".reqnctapercluster") function.cluster = values;
    if (directive == ".maxnreg") function.max_registers = product;
  }
}

Function parse_function(Lexer& lexer) {
  Function function{.line = lexer.line()};
  function.is_kernel = lexer.take() == ".entry";
  if (lexer.accept(".attribute")) skip_through(lexer, ")");
  while (lexer.accept(")")) continue;
  function.results = parse_parameters(lexer);
  function.name = lexer.take_name("the function's name");
  function.parameters = parse_parameters(lexer);
  parse_tuning_directives(lexer, function);
  if (lexer.accept(";")) return function;
  lexer.expect("{");
  SourceLine source;
  parse_scope(lexer, function, 0, 0, source);
  return function;
}

void parse_top_level(Lexer& lexer, Module& module) {
  Linkage linkage = Linkage::own;
  for (const std::string_view mark : {".extern", ".visible", ".weak", ".common", ".hidden"}) {
    if (lexer.accept(mark) && linkage == Linkage::own) linkage = mark == ".extern" ? Linkage::foreign : Linkage::shared;
  }
  const std::string_view word = lexer.peek();
  if (word == ".entry" || word == ".func") {
    module.functions.push_back(parse_function(lexer));
  } else if (declared_space(word)) {
    parse_declaration(lexer, module.variables, linkage);
  } else if (lexer.accept(".target")) {
    module.target = lexer.take_name("an architecture such as sm_80");
    while (lexer.accept(",")) lexer.take();
  } else if (lexer.accept(".address_size")) {
    module.address_bits = parse_count(lexer) == 32 ? 32 : 64;
  } else if (lexer.accept(".version")) {
    if (!lexer.at_number()) lexer.fail_expecting("a version such as 8.0");
    lexer.take();
  } else if (word == ".file") {
    parse_source_file(lexer, module);
  } else if (word == ".loc") {
    lexer.skip_line();
  } else if (word == ".section" || word == ".pragma" || word == ".alias") {
    skip_through(lexer, word == ".section" ? "}" : ";");
  } else if (word == ";") {
    lexer.take();
  } else {
    lexer.fail_expecting("a PTX directive such as .version or .entry");
  }
}

}  // namespace

Module parse_module(std::string file, std::string text) {
  Module module{.file = std::move(file), .text = std::make_shared<const std::string>(std::move(text))};
  std::string_view content = *module.text;
  while (content.ends_with('\0')) content.remove_suffix(1);  // NVRTC and clang end their output so.
  Lexer lexer(module.file, content);
  while (!lexer.at_end()) parse_top_level(lexer, module);
  return module;
}

}  // namespace portent::ptx
