#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <utility>

#include "base/text.hpp"
#include "devices/catalog.hpp"
#include "devices/descriptor/architecture.hpp"
#include "devices/descriptor/resolve.hpp"
#include "devices/identify/clue_matching.hpp"

namespace portent {
namespace {

constexpr const char* ask_for_reference = "name it with --reference, choosing from `portent devices list`";

std::string attributes_text(const DeviceClues& clues) {
  std::vector<std::string> parts;
  if (!clues.architecture.empty()) parts.push_back(clues.architecture);
  if (clues.sms) parts.push_back(fmt::format("{} {}", *clues.sms, clues.vendor == "amd" ? "CUs" : "SMs"));
  if (const auto clock = clues.max_core_mhz ? clues.max_core_mhz : clues.seen_core_mhz)
    parts.push_back(fmt::format("{:.0f} MHz", *clock));
  if (const auto clock = clues.max_mem_mhz ? clues.max_mem_mhz : clues.seen_mem_mhz)
    parts.push_back(fmt::format("memory at {:.0f} MHz", *clock));
  if (clues.bandwidth_gbs) parts.push_back(fmt::format("{:.0f} GB/s", *clues.bandwidth_gbs));
  return join(parts, ", ");
}

Identified as_known(const KnownGpu& gpu) {
  Identified result{gpu.to_device()};
  if (gpu.variant != nullptr) {
    result.notes.push_back(
        fmt::format("the {} is not in the catalog; it is built from its headline figures and its nearest relative, {}",
                    gpu.variant->name, gpu.device->id));
  }
  return result;
}

/// Throws unless the GPUs are near enough to stand for each other.
Identified first_of_equals(const std::vector<KnownGpu>& gpus, const DeviceClues& clues, const std::string& evidence) {
  if (std::ranges::any_of(gpus, [&](const KnownGpu& gpu) { return differ_materially(gpu, gpus.front(), clues); })) {
    throw Error(fmt::format("several GPUs fit {}: {}", evidence, ids_of(gpus)),
                "name the profiled one with --reference, which also knows many GPUs outside the catalog by name");
  }
  Identified result = as_known(gpus.front());
  if (gpus.size() > 1) {
    result.notes.push_back(fmt::format("{} fit {} alike; taking {}", ids_of(gpus), evidence, gpus.front().id()));
  }
  return result;
}

DeviceDescriptor descriptor_from(const DeviceClues& clues, const Device& relative) {
  const std::string name =
      clues.name.empty() ? fmt::format("{} x {}", clues.architecture, clues.sms.value_or(0)) : printable(clues.name);
  DeviceDescriptor built{.id = id_from_name(name), .name = name, .architecture = clues.architecture};
  state_clues(built, clues, "the profile");
  if (!clues.max_core_mhz && clues.seen_core_mhz > relative.stock.core_mhz) {
    state(built, "core_mhz", *clues.seen_core_mhz, {Origin::measured, "the profile"}, {});
  }
  if (clues.sms > relative.stock.sms) {
    const double power_w =
        std::min(relative.stock.power_limit_w * *clues.sms / relative.stock.sms, find_figure("power_limit_w")->highest);
    state(built, "power_limit_w", power_w, {Origin::estimated, "scaled from " + relative.id}, {});
  }
  return built;
}

Identified built_from(const KnownGpu& relative, const DeviceClues& clues) {
  const Device base = relative.to_device();
  DeviceDescriptor descriptor = descriptor_from(clues, base);
  if (descriptor.id == relative.device->id) descriptor.id += "-variant";
  Identified result{resolve(descriptor, &base)};
  result.device.is_approximation = true;
  const std::string attributes = attributes_text(clues);
  result.notes.push_back(fmt::format("{} is not in the catalog; it is built from {}its nearest relative, {}",
                                     clues.name.empty() ? "the profiled GPU" : quote(clues.name),
                                     attributes.empty() ? "" : "its own attributes (" + attributes + ") and ",
                                     relative.device->id));
  return result;
}

/// A MIG instance has sevenths of the SMs (quarters on an A30) and eighths of the memory system, whatever the bus
/// width that the driver reports.
DeviceClues mig_clues(DeviceClues clues, const GpuName& name, const KnownGpu& whole) {
  const double slices = whole.figure("sms") < 64 ? 4 : 7;
  const double memory_share = std::clamp(
      std::exp2(std::round(std::log2(name.mig_memory_gib.value_or(1) / whole.figure("memory_gib")))), 0.125, 1.0);
  if (!clues.sms)
    clues.sms = std::clamp(*name.mig_slices, 1.0, slices) * 2 * std::floor(whole.figure("sms") / slices / 2);
  clues.bus_bits = whole.figure("bus_bits") * memory_share;
  clues.bandwidth_gbs = whole.figure("bandwidth_gbs") * memory_share;
  clues.l2_mib = whole.figure("l2_mib") * memory_share;
  clues.memory_gib = whole.figure("memory_gib") * memory_share;
  return clues;
}

/// Whether the profiled GPU is one of the equal groups of dies that an MI300 or a later GPU can be divided into (DPX,
/// QPX, CPX).
bool is_partition_of(const KnownGpu& whole, const DeviceClues& clues) {
  if (whole.device->vendor != Vendor::amd) return false;
  if (!clues.architecture.empty() && clues.architecture != whole.architecture()) return false;
  const auto dies = static_cast<int>(whole.figure("l2_partitions"));
  for (int parts = 2; parts <= dies; ++parts) {
    if (dies % parts == 0 && clues.sms == whole.figure("sms") / parts) return true;
  }
  return false;
}

/// A partition of one of these GPUs, with its share of the memory system. Its memory tells like GPUs apart.
std::optional<Identified> as_partition(std::vector<KnownGpu> wholes, const DeviceClues& clues) {
  std::erase_if(wholes, [&](const KnownGpu& gpu) { return !is_partition_of(gpu, clues); });
  if (wholes.empty()) return std::nullopt;
  const auto part_of = [&](const KnownGpu& gpu, std::string_view key) {
    return gpu.figure(key) * clues.sms.value_or(0) / gpu.figure("sms");
  };
  const KnownGpu whole = *std::ranges::min_element(wholes, {}, [&](const KnownGpu& gpu) {
    return std::abs(part_of(gpu, "memory_gib") - clues.memory_gib.value_or(part_of(gpu, "memory_gib")));
  });
  const Device base = whole.to_device();
  DeviceDescriptor descriptor{.id = fmt::format("{}-partition", base.id), .name = base.name + " partition"};
  for (const char* key : {"bus_bits", "bandwidth_gbs", "l2_mib", "l3_mib", "l2_partitions"})
    state(descriptor, key, part_of(whole, key), {Origin::estimated, "its share of " + base.id}, {});
  state_clues(descriptor,
              {.sms = clues.sms,
               .max_core_mhz = clues.max_core_mhz,
               .memory_gib = clues.memory_gib.value_or(part_of(whole, "memory_gib"))},
              "the profile");
  Identified result{resolve(descriptor, &base)};
  result.device.is_approximation = true;
  result.notes.push_back(
      fmt::format("the profiled GPU is taken as a partition of {}: {} of its {} CUs, with that share of its "
                  "caches and bandwidth",
                  base.id, clues.sms.value_or(0), base.stock.sms));
  return result;
}

std::optional<Identified> identify_by_name(const Catalog& catalog, const DeviceClues& clues) {
  const std::vector<KnownGpu> named = gpus_named(catalog, clues.name);
  if (named.empty()) return std::nullopt;
  if (const GpuName name = parse_gpu_name(clues.name); name.mig_slices) {
    return built_from(named.front(), mig_clues(clues, name, named.front()));
  }
  if (auto partition = as_partition(named, clues)) return partition;
  const std::vector<KnownGpu> fitting = fitting_the_name(catalog, clues);
  if (fitting.size() == 1 && fitting.front().variant != nullptr && clues.max_core_mhz &&
      named.front().variant != nullptr) {
    return built_from(fitting.front(), clues);
  }
  if (!fitting.empty()) return first_of_equals(fitting, clues, "the name " + quote(clues.name));
  return built_from(named.front(), clues);
}

std::optional<Identified> identify_by_attributes(const Catalog& catalog, const DeviceClues& clues) {
  std::vector<KnownGpu> gpus = every_known_gpu(catalog);
  if (clues.architecture.empty() && !clues.sms) {
    // With no more than a memory clock to go by, it must be a GPU's very own.
    std::erase_if(gpus, [&clues](const KnownGpu& gpu) {
      return std::abs(clues.seen_mem_mhz.value_or(0) / gpu.figure("mem_mhz") - 1) > 0.015;
    });
  }
  gpus = best_fitting(std::move(gpus), clues);
  if (gpus.empty()) return std::nullopt;
  Identified result = first_of_equals(gpus, clues, "the profile (" + attributes_text(clues) + ")");
  result.notes.insert(
      result.notes.begin(),
      fmt::format("the profile names no known GPU; inferred {} from {}; use --reference to correct this",
                  result.device.id, attributes_text(clues)));
  return result;
}

/// Text that a person typed as a spec and no profiler would print: a mistake in it must not pass for another GPU.
bool is_typed_spec(const std::string& name) {
  return name.find('=') != std::string::npos || name.ends_with(".toml") ||
         (is_valid_id(name) && name == to_lower(name) && !canonical_architecture(name));
}

Identified identify_from(const Catalog& catalog, const DeviceClues& clues) {
  if (auto known = identify_by_name(catalog, clues)) return std::move(*known);
  const bool has_attributes = !clues.architecture.empty() && clues.sms;
  if (is_typed_spec(clues.name) && !has_attributes) return {find_device(catalog, clues.name)};

  // A model that we do not know is another product, however well its attributes fit one that we do.
  if (!names_a_model(clues.name)) {
    if (auto inferred = identify_by_attributes(catalog, clues)) return std::move(*inferred);
    if (auto partition = has_attributes ? as_partition(catalog_gpus(catalog), clues) : std::nullopt)
      return std::move(*partition);
  }
  if (const auto relative = nearest_relative(catalog, clues)) return built_from(*relative, clues);
  if (auto inferred = identify_by_attributes(catalog, clues)) return std::move(*inferred);
  if (clues.name.empty()) {
    const char* side_file = clues.vendor == "amd" ? "add rocprof's agent_info.csv or sysinfo.csv, or " : "";
    throw Error("the profile does not say which GPU it ran on", std::string(side_file) + ask_for_reference);
  }
  throw Error("the profiled GPU " + quote(clues.name) + " is unknown and has no known relative", ask_for_reference);
}

}  // namespace

Identified identify_device(const Catalog& catalog, const DeviceClues& clues) {
  Identified result =
      clues.spec.empty() ? identify_from(catalog, trusted_clues(clues)) : Identified{find_device(catalog, clues.spec)};
  const Device& device = result.device;
  if (device.is_approximation && result.notes.empty()) {
    result.notes.push_back(
        fmt::format("the {} is not in the catalog; it is built from its nearest relative", device.name));
  }
  if (const std::string& borrowed = nearest_architecture(device.architecture).architecture;
      borrowed != device.architecture) {
    result.notes.push_back(fmt::format(
        "architecture {} is not in the catalog; it borrows the rates and limits of its nearest relative, {}",
        device.architecture, borrowed));
  }
  return result;
}

}  // namespace portent
