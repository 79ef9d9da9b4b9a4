#include "validate/files/suite_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/formats/csv.hpp"
#include "base/text.hpp"
#include "traces/import/import.hpp"
#include "traces/import/kernels/kernel_signature.hpp"
#include "traces/import/reader.hpp"

namespace portent::validation {
namespace {

namespace fs = std::filesystem;

/// Notes, descriptors, constants and pages may lie beside the measurements.
bool is_companion(const std::string& path) {
  if (fs::is_directory(path) && !fs::path(path).filename().string().starts_with('.')) return false;
  const std::string name = to_lower(fs::path(path).filename().string());
  constexpr std::array patterns{".*", "*~", "*.md", "*.toml", "*.html", "readme*", "licen?e*"};
  return std::ranges::any_of(patterns, [&](const char* pattern) { return matches_glob(pattern, name); });
}

bool is_suite_table(std::string_view head) {
  return has_header(head, [](const Header& header) {
    return header.find("Case") || header.find("Group") ||
           (header.has_all({"Kernel Name", "Duration"}) && !header.find("Process ID"));
  });
}

std::vector<TableRow> rows_of_table(Source& source) {
  for (const std::string_view column : {"Case", "Device", "Duration"}) {
    if (has_header(source.head(), [&](const Header& header) { return header.find(column).has_value(); })) continue;
    throw Error(Location{source.name()}, fmt::format("the column '{}' is missing", column),
                "a suite's tables need the columns Case, Kernel Name, Device and Duration");
  }
  return read_table_rows(source);
}

/// The same for every tool's and every version's spelling of a kernel's name.
std::string plain_spelling(const std::string& name) {
  const KernelSignature signature = signature_of(name);
  const std::string_view arguments = trim(signature.template_arguments);
  return arguments.empty() ? signature.function : fmt::format("{}<{}>", signature.function, arguments);
}

Trace trace_of_export(const std::string& path, const Catalog& catalog) {
  Trace trace = import_trace({path}, {.catalog = &catalog});
  // An export that does not name its GPU can be named after it.
  const std::string file = fs::path(path).filename().string();
  const std::string stem = file.substr(0, file.find('.'));
  if (trace.reference.name.empty() && std::ranges::count(catalog.devices, stem, &Device::id) > 0)
    trace.reference.spec = stem;
  return trace;
}

/// An export names no cases, so the n-th distinct launch of a kernel is matched with the n-th on the other GPUs. Where
/// their numbers differ, so do the names: a match would be a guess.
std::vector<TableRow> rows_of_export(const std::string& path, const Catalog& catalog) {
  const Trace trace = trace_of_export(path, catalog);
  std::map<std::string, int> variants;
  for (const Kernel& kernel : trace.kernels) ++variants[plain_spelling(kernel.name)];
  std::map<std::string, int> seen;
  std::vector<TableRow> rows;
  rows.reserve(trace.kernels.size());
  for (const Kernel& kernel : trace.kernels) {
    const std::string name = plain_spelling(kernel.name);
    const int count = variants[name];
    rows.push_back(
        {count == 1 ? name : fmt::format("{} [{} of {}]", name, ++seen[name], count), name, trace.reference, kernel});
  }
  return rows;
}

bool holds_suite_table(const std::string& folder) {
  return fs::is_directory(folder) && std::ranges::any_of(suite_entries(folder), [](const std::string& path) {
           return fs::is_regular_file(path) && has_header(Source::open(path).head(), [](const Header& header) {
                    return header.find("Case").has_value();
                  });
         });
}

/// The exports of one run come from one GPU, and those of a suite from several. Of a GPU that is not named only the
/// architecture counts, since the clues may point to a relative.
bool holds_exports_of_several_gpus(const std::string& folder, const Catalog& catalog) {
  if (!fs::is_directory(folder)) return false;
  const std::vector<std::string> entries = suite_entries(folder);
  if (entries.size() < 2) return false;
  std::set<std::string> names;
  std::set<std::string> architectures;
  for (const std::string& entry : entries) {
    try {
      const DeviceClues clues = trace_of_export(entry, catalog).reference;
      const Device gpu = identify_device(catalog, clues).device;
      if (!clues.name.empty() || !clues.spec.empty()) names.insert(gpu.spec);
      architectures.insert(gpu.architecture);
    } catch (const Error&) {
      continue;  // A side file or a log. Whatever is at fault is reported when the suite is loaded.
    }
    if (names.size() > 1 || architectures.size() > 1) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> suite_entries(const std::string& folder) {
  std::error_code failure;
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    if (!is_companion(entry.path().string())) paths.push_back(entry.path().string());
  }
  if (failure)
    throw Error(Location{folder}, fmt::format("cannot read this folder: {}", failure.message()),
                "name a folder with one table or export for each GPU");
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> suite_folders(const std::string& path, const Catalog& catalog) {
  // A shell's SUITES/* includes the notes that lie beside them.
  if (fs::is_regular_file(path) && is_companion(path)) return {};
  std::vector<std::string> entries = suite_entries(path);
  if (std::ranges::none_of(entries, [](const std::string& entry) { return fs::is_directory(entry); }) ||
      holds_suite_table(path))
    return {path};
  const auto is_of_exports = [&](const std::string& entry) { return holds_exports_of_several_gpus(entry, catalog); };
  if (std::ranges::none_of(entries, holds_suite_table) && std::ranges::none_of(entries, is_of_exports)) return {path};
  // Beside other suites, any folder of several exports is a suite too.
  std::erase_if(entries, [](const std::string& entry) {
    return !holds_suite_table(entry) && (!fs::is_directory(entry) || suite_entries(entry).size() < 2);
  });
  return entries;
}

std::vector<TableRow> rows_of_entry(const std::string& path, const Catalog& catalog) {
  if (fs::is_directory(path)) return rows_of_export(path, catalog);
  if (path.ends_with(".tar.gz"))
    throw Error(Location{path}, "this is an archive",
                "unpack each GPU's archive in one place and name its folder suite");
  Source source = Source::open(path);
  return is_suite_table(source.head()) ? rows_of_table(source) : rows_of_export(path, catalog);
}

}  // namespace portent::validation
