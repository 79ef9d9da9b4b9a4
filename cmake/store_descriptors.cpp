// Run by the build: parses the built-in descriptors, and writes them to the file named as the source of
// builtin_descriptors().

#include <fmt/format.h>

#include <cstdio>
#include <exception>

#include "base/io/output_file.hpp"
#include "base/text.hpp"
#include "devices/descriptor/builtin_descriptors.hpp"

namespace portent {

std::vector<DeviceDescriptor> builtin_descriptors(DescriptorKind kind) {
  std::vector<DeviceDescriptor> descriptors;
  for (const EmbeddedFile& file :
       embedded_files_below(kind == DescriptorKind::architecture ? "devices/architectures/" : "devices/catalog/")) {
    if (file.path.ends_with(".toml")) descriptors.push_back(parse_descriptor(file, kind));
  }
  return descriptors;
}

namespace {

std::string literal(std::string_view text) { return fmt::format("R\"text({})text\"", text); }

/// Appends a constant array to `code`, and gives what a span takes it by.
std::string add_array(std::string& code, std::string_view type, const std::vector<std::string>& items) {
  if (items.empty()) return "{}";
  std::string name = fmt::format("array_{}", code.size());
  code += fmt::format("constexpr {} {}[] = {{\n{}}};\n", type, name, join(items, ",\n"));
  return name;
}

std::string add_texts(std::string& code, std::vector<std::string> texts) {
  for (std::string& text : texts) text = literal(text);
  return add_array(code, "std::string_view", texts);
}

std::string add_descriptor(std::string& code, const DeviceDescriptor& descriptor) {
  std::vector<std::string> texts;
  texts.reserve(descriptor_text_fields.size());
  for (const auto& [key, field] : descriptor_text_fields) texts.push_back(descriptor.*field);
  std::vector<std::string> statements;
  statements.reserve(descriptor.statements.size());
  for (const auto& [figure, value, provenance] : descriptor.statements) {
    statements.push_back(fmt::format("{{{}, {:a}, Origin::{}, {}}}", figure - all_figures().data(), value,
                                     name_of(provenance.origin), literal(provenance.source)));
  }
  return fmt::format("{{{}}}",
                     join({literal(descriptor.where.file), add_texts(code, texts), add_texts(code, descriptor.tags),
                           add_texts(code, descriptor.aliases), add_array(code, "StoredStatement", statements)},
                          ", "));
}

std::string add_descriptors(std::string& code, DescriptorKind kind) {
  std::vector<std::string> items;
  for (const DeviceDescriptor& descriptor : builtin_descriptors(kind))
    items.push_back(add_descriptor(code, descriptor));
  return add_array(code, "StoredDescriptor", items);
}

std::string source_text() {
  std::string arrays;
  const std::string architectures = add_descriptors(arrays, DescriptorKind::architecture);
  const std::string devices = add_descriptors(arrays, DescriptorKind::device);
  return fmt::format(R"(#include "devices/descriptor/builtin_descriptors.hpp"
namespace portent {{
{}std::vector<DeviceDescriptor> builtin_descriptors(DescriptorKind kind) {{
  return kind == DescriptorKind::architecture ? descriptors_of({}) : descriptors_of({});
}}
}}
)",
                     arrays, architectures, devices);
}

}  // namespace
}  // namespace portent

int main(int argc, char** argv) {
  try {
    portent::write_file(argc == 2 ? argv[1] : "-", portent::source_text());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
