#include "traces/ptx/link/symbols.hpp"

#include <array>
#include <utility>

#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

/// Every block is taken to run on the first SM.
constexpr auto special_registers = std::to_array<std::pair<std::string_view, SlotInfo>>({
    {"%tid", {Preset::thread_index}},
    {"%ntid", {Preset::block_size}},
    {"%ctaid", {Preset::block_index}},
    {"%nctaid", {Preset::grid_size}},
    {"%clusterid", {Preset::cluster_index}},
    {"%nclusterid", {Preset::cluster_count}},
    {"%laneid", {Preset::lane}},
    {"%warpid", {Preset::warp}},
    {"%lanemask_lt", {Preset::lane_mask, 1}},
    {"%lanemask_eq", {Preset::lane_mask, 2}},
    {"%lanemask_le", {Preset::lane_mask, 3}},
    {"%lanemask_gt", {Preset::lane_mask, 4}},
    {"%lanemask_ge", {Preset::lane_mask, 6}},
    {"%dynamic_smem_size", {Preset::dynamic_shared_bytes}},
    {"%total_smem_size", {Preset::dynamic_shared_bytes}},
    {"%clock", {Preset::clock}},
    {"%clock64", {Preset::clock}},
    {"%globaltimer", {Preset::clock}},
    {"%globaltimer_lo", {Preset::clock}},
    {"WARP_SZ", {Preset::constant, 32}},
    {"%nwarpid", {Preset::constant, 64}},
    {"%nsmid", {Preset::constant, 1}},
    {"%cluster_nctaid", {Preset::cluster_size}},
    {"%cluster_ctaid", {Preset::index_in_cluster}},
    {"%cluster_ctarank", {Preset::rank_in_cluster}},
    {"%is_explicit_cluster", {Preset::is_in_cluster}},
    {"%cluster_nctarank", {Preset::blocks_in_cluster}},
});

constexpr auto zero_register_prefixes =
    std::to_array<std::string_view>({"%smid", "%gridid", "%envreg", "%pm", "%clock_hi", "%globaltimer_hi",
                                     "%reserved_smem", "%aggr_smem_size", "%current_graph_exec"});

}  // namespace

std::optional<SlotInfo> Symbols::special_register(std::string_view name) {
  // Cooperative groups find their barrier through these two.
  if (name == "%envreg1" || name == "%envreg2") {
    program_.grid_workspace = image_.grid_workspace();
    return SlotInfo{Preset::constant, (program_.grid_workspace >> (name.ends_with('1') ? 32 : 0)) & low_bits(32)};
  }
  const std::string_view stem = name.substr(0, name.find('.'));
  for (auto [known, info] : special_registers) {
    if (known != stem) continue;
    if (info.preset != Preset::constant && stem != name)
      info.value = name.ends_with('y') ? 1 : name.ends_with('z') ? 2 : 0;
    return info;
  }
  for (const std::string_view prefix : zero_register_prefixes) {
    if (name.starts_with(prefix)) return SlotInfo{Preset::constant};
  }
  return std::nullopt;
}

Symbols::Symbols(Image& image, const Definition& kernel, Program& program)
    : image_(image), program_(program), functions_{kernel} {
  program.routine_of_function.resize(image.functions().size());
}

std::uint64_t Symbols::address_of(const Module& home, const Variable& variable) {
  if (variable.space != Space::shared) return image_.address_of(home, variable);
  if (const auto known = shared_offsets_.find(&variable); known != shared_offsets_.end()) return known->second;
  check_size(home, variable, max_shared_bytes - program_.static_shared_bytes);
  const std::size_t offset = align_up(program_.static_shared_bytes, variable.alignment);
  program_.static_shared_bytes = std::min(offset + variable.bytes, max_shared_bytes);
  return shared_offsets_[&variable] = offset;
}

void Symbols::use(std::size_t position) {
  if (program_.routine_of_function[position] != 0) return;
  program_.routine_of_function[position] = functions_.size();
  functions_.push_back(image_.functions()[position]);
}

std::optional<std::uint64_t> Symbols::use_function(const Module& from, std::string_view name) {
  const std::optional<std::size_t> position = image_.find_function(from, name);
  if (!position) return std::nullopt;
  use(*position);
  return function_address(*position);
}

void Symbols::use_all_functions() {
  for (std::size_t position = 0; position < image_.functions().size(); ++position) use(position);
}

}  // namespace portent::ptx
