#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <utility>

#include "base/formats/toml.hpp"
#include "base/text.hpp"
#include "devices/descriptor/descriptor_fields.hpp"

namespace portent {
namespace {

constexpr double descriptor_version = 1;
constexpr std::array section_origins{Origin::datasheet, Origin::measured, Origin::estimated};

bool is_flag(std::string_view key) {
  const Figure* figure = find_figure(key);
  Device any;
  return figure != nullptr && std::holds_alternative<bool*>(figure->slot(any));
}

void check_descriptor_format(const TomlTable& file, DescriptorKind kind) {
  const std::string expected = kind == DescriptorKind::architecture ? "portent-architecture" : "portent-device";
  if (const std::string format = file.text("format").value_or(expected); format != expected) {
    throw Error(file.location("format"), "the format is " + quote(format),
                "a descriptor has format = \"" + expected + "\"");
  }
  if (const double version = file.number("version").value_or(descriptor_version); version != descriptor_version) {
    throw Error(file.location("version"), fmt::format("format version {} is not {}", version, descriptor_version),
                "a newer file needs a newer Portent");
  }
}

const std::vector<std::string>& top_level_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> all{"format", "version", "tags", "aliases", "details"};
    for (const Origin origin : section_origins) all.emplace_back(name_of(origin));
    for (const auto& field : descriptor_text_fields) all.emplace_back(field.first);
    for (const Figure& figure : all_figures()) all.emplace_back(figure.key);
    return all;
  }();
  return keys;
}

/// `key = number`, or `key = { value = number, source = "..." }`.
void read_figure(DeviceDescriptor& descriptor, const TomlTable& table, const std::string& key, Provenance provenance) {
  const TomlKind kind = table.kind(key);
  std::optional<double> value;
  if (kind == TomlKind::table) {
    const TomlTable entry = *table.table(key);
    const bool has_flag = entry.kind("value") == TomlKind::flag && is_flag(key);
    value = has_flag ? static_cast<double>(*entry.flag("value")) : entry.number("value");
    if (auto source = entry.text("source")) provenance.source = std::move(*source);
  } else {
    value = kind == TomlKind::flag && is_flag(key) ? static_cast<double>(*table.flag(key)) : table.number(key);
  }
  if (!value) throw Error(table.location(key), quote(key) + " has no value", "write { value = 1, source = \"...\" }");
  state(descriptor, to_lower(key), *value, std::move(provenance), table.location(key));
}

void read_figures(DeviceDescriptor& descriptor, const TomlTable& file) {
  const std::string file_name = std::filesystem::path(descriptor.where.file).filename().string();
  for (const std::string& key : file.keys()) {
    if (find_figure(to_lower(key)) != nullptr) read_figure(descriptor, file, key, {Origin::datasheet, file_name});
  }
  for (const Origin origin : section_origins) {
    const auto section = file.table(name_of(origin));
    if (!section) continue;
    const Provenance common{origin, section->text("source").value_or(file_name)};
    for (const std::string& key : section->keys()) {
      if (!equals_ignoring_case(key, "source")) read_figure(descriptor, *section, key, common);
    }
  }
}

void read_details(DeviceDescriptor& descriptor, const TomlTable& file) {
  const auto details = file.table("details");
  if (!details) return;
  for (const std::string& key : details->keys()) {
    if (details->kind(key) == TomlKind::number) descriptor.details[key] = *details->number(key);
  }
}

std::string toml_list(std::string_view key, std::vector<std::string> items) {
  if (items.empty()) return {};
  for (std::string& item : items) item = toml_string(item);
  return fmt::format("{} = [{}]\n", key, join(items, ", "));
}

std::string toml_section(const DeviceDescriptor& descriptor, Origin origin) {
  std::string text;
  for (const Figure& figure : all_figures()) {
    const Statement* statement = find_statement(descriptor, figure.key);
    if (statement == nullptr || statement->provenance.origin != origin) continue;
    text += fmt::format("{} = {{ value = {:.12g}, source = {} }}\n", figure.key, statement->value,
                        toml_string(statement->provenance.source));
  }
  return text.empty() ? text : fmt::format("\n[{}]\n{}", name_of(origin), text);
}

}  // namespace

DeviceDescriptor parse_descriptor(Source source, DescriptorKind kind) {
  DeviceDescriptor descriptor{.where = {source.name()}};
  if (kind != DescriptorKind::device_to_add) descriptor.id = std::filesystem::path(source.name()).stem().string();
  const TomlTable file = TomlTable::parse(std::move(source));
  if (file.keys().empty()) throw Error(descriptor.where, "the file is empty", "name a device descriptor");
  check_descriptor_format(file, kind);
  file.allow_only(top_level_keys());
  for (const auto& [key, field] : descriptor_text_fields) {
    if (auto text = file.text(key)) descriptor.*field = std::move(*text);
  }
  if (!is_valid_id(descriptor.id) && (kind != DescriptorKind::device_to_add || !descriptor.id.empty())) {
    throw Error(file.location("id"), quote(descriptor.id) + " cannot be an id",
                "set `id` to a name of letters, digits and hyphens");
  }
  descriptor.id = to_lower(descriptor.id);
  descriptor.tags = file.texts("tags");
  descriptor.aliases = file.texts("aliases");
  read_figures(descriptor, file);
  read_details(descriptor, file);
  return descriptor;
}

DeviceDescriptor parse_descriptor(const EmbeddedFile& file, DescriptorKind kind) {
  return parse_descriptor(Source::from_memory(std::string(file.path), std::string(file.text)), kind);
}

std::string descriptor_toml(const DeviceDescriptor& descriptor) {
  std::string text = fmt::format("format = \"portent-device\"\nversion = {}\n", descriptor_version);
  for (const auto& [key, field] : descriptor_text_fields) {
    if (!(descriptor.*field).empty()) text += fmt::format("{} = {}\n", key, toml_string(descriptor.*field));
  }
  text += toml_list("tags", descriptor.tags);
  text += toml_list("aliases", descriptor.aliases);
  for (const Origin origin : section_origins) text += toml_section(descriptor, origin);
  if (!descriptor.details.empty()) text += "\n[details]\n";
  for (const auto& [key, value] : descriptor.details)
    text +=
        fmt::format("{} = {:.12g}\n",
                    is_valid_id(key) && key.find_first_of(".+") == std::string::npos ? key : toml_string(key), value);
  return text;
}

}  // namespace portent
