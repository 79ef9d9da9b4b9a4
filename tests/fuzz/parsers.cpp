#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <cctype>

#include "base/formats/csv.hpp"
#include "base/money.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "devices/descriptor/catalog_files.hpp"
#include "devices/overrides.hpp"
#include "emulate/gpu/fat_binary.hpp"
#include "sim/compare/prices.hpp"
#include "sim/compare/study.hpp"
#include "sim/files/files.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/import/import.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/reader.hpp"
#include "traces/ptx/emulate.hpp"
#include "traces/ptx/parse/kernels.hpp"

namespace portent::test {

using namespace procurement;

namespace {

Source source_of(const std::string& bytes) { return Source::from_memory("input", bytes); }

void parse_any_table(const std::string& bytes) {
  Source source = source_of(bytes);
  CsvReader csv(source);
  csv.find_header([](const Header& header) { return header.size() > 1; });
  while (csv.next_row()) {
    for (const std::string_view cell : csv.row()) csv_cell(cell);
    csv.number(1);
  }
}

void parse_any_value(const std::string& bytes) {
  parse_integer(bytes, DecimalMark::comma);
  parse_number(split_money(bytes).amount);
  parse_unit(bytes);
  suggestion(bytes, override_keys());
  with_overrides(builtin_catalog().devices.front(), parse_overrides(bytes));
}

void parse_any_device(const std::string& bytes) {
  Source source = source_of(bytes);
  const std::vector<DeviceDescriptor> descriptors =
      is_gpuroofperf_csv(source) ? read_gpuroofperf_csv(source) : std::vector{parse_descriptor(std::move(source))};
  Catalog catalog = builtin_catalog();
  add_to_catalog(catalog, descriptors);
}

/// A GPU's name may be a path, and the fuzzer should not wander through the file system.
void parse_any_prices(std::string bytes) {
  std::ranges::replace(bytes, '/', ' ');
  read_prices(source_of(bytes), builtin_catalog());
}

/// What a reader accepts must also survive being saved as a trace.
void parse_with(const Reader& reader, const std::string& bytes) {
  Source source = source_of(bytes);
  if (reader.recognise(source.head()) == 0) return;
  Source saved = source_of(trace_to_json(reader.read(source)));
  read_input(saved);
}

/// With the choice of a reader, a log's other text and a launcher's prefixes.
void parse_any_input(const std::string& bytes) {
  Source source = source_of(bytes);
  read_input(source);
}

/// Runs the first kernel briefly, with a buffer for each parameter that could be a pointer.
void parse_any_ptx(const std::string& bytes) {
  const ptx::Module module = ptx::parse_module("input", bytes);
  const ptx::Function& kernel = *ptx::kernels_of(module).front();
  ptx::EmulationRequest request{.grid = {2, 1, 1}, .block = {40, 1, 1}, .budget = 2000};
  for (const ptx::Variable& parameter : kernel.parameters) {
    request.arguments.emplace_back(parameter.bytes == sizeof(std::uint64_t) ? "buffer:65536:ramp" : "8");
  }
  ptx::emulate(module, kernel, request);
}

std::string as_file_name(std::string_view title) {
  std::string name = to_lower(title);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return name;
}

}  // namespace

std::map<std::string, Parser> fuzzed_parsers() {
  std::map<std::string, Parser> parsers{
      {"csv", parse_any_table},
      {"values", parse_any_value},
      {"device", parse_any_device},
      {"gpu-name", [](const std::string& bytes) { identify_device(builtin_catalog(), {.name = bytes}); }},
      {"any-input", parse_any_input},
      {"kernel-name", [](const std::string& bytes) { clean_kernel_name("_Z" + bytes); }},
      {"ptx", parse_any_ptx},
      {"fat-binary", [](const std::string& bytes) { emulation::ptx_in(bytes, 90); }},
      {"prices", parse_any_prices},
      {"study", [](const std::string& bytes) { assumptions_of(read_study(source_of(bytes))); }},
  };
  for (const Reader& reader : registered_readers()) {
    parsers[as_file_name(reader.name)] = [reader](const std::string& bytes) { parse_with(reader, bytes); };
  }
  return parsers;
}

bool accepts(const Parser& parser, const std::string& bytes) {
  try {
    parser(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace portent::test
