#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "devices/clues.hpp"
#include "devices/device.hpp"

namespace portent {

/// The GPUs that Portent knows.
struct Catalog {
  std::vector<Device> devices;  ///< In the order of their ids.
};

/// The built-in descriptors, resolved on first use.
const Catalog& builtin_catalog();
/// Those and the user's: folders of TOML files, single files, or gpuroofperf's CSV. A user's id replaces a built-in
/// one.
Catalog load_catalog(const std::vector<std::string>& paths);

/// The one device that a spec names: an id, a profiler's name or a path, then optional ":KEY=VALUE,...". Throws Error.
Device find_device(const Catalog& catalog, std::string_view spec);
/// The devices of these specs in the order asked. A spec may also be `all`, a glob or a tag; no spec means `all`.
std::vector<Device> select_devices(const Catalog& catalog, const std::vector<std::string>& specs);

struct Identified {
  Device device;
  std::vector<std::string> notes;  ///< What was inferred or borrowed, for the user.
};

/// The GPU that a profile ran on, built from its relatives if the catalog lacks it. Throws Error, asking for
/// --reference, if the clues fit none or fit several that differ in a way that matters.
Identified identify_device(const Catalog& catalog, const DeviceClues& clues);

}  // namespace portent
