#include "traces/import/kernels/launch_figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>

#include "base/units.hpp"
#include "traces/fields.hpp"

namespace portent {
namespace {

/// How far two launches of equal work can differ. Counts of instructions repeat almost exactly; traffic depends on what
/// the caches held, and a duration on everything.
constexpr double count_tolerance = 0.01;
constexpr double traffic_tolerance = 0.05;
constexpr double traffic_noise_bytes = 4 * kibi;
constexpr double clock_tolerance = 0.05;
constexpr double duration_tolerance = 0.15;

enum class FigureRole : std::uint8_t { ignored, count, product, traffic, dram, dram_part, clock, duration };

constexpr std::size_t figure_places = work_fields.size() + all_precisions.size() + observation_fields.size() +
                                      utilisation_fields.size() + stall_fields.size();

template <class AnyKernel, class Visit>
void for_each_place(AnyKernel& kernel, Visit visit) {
  std::size_t place = 0;
  const auto visit_next = [&](auto& figure, const Quantity& /*same*/) { visit(place++, figure); };
  for_each_work_figure(kernel, kernel, visit_next);
  for_each_observed_figure(kernel, kernel, visit_next);
}

std::array<FigureRole, figure_places> roles_by_place() {
  const Kernel k;
  const Work& w = k.work;
  std::array<FigureRole, figure_places> roles{};
  const auto assign = [&](FigureRole role, std::initializer_list<const Quantity*> figures) {
    for_each_place(k, [&](std::size_t place, const Quantity& figure) {
      if (std::ranges::count(figures, &figure) > 0) roles[place] = role;
    });
  };
  assign(FigureRole::count,
         {&w.issued_lanes, &w.thread_instructions, &w.fp16_flops, &w.fp32_flops, &w.fp64_flops, &w.fp16_instructions,
          &w.fp32_instructions, &w.fp64_instructions, &w.integer_ops, &w.special_ops, &w.load_store_ops, &w.atomic_ops,
          &w.shared_requests, &w.global_load_requests, &w.global_store_requests});
  for (const Quantity& products : w.matrix_ops.values) assign(FigureRole::product, {&products});
  assign(FigureRole::traffic, {&w.l1_bytes, &w.l2_bytes, &w.footprint_bytes});
  assign(FigureRole::dram, {&w.dram_bytes});
  assign(FigureRole::dram_part, {&w.dram_read_bytes, &w.dram_write_bytes});
  assign(FigureRole::clock, {&k.observed.core_mhz, &k.observed.mem_mhz});
  assign(FigureRole::duration, {&k.observed.duration_s});
  return roles;
}

FigureRole role_at(std::size_t place) {
  static const std::array<FigureRole, figure_places> roles = roles_by_place();
  return roles[place];
}

bool is_traffic(FigureRole role) { return role == FigureRole::traffic || role == FigureRole::dram; }

/// What the figures before have shown. Work comes before observations, and DRAM's total before its parts.
struct FiguresSoFar {
  bool has_counts = false;
  bool has_dram = false;

  bool agree(FigureRole role, Quantity a, Quantity b) {
    // Where a profile has only one direction of the DRAM traffic, that stands for the whole.
    if (role == FigureRole::ignored || (role == FigureRole::dram_part && has_dram)) return true;
    if (!a || !b) return false;
    has_counts = has_counts || ((role == FigureRole::count || is_traffic(role)) && *b > 0);
    has_dram = has_dram || role == FigureRole::dram;
    const double apart = std::abs(*a - *b);
    const double size = std::max(*a, *b);
    if (role == FigureRole::duration) return has_counts || apart <= duration_tolerance * size;
    if (role == FigureRole::clock) return apart <= clock_tolerance * size;
    if (role == FigureRole::count || role == FigureRole::product) return apart <= count_tolerance * size;
    return apart <= traffic_tolerance * size + traffic_noise_bytes;
  }
};

}  // namespace

void LaunchFigures::take_from(const Kernel& kernel) {
  figures_.clear();
  for_each_place(kernel, [this](std::size_t place, const Quantity& figure) {
    if (figure) [[unlikely]]
      figures_.push_back({place, figure});
  });
}

void LaunchFigures::put_in(Kernel& kernel) const {
  auto next = figures_.begin();
  for_each_place(kernel, [&](std::size_t place, Quantity& figure) {
    figure = next != figures_.end() && next->place == place ? (next++)->value : Quantity();
  });
}

bool LaunchFigures::is_like(const LaunchFigures& other) const {
  FiguresSoFar so_far;
  auto a = figures_.begin();
  auto b = other.figures_.begin();
  while (a != figures_.end() || b != other.figures_.end()) {
    const std::size_t place_a = a == figures_.end() ? figure_places : a->place;
    const std::size_t place_b = b == other.figures_.end() ? figure_places : b->place;
    const Quantity own = place_a <= place_b ? (a++)->value : Quantity();
    const Quantity others = place_b <= place_a ? (b++)->value : Quantity();
    if (!so_far.agree(role_at(std::min(place_a, place_b)), own, others)) return false;
  }
  return true;
}

/// Of the first count or traffic above 0, or else of the duration, on a logarithmic scale.
std::size_t LaunchFigures::size_step() const {
  static const double steps_per_octave = -1 / std::log2(1 - duration_tolerance);
  for (const auto& [place, value] : figures_) {
    const FigureRole role = role_at(place);
    if (*value <= 0 || (role != FigureRole::count && role != FigureRole::duration && !is_traffic(role))) continue;
    const double size = *value + (is_traffic(role) ? traffic_noise_bytes / traffic_tolerance : 0);
    return static_cast<std::size_t>(std::llround(std::log2(size) * steps_per_octave));
  }
  return 0;
}

void LaunchFigures::fold(const LaunchFigures& other, double weight) {
  auto own = figures_.begin();
  for (const Figure& figure : other.figures_) {
    while (own != figures_.end() && own->place < figure.place) ++own;
    if (own == figures_.end() || own->place != figure.place) own = figures_.insert(own, figure);
    Quantity& mean = own->value;
    if (mean == figure.value) continue;
    const double next = *mean + (*figure.value - *mean) * weight;
    mean = mean.is_derived() || figure.value.is_derived() ? Quantity::derived(next) : Quantity::measured(next);
  }
}

}  // namespace portent
