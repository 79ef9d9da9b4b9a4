#include "traces/import/amd/agents.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/amd/counters/chip.hpp"

namespace portent::amd {
namespace {

// PCI device ids. Drivers and tools that are older than a GPU give it a generic name.
constexpr auto models_by_device_id = std::to_array<std::pair<int, std::string_view>>({
    {0x738c, "MI100"},
    {0x740f, "MI210"},
    {0x74a0, "MI300A"},
    {0x74a1, "MI300X"},
    {0x74b5, "MI300X"},
    {0x74a5, "MI325X"},
    {0x74b9, "MI325X"},
    {0x75a0, "MI350X"},
    {0x75a3, "MI355X"},
});

// The tools write 0 or a word for what they could not find out.
std::optional<double> stated_figure(const CsvReader& table, std::initializer_list<std::string_view> names) {
  const auto value = parse_number(table.text(table.header().find_any(names)), table.decimal_mark());
  return value > 0.0 ? value : std::nullopt;
}

std::vector<Agent> read_agent_table(CsvReader& table) {
  const auto cell = [&](std::string_view name) { return table.text(table.header().find(name)); };
  std::vector<Agent> agents;
  while (table.next_row()) {
    if (!equals_ignoring_case(cell("Agent_Type"), "GPU")) continue;
    agents.push_back({.logical_node = parse_integer(cell("Logical_Node_Id")),
                      .node = parse_integer(cell("Node_Id")),
                      .clues = {.name = model_name(cell("Product_Name"), stated_figure(table, {"Device_Id"})),
                                .architecture = to_lower(cell("Name")),
                                .sms = stated_figure(table, {"Cu_Count"}),
                                .max_core_mhz = stated_figure(table, {"Max_Engine_Clk_Fcompute"})}});
  }
  return agents;
}

// The file's bandwidth and count of dies are left alone: the tool works them out, wrongly for GPUs it does not know.
std::vector<Agent> read_system_table(CsvReader& table) {
  if (!table.next_row()) return {};
  const Header& header = table.header();
  DeviceClues gpu{.name = model_name(table.text(header.find_any({"gpu_model", "name"})),
                                     stated_figure(table, {"chip_id", "gpu_chip_id"})),
                  .architecture = to_lower(table.text(header.find_any({"gpu_arch", "gpu_soc"}))),
                  .sms = stated_figure(table, {"cu_per_gpu", "numCU"}),
                  .max_core_mhz = stated_figure(table, {"max_sclk", "sclk"}),
                  .max_mem_mhz = stated_figure(table, {"max_mclk", "mclk"})};
  const Chip chip = chip_of(gpu);
  // HBM3 moves four bits a pin in each of AMD's cycles, and two in each of ours.
  if (gpu.max_mem_mhz && chip.has_wide_reads()) *gpu.max_mem_mhz *= 2;
  const auto l2_kib_per_die = stated_figure(table, {"gpu_l2", "L2"});
  if (l2_kib_per_die && chip.dies) gpu.l2_mib = *l2_kib_per_die * *chip.dies / kibi;
  return {{.clues = gpu}};
}

// Names and sizes recur in an agent's later blocks, where they mean something else.
void take_rocminfo_line(std::string_view key, std::string_view value, Agent& agent) {
  const std::optional<double> number = parse_number(value.substr(0, value.find('(')));  // 4096(0x1000) KB
  DeviceClues& gpu = agent.clues;
  if (key == "Name" && gpu.architecture.empty()) gpu.architecture = value;
  if (key == "Marketing Name") gpu.name = value;
  if (key == "Node") agent.node = parse_integer(value);
  if (key == "Chip ID") gpu.name = model_name(gpu.name, number);
  if (key == "Compute Unit") gpu.sms = number;
  if (key == "Max Clock Freq. (MHz)") gpu.max_core_mhz = number;
  if (key == "L2" && number) gpu.l2_mib = *number / kibi;
  if (key == "Size" && number && !gpu.memory_gib) gpu.memory_gib = *number / mebi;
}

std::vector<Agent> read_rocminfo_agents(Source& source) {
  std::vector<Agent> agents;
  while (const auto line = source.next_line()) {
    if (trim(*line).starts_with("Agent ")) agents.emplace_back();
    const std::size_t colon = line->find(':');
    if (agents.empty() || colon == std::string_view::npos) continue;
    take_rocminfo_line(trim(line->substr(0, colon)), trim(line->substr(colon + 1)), agents.back());
  }
  std::erase_if(agents, [](const Agent& agent) { return !agent.clues.architecture.starts_with("gfx"); });
  for (Agent& agent : agents) {
    if (agent.clues.l2_mib) *agent.clues.l2_mib *= chip_of(agent.clues).dies.value_or(1);  // It was one die's.
  }
  return agents;
}

std::vector<Agent> read_gpus(Source& source, Layout layout) {
  if (layout == Layout::rocminfo) return read_rocminfo_agents(source);
  CsvReader table(source);
  find_table(table, layout);
  return layout == Layout::agents ? read_agent_table(table) : read_system_table(table);
}

}  // namespace

// rocprof-compute appends the silicon's revision: MI300X_A1.
std::string model_name(std::string_view written, std::optional<double> device_id) {
  const std::string_view name = written.substr(0, written.find('_'));
  constexpr std::array<std::string_view, 5> generic{"AMD Radeon Graphics", "MI200", "MI300", "MI350", "unknown"};
  const auto is_name = [&](std::string_view other) { return equals_ignoring_case(name, other); };
  if (!is_missing(name) && std::ranges::none_of(generic, is_name)) return std::string(name);
  for (const auto& [id, model] : models_by_device_id) {
    if (device_id == id) return std::string(model);
  }
  return {};
}

DeviceClues clues_of_json_agent(const JsonValue& agent) {
  const auto text = [&](std::string_view key) { return agent.find(key) ? agent.at(key).text() : std::string_view(); };
  const auto figure = [&](std::string_view key) {
    const double value = agent.find(key) ? agent.at(key).amount() : 0;
    return value > 0 ? std::optional(value) : std::nullopt;
  };
  return {.name = model_name(text("product_name"), figure("device_id")),
          .architecture = to_lower(text("name")),
          .sms = figure("cu_count"),
          .max_core_mhz = figure("max_engine_clk_fcompute")};
}

std::vector<Agent> read_agents(Source& source, Layout layout) {
  std::vector<Agent> agents = read_gpus(source, layout);
  if (agents.empty()) {
    throw Error({source.name()}, "this file describes no GPU", "remove it, and name the GPU with --reference");
  }
  return agents;
}

DeviceClues clues_of_agent(const std::vector<Agent>& agents, std::int64_t number) {
  auto found = std::ranges::find(agents, number, &Agent::logical_node);
  if (found == agents.end()) found = std::ranges::find(agents, number, &Agent::node);
  if (found == agents.end()) found = agents.begin();
  DeviceClues clues = agents.empty() ? DeviceClues() : found->clues;
  clues.vendor = "amd";
  return clues;
}

}  // namespace portent::amd
