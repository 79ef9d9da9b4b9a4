#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "devices/descriptor/builtin_descriptors.hpp"
#include "devices/descriptor/catalog_files.hpp"
#include "devices/descriptor/resolve.hpp"

namespace portent {
namespace {

std::vector<std::filesystem::path> files_in_catalog(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored) && !entry->path().filename().string().starts_with('.')) files.push_back(*entry);
  }
  if (error) throw Error({folder}, "cannot list the folder: " + error.message(), "check its permissions");
  std::ranges::sort(files);
  return files;
}

std::vector<DeviceDescriptor> read_catalog_folder(const std::string& folder) {
  std::vector<DeviceDescriptor> all;
  for (const std::filesystem::path& file : files_in_catalog(folder)) {
    const std::string extension = to_lower(file.extension().string());
    if (extension != ".toml" && extension != ".csv") continue;
    Source source = Source::open(file.string());
    if (extension == ".toml") {
      all.push_back(parse_descriptor(std::move(source)));
    } else if (is_gpuroofperf_csv(source)) {
      std::ranges::move(read_gpuroofperf_csv(source), std::back_inserter(all));
    }
  }
  return all;
}

void put_in_catalog(Catalog& catalog, Device device) {
  const auto place = std::ranges::lower_bound(catalog.devices, device.id, {}, &Device::id);
  if (place != catalog.devices.end() && place->id == device.id) {
    *place = std::move(device);
  } else {
    catalog.devices.insert(place, std::move(device));
  }
}

}  // namespace

Device resolve_in(const Catalog& catalog, const DeviceDescriptor& descriptor) {
  if (descriptor.base.empty()) return resolve(descriptor, nullptr);
  if (descriptor.base.find_first_of("=/") != std::string::npos || descriptor.base.ends_with(".toml")) {
    throw Error(descriptor.where, "base " + quote(descriptor.base) + " is not an id",
                "name a GPU of the catalog, and state the changed figures in this file");
  }
  Device base;
  try {
    base = find_device(catalog, descriptor.base);
  } catch (const Error& error) {
    throw Error(descriptor.where, std::string("base: ") + error.what(), "correct `base`");
  }
  Device device = resolve(descriptor, &base);
  // A descriptor that refines the GPU of its own id keeps the names and tags that select it.
  if (base.id == device.id) {
    if (descriptor.name.empty()) device.name = base.name;
    if (descriptor.tags.empty()) device.tags = base.tags;
    device.aliases.insert(device.aliases.end(), base.aliases.begin(), base.aliases.end());
  }
  return device;
}

const Catalog& builtin_catalog() {
  // Never destroyed, since freeing its thousands of parts would only delay the exit.
  static const Catalog& catalog = *new Catalog([] {
    std::vector<DeviceDescriptor> descriptors = builtin_descriptors(DescriptorKind::device);
    std::ranges::sort(descriptors, {}, &DeviceDescriptor::id);
    return Catalog{resolve_together(descriptors)};
  }());
  return catalog;
}

std::vector<DeviceDescriptor> read_descriptors(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return read_catalog_folder(path);
  Source source = Source::open(path);
  if (is_gpuroofperf_csv(source)) return read_gpuroofperf_csv(source);
  if (to_lower(path).ends_with(".csv")) {
    throw Error({path}, "this is not gpuroofperf's device table", "its header has GPU, GFLOPS - SP and GBSEC - DRAM");
  }
  return {parse_descriptor(std::move(source))};
}

void add_to_catalog(Catalog& catalog, const std::vector<DeviceDescriptor>& descriptors) {
  std::map<std::string, const DeviceDescriptor*> waiting;
  for (const DeviceDescriptor& descriptor : descriptors) {
    const auto [earlier, is_new] = waiting.emplace(descriptor.id, &descriptor);
    if (is_new) continue;
    throw Error(descriptor.where,
                "the id " + quote(descriptor.id) + " is also that of " + printable(earlier->second->where.file),
                "give one of them another id");
  }
  while (!waiting.empty()) {
    // Follow the bases to one that is ready, then resolve the chain from that end.
    std::vector<const DeviceDescriptor*> chain;
    for (auto next = waiting.begin(); next != waiting.end(); next = waiting.find(to_lower(chain.back()->base))) {
      chain.push_back(next->second);
      waiting.erase(next);
    }
    const DeviceDescriptor& last = *chain.back();
    if (std::any_of(chain.begin(), chain.end() - 1,
                    [&last](const DeviceDescriptor* link) { return link->id == to_lower(last.base); })) {
      throw Error(last.where, "base " + quote(last.base) + " leads back to this descriptor",
                  "break the cycle of bases");
    }
    std::ranges::reverse(chain);
    for (const DeviceDescriptor* link : chain) put_in_catalog(catalog, resolve_in(catalog, *link));
  }
}

Catalog load_catalog(const std::vector<std::string>& paths) {
  Catalog catalog = builtin_catalog();
  for (const std::string& path : paths) add_to_catalog(catalog, read_descriptors(path));
  return catalog;
}

}  // namespace portent
