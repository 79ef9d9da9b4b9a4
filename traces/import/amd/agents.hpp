#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/json.hpp"
#include "base/io/source.hpp"
#include "devices/clues.hpp"
#include "traces/import/amd/layouts.hpp"

namespace portent::amd {

/// A GPU that a side file or a recording describes.
struct Agent {
  std::optional<std::int64_t> logical_node;
  std::optional<std::int64_t> node;
  DeviceClues clues;
};

/// The GPUs of a file whose layout is `agents`, `system` or `rocminfo`. Throws Error if it has none.
std::vector<Agent> read_agents(Source& source, Layout layout);

/// A GPU as rocprofv3 describes it in its JSON and in its database. Throws Error.
DeviceClues clues_of_json_agent(const JsonValue& agent);

/// The name as written, or else that of the PCI device id. Empty if both only tell a family.
std::string model_name(std::string_view written, std::optional<double> device_id);

/// The GPU that launches call by this number, or else the first.
DeviceClues clues_of_agent(const std::vector<Agent>& agents, std::int64_t number);

}  // namespace portent::amd
