// Rules write their numbers with a point in every locale. Their wording has changed little since 2020.
#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include "base/measurement.hpp"
#include "base/text.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/nvidia/counter_ids.hpp"

namespace portent {
namespace {

/// What follows the first `phrase`; empty if there is none.
std::string_view text_after(std::string_view text, std::string_view phrase) {
  const std::size_t at = text.find(phrase);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + phrase.size());
}

std::optional<double> leading_number(std::string_view text) {
  double value = 0;
  const bool parsed = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return parsed && fault_of_measurement(value).empty() ? std::optional(value) : std::nullopt;
}

std::optional<double> number_after(std::string_view text, std::string_view phrase) {
  return leading_number(text_after(text, phrase));
}

void set_if_found(Counters& counters, std::optional<CounterId> id, std::optional<double> value, double factor = 1) {
  if (id && value) counters.set(*id, *value * factor);
}

/// "close to 0%" lies between 0 and the half percent that would round up.
std::optional<double> percent_of_peak(std::string_view text) {
  return text.starts_with("close to ") ? 0.25 : leading_number(text);
}

void read_roofline_rule(std::string_view text, Counters& counters) {
  const std::string_view fp64 = text_after(text, "fp32 peak performance and ");
  if (fp64.empty()) return;
  set_if_found(counters, nv::fp(nv::Width::fp32, nv::Fp::share_of_peak_flops),
               percent_of_peak(text_after(text, " achieved ")), 0.01);
  set_if_found(counters, nv::fp(nv::Width::fp64, nv::Fp::share_of_peak_flops), percent_of_peak(fp64), 0.01);
}

void read_pipe_rule(std::string_view text, Counters& counters) {
  constexpr std::string_view busiest = " is the highest-utilized pipeline (";
  const std::size_t at = text.find(busiest);
  if (at == std::string_view::npos) return;
  const bool of_elapsed = text.find("based on elapsed cycles") != std::string_view::npos;
  std::string_view pipe = text.substr(0, at);
  pipe = trim(pipe.substr(pipe.rfind('%') + 1));  // An estimated speed-up may come first.
  // FP64 and tensor units share a pipe on some GPUs.
  const std::string_view part = text_after(text, "dominated by its ");
  if (pipe.starts_with("shared") && !part.empty()) pipe = part;
  set_if_found(counters, find_pipe_share(pipe, of_elapsed), number_after(text, busiest), 0.01);

  const std::string_view by_count = text_after(text, "the highest utilized pipeline (");
  const std::string_view counted_pipe = text_after(by_count, "%) is ");
  set_if_found(counters, find_pipe_share(counted_pipe.substr(0, counted_pipe.find('.')), of_elapsed),
               leading_number(by_count), 0.01);
}

void read_stall_rule(std::string_view text, Counters& counters) {
  using nv::Stall;
  static constexpr auto causes = std::to_array<std::pair<std::string_view, Stall>>({
      {"scoreboard dependency on a l1tex", Stall::long_scoreboard},
      {"scoreboard dependency on a", Stall::short_scoreboard},
      {"fixed latency", Stall::wait},
      {"cta barrier", Stall::barrier},
      {"memory barrier", Stall::membar},
      {"local and global", Stall::lg_throttle},
      {"local/global", Stall::lg_throttle},
      {"for texture operations", Stall::tex_throttle},
      {"tex instruction queue", Stall::tex_throttle},
      {"the mio", Stall::mio_throttle},
      {"execution pipe", Stall::math_pipe_throttle},
      {"math pipe", Stall::math_pipe_throttle},
      {"to select the warp", Stall::not_selected},
      {"not being selected", Stall::not_selected},
      {"constant cache", Stall::imc_miss},
      {"instruction cache miss", Stall::no_instruction},
      {"next instruction", Stall::no_instruction},
  });
  std::string_view cause = text_after(text, " cycles being stalled ");
  cause = cause.substr(0, cause.find(". "));
  const auto* const found = std::ranges::find_if(
      causes, [&](const auto& entry) { return cause.find(entry.first) != std::string_view::npos; });
  if (found != causes.end())
    set_if_found(counters, nv::stall_share(found->second), number_after(text, " represents about "), 0.01);
}

void read_fusion_rule(std::string_view text, Counters& counters) {
  const std::string_view type = text_after(text, " non-fused fp");
  if (!type.starts_with("32") && !type.starts_with("64")) return;
  const nv::Width width = type.starts_with("32") ? nv::Width::fp32 : nv::Width::fp64;
  set_if_found(counters, nv::fp(width, nv::Fp::fused_warps), number_after(text, " executes "));
  set_if_found(counters, nv::fp(width, nv::Fp::unfused_warps), number_after(text, " fused and "));
}

void read_excess_rule(std::string_view text, Counters& counters) {
  const std::string_view totals = text_after(text, " accesses resulting in a total of ");
  const bool is_global = totals.find(" excessive sectors") != std::string_view::npos;
  set_if_found(counters, is_global ? nv::excess_global_sectors : nv::excess_shared_passes, leading_number(totals));
  set_if_found(counters, is_global ? nv::global_sectors : nv::shared_passes, number_after(totals, "% of the total "));
}

void read_access_rule(std::string_view text, Counters& counters) {
  const std::string_view access = text_after(text, "memory access pattern for ");
  const bool is_load = access.starts_with("global load") || access.starts_with("shared load");
  if (access.starts_with("global")) {
    set_if_found(counters, is_load ? nv::load_bytes_per_sector : nv::store_bytes_per_sector,
                 number_after(access, "on average, only "));
  } else if (access.starts_with("shared")) {
    set_if_found(counters, is_load ? nv::shared_loads : nv::shared_stores, number_after(access, " across all "));
    set_if_found(counters, is_load ? nv::shared_load_conflicts : nv::shared_store_conflicts,
                 number_after(access, "results in "));
    set_if_found(counters, is_load ? nv::shared_load_passes : nv::shared_store_passes,
                 number_after(access, " of the overall "));
  }
}

}  // namespace

void read_rule_text(std::string_view text, Counters& counters) {
  const std::string lower = to_lower(text);
  for (const auto read :
       {read_roofline_rule, read_pipe_rule, read_stall_rule, read_fusion_rule, read_excess_rule, read_access_rule}) {
    read(lower, counters);
  }
}

}  // namespace portent
