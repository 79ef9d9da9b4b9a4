#include "traces/ptx/run/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

/// What is being read, for messages: "argument 2".
struct Subject {
  Location where;
  std::string name;

  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const {
    throw Error(where, fmt::format("{}: {}", name, problem), remedy);
  }
};

template <class Number, class... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> unsigned_of(std::string_view text) {
  if (text.starts_with("0x")) return whole_text_as<std::uint64_t>(text.substr(2), 16);
  if (const auto exact = whole_text_as<std::uint64_t>(text)) return exact;
  const std::optional<double> value = whole_text_as<double>(text);  // "1e6"
  if (!value || !(*value >= 0 && *value < 0x1p53) || *value != std::floor(*value)) return std::nullopt;
  return static_cast<std::uint64_t>(*value);
}

/// PTX declares int and unsigned alike, so both ranges are allowed.
std::uint64_t scalar_bits(std::string_view text, const Type& type, const Subject& subject) {
  const std::optional<double> real =
      whole_text_as<double>(text.ends_with('f') && text != "inf" ? text.substr(0, text.size() - 1) : text);
  const bool looks_real = real && text.find('.') != std::string_view::npos;
  if (real && type.is_real()) return encode_real(*real, type);
  if (looks_real && type.kind == Kind::bits && type.bits >= 16)
    return encode_real(*real, *parse_type(fmt::format("f{}", type.bits)));
  const bool is_negative = text.starts_with('-');
  const std::optional<std::uint64_t> magnitude = unsigned_of(text.substr(is_negative ? 1 : 0));
  if (!magnitude || type.is_real()) {
    subject.fail(
        fmt::format("{} is not {}", quote(text), real ? "a whole number, as this parameter needs" : "a number"),
        "give a number such as 1024 or, for a floating-point parameter, 0.5; or buffer:BYTES for a pointer");
  }
  if (*magnitude > (is_negative ? low_bits(type.bits - 1) + 1 : low_bits(type.bits))) {
    subject.fail(fmt::format("{} does not fit in {} bits", quote(text), type.bits), "give a smaller number");
  }
  return is_negative ? 0 - *magnitude : *magnitude;
}

/// PTX's names, and i32 for s32.
std::optional<Type> element_type(std::string_view name) {
  const std::optional<Type> type =
      parse_type(name.starts_with('i') ? fmt::format("s{}", name.substr(1)) : std::string(name));
  return type && type->packed == 1 && type->bits >= 8 && type->bits <= 64 ? type : std::nullopt;
}

std::string read_contents(const std::string& path, std::uint64_t bytes, const Subject& subject) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error)
    subject.fail(fmt::format("cannot read {}: {}", quote(path), error.message()), "give zeros, ramp, random or a file");
  if (size < bytes) {
    subject.fail(fmt::format("{} has {} bytes, and the buffer {}", quote(path), size, bytes),
                 "give the file's size, or less");
  }
  if (bytes > max_stored_bytes)
    subject.fail(fmt::format("a file may fill {} bytes at most", max_stored_bytes), "use less");
  std::string contents(bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(bytes))) {
    subject.fail(fmt::format("cannot read {}", quote(path)), "check its permissions");
  }
  return contents;
}

/// zeros, FILE, or ramp or random with an optional :TYPE and :LIMIT.
void set_contents(std::string_view text, const Subject& subject, Buffer& buffer) {
  const std::vector<std::string_view> parts = split(text, ':');
  buffer.fill = text == "zeros"        ? Fill::zeros
                : parts[0] == "ramp"   ? Fill::ramp
                : parts[0] == "random" ? Fill::random
                                       : Fill::stored;
  if (buffer.fill == Fill::stored) {
    buffer.stored = read_contents(std::string(text), buffer.bytes, subject);
    return;
  }
  for (const std::string_view part : std::span(parts).subspan(1)) {
    const std::optional<Type> type = element_type(part);
    const std::uint64_t limit = unsigned_of(part).value_or(0);
    if (!type && limit == 0)
      subject.fail(fmt::format("{} is neither a type nor a limit", quote(part)), "write random:f32 or random:i32:100");
    if (type) buffer.element = *type;
    if (!type) buffer.limit = limit;
  }
}

std::uint64_t buffer_bytes(std::string_view text, const Subject& subject) {
  const std::size_t digits =
      text.starts_with("0x") ? text.size() : std::min(text.find_first_not_of("0123456789e."), text.size());
  const std::optional<std::uint64_t> count = unsigned_of(text.substr(0, digits));
  const std::optional<Unit> unit = digits == text.size() ? Unit{Dimension::bytes} : parse_unit(text.substr(digits));
  const double bytes =
      count && unit && unit->dimension == Dimension::bytes ? static_cast<double>(*count) * unit->factor : -1;
  if (bytes < 0 || bytes > static_cast<double>(max_buffer_bytes)) {
    subject.fail(fmt::format("{} is not a size from 0 to {} bytes", quote(text), max_buffer_bytes),
                 "write buffer:4096 or buffer:64MiB");
  }
  return static_cast<std::uint64_t>(bytes);
}

/// Fills a table with pointers to rows of BYTES[:CONTENTS] each, which follow each other in a further buffer.
void point_to_rows(std::string_view text, const Subject& subject, int address_bits, Buffer& table,
                   std::vector<Buffer>& buffers) {
  constexpr std::size_t row_alignment = 256;  // As cudaMalloc gives it.
  const std::size_t colon = text.find(':');
  const std::size_t pointer_bytes = address_bits / 8;
  const std::uint64_t count = table.bytes / pointer_bytes;
  const std::uint64_t step = align_up(buffer_bytes(text.substr(0, colon), subject), row_alignment);
  if (table.bytes > max_stored_bytes || (step != 0 && count > max_buffer_bytes / step))
    subject.fail(fmt::format("{} rows of {} bytes are too many", count, step), "give fewer or shorter ones");
  Buffer rows{.name = "the rows of " + subject.name, .bytes = count * step};
  if (colon != std::string_view::npos) set_contents(text.substr(colon + 1), subject, rows);
  place_buffer(buffers, std::move(rows), address_bits);
  table.fill = Fill::stored;
  table.stored.resize(table.bytes);
  for (std::uint64_t row = 0; row < count; ++row) {
    const std::uint64_t address = buffers.back().address + row * step;
    std::memcpy(&table.stored[row * pointer_bytes], &address, pointer_bytes);
  }
}

std::uint64_t add_buffer(std::string_view text, const Subject& subject, int address_bits,
                         std::vector<Buffer>& buffers) {
  const std::size_t colon = text.find(':');
  Buffer buffer{.name = "the buffer of " + subject.name, .bytes = buffer_bytes(text.substr(0, colon), subject)};
  constexpr std::string_view table_mark = "pointers:";
  const std::string_view contents = colon != std::string_view::npos ? text.substr(colon + 1) : "zeros";
  if (contents.starts_with(table_mark)) {
    point_to_rows(contents.substr(table_mark.size()), subject, address_bits, buffer, buffers);
  } else {
    set_contents(contents, subject, buffer);
  }
  place_buffer(buffers, std::move(buffer), address_bits);
  return buffers.back().address;
}

/// A struct's fields lie in order, each at a multiple of its size; what is left out stays zero.
void bind_argument(const Program& program, const Variable& parameter, const Place& place, std::string_view text,
                   const Subject& subject, BoundArguments& bound) {
  const std::vector<std::string_view> fields = parameter.is_array ? split(text, ',') : std::vector{text};
  const bool is_one_word = fields.size() == 1 && place.bytes <= 8 && std::has_single_bit(place.bytes);
  std::size_t offset = 0;
  for (const std::string_view field : fields) {
    const std::string_view prefix = field.substr(0, field.find(':'));
    const bool is_buffer = prefix == "buffer";
    const std::optional<Type> stated = is_buffer ? Type{Kind::bits, program.address_bits} : element_type(prefix);
    const std::string_view value = stated ? field.substr(std::min(prefix.size() + 1, field.size())) : field;
    const Type type = stated.value_or(
        !parameter.is_array ? parameter.type : Type{Kind::bits, is_one_word ? 8 * static_cast<int>(place.bytes) : 32});
    offset = align_up(offset, type.bytes());
    const bool fits =
        parameter.is_array ? offset + type.bytes() <= place.bytes : type.bytes() == place.bytes && type.bits <= 64;
    if (!fits || (is_buffer && parameter.type.is_real())) {
      subject.fail(fmt::format("{} does not fit a parameter of type {}", quote(field), parameter_type(parameter)),
                   "give the arguments in the kernel's order; without --kernel they are listed");
    }
    const std::uint64_t bits =
        is_buffer ? add_buffer(value, subject, program.address_bits, bound.buffers) : scalar_bits(value, type, subject);
    if (is_buffer) bound.buffer_at[place.offset + offset] = bound.buffers.size() - 1;
    std::memcpy(&bound.buffers.front().stored[place.offset + offset], &bits, type.bytes());
    offset += type.bytes();
  }
}

void bind_variable(const Program& program, std::string_view text, BoundArguments& bound) {
  const std::size_t equals = text.find('=');
  const Subject subject{{program.file}, "variable " + quote(text.substr(0, equals))};
  const auto buffer = std::ranges::find(bound.buffers, text.substr(0, equals), &Buffer::name);
  if (equals == std::string_view::npos) subject.fail("it has no contents", "write NAME=random or NAME=FILE");
  if (buffer == bound.buffers.end())
    subject.fail("the kernel uses no such variable", "give its name as the PTX spells it");
  buffer->stored.clear();
  set_contents(text.substr(equals + 1), subject, *buffer);
}

}  // namespace

std::string parameter_type(const Variable& parameter) {
  constexpr std::string_view letters = "bbusfb";  // By Kind.
  const std::string element =
      fmt::format("{}{}", letters[static_cast<std::size_t>(parameter.type.kind)], parameter.type.total_bits());
  return parameter.is_array ? fmt::format("{}[{}]", element, parameter.bytes / parameter.type.bytes()) : element;
}

BoundArguments bind_arguments(const Program& program, const Function& kernel, const std::vector<std::string>& arguments,
                              const std::vector<std::string>& variables, std::uint64_t seed) {
  if (arguments.size() != kernel.parameters.size()) {
    std::vector<std::string> types(kernel.parameters.size());
    std::ranges::transform(kernel.parameters, types.begin(), parameter_type);
    throw Error({program.file, kernel.line},
                fmt::format("the kernel takes {} argument{} ({}), not {}", types.size(), types.size() == 1 ? "" : "s",
                            join(types, ", "), arguments.size()),
                "give one --arg for each, in order");
  }
  BoundArguments bound{program.buffers};
  bound.buffers.front().stored.resize(max_parameter_bytes);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Subject subject{{program.file, kernel.parameters[i].line}, fmt::format("argument {}", i + 1)};
    bind_argument(program, kernel.parameters[i], program.routines.front().parameters[i], trim(arguments[i]), subject,
                  bound);
  }
  for (const std::string& variable : variables) bind_variable(program, variable, bound);
  for (Buffer& buffer : bound.buffers) buffer.seed = scramble(scramble(seed) + buffer.address);
  infer_elements(program, bound);
  return bound;
}

}  // namespace portent::ptx
