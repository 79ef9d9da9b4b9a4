#include "sim/timeline/application.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <tuple>

#include "sim/timeline/application_graph.hpp"
#include "sim/timeline/sharing.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

using EventId = std::uint32_t;
constexpr EventId nobody = std::numeric_limits<EventId>::max();

/// Only the time that the bytes spend on the link or in memory changes; the rest is set-up and staging.
double moved_at(double alone_s, double bytes, double reference_gbs, double target_gbs, double set_up_s) {
  if (reference_gbs <= 0 || target_gbs <= 0) return alone_s;
  const double moving_s =
      bytes > 0 ? std::min(alone_s, bytes / (reference_gbs * 1e9)) : std::max(alone_s - set_up_s, 0.0);
  return alone_s + moving_s * (reference_gbs / target_gbs - 1);
}

/// `skips_staging` is for a target that reads pageable memory directly, where the reference did not.
double transfer_time_s(const Event& event, double alone_s, const Settings& reference, const Settings& target,
                       double set_up_s, bool skips_staging) {
  if (event.kind == EventKind::copy_between_devices)
    return moved_at(alone_s, event.bytes, reference.link_gbs, target.link_gbs, set_up_s);
  if (event.kind == EventKind::copy_to_device || event.kind == EventKind::copy_to_host) {
    const double time_s = moved_at(alone_s, event.bytes, reference.host_link_gbs, target.host_link_gbs, set_up_s);
    if (!event.pageable) return time_s;
    // The host stages a pageable copy while the link runs, so the link matters only where it is the slower of the two.
    const double link_s = event.bytes > 0 && target.host_link_gbs > 0 ? event.bytes / (target.host_link_gbs * 1e9) : 0;
    if (skips_staging && link_s > 0) return std::min(alone_s, set_up_s + link_s);
    return std::max(alone_s, std::min(time_s, link_s));
  }
  const double passes = event.kind == EventKind::copy_on_device ? 2 : 1;
  return moved_at(alone_s, passes * event.bytes, reference.bandwidth_gbs, target.bandwidth_gbs, set_up_s);
}

double host_lag_s(const Precedence& precedence, Pace pace) {
  return precedence.lag_s * (precedence.is_within_gpu ? 1 : pace.host);
}

double overall_ratio(const Trace& trace, const std::vector<double>& time_ratios) {
  double before_s = 0;
  double after_s = 0;
  for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
    before_s += measured_time_s(trace.kernels[i]);
    after_s += measured_time_s(trace.kernels[i]) * time_ratios.at(i);
  }
  return before_s > 0 ? after_s / before_s : 1;
}

struct Slot {
  double start_s = 0;
  double end_s = 0;
  double alone_s = 0;
  std::uint32_t waiting_for = 0;
  EventId held_by = nobody;  ///< The event that set its start.
  bool held_by_start = false;
  double unrecorded_s = 0;  ///< Of the time by which that event held it.
};

/// A discrete-event simulation: events start as their precedences allow, and share units while they run.
class Scheduler {
 public:
  Scheduler(const std::vector<Event>& events, const ApplicationGraph& graph, const Claims& claims, Pace pace,
            std::vector<Slot>& slots)
      : events_(events), graph_(graph.edges), claims_(claims), pace_(pace), slots_(slots), units_(claims.units()) {}

  void run() {
    for (EventId id = 0; id < slots_.size(); ++id) {
      if (slots_[id].waiting_for == 0) agenda_.emplace(slots_[id].start_s, Step::start, id, 0);
    }
    while (!agenda_.empty()) {
      const auto [time_s, step, id, version] = agenda_.top();
      agenda_.pop();
      if (step == Step::start) {
        start(id);
      } else if (version == units_[id].version) {
        finish_first_user(id, time_s);
      }
    }
  }

 private:
  enum class Step : std::uint8_t { finish_on_unit, start };
  template <class T>
  using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

  struct Unit {
    SharedUnit sharing;
    LeastFirst<std::pair<double, EventId>> users;  ///< By the progress at which they finish.
    std::uint32_t version = 0;                     ///< Entries of the agenda from before its last change are void.
  };

  void start(EventId id) {
    Slot& slot = slots_[id];
    release_successors(id, true);
    const Claim claim = claims_.of(events_[id]);
    if (claim.share == 0) {
      slot.end_s = slot.start_s + slot.alone_s;
      release_successors(id, false);
      return;
    }
    Unit& unit = units_[claim.unit];
    unit.sharing.advance_to(slot.start_s);
    unit.sharing.add_claim(claim.share);
    unit.users.emplace(unit.sharing.progress_s() + slot.alone_s, id);
    plan_next_finish(static_cast<std::uint32_t>(claim.unit));
  }

  void finish_first_user(std::uint32_t index, double time_s) {
    Unit& unit = units_[index];
    const EventId id = unit.users.top().second;
    unit.users.pop();
    unit.sharing.advance_to(time_s);
    unit.sharing.add_claim(-claims_.of(events_[id]).share);
    slots_[id].end_s = time_s;
    plan_next_finish(index);
    release_successors(id, false);
  }

  void plan_next_finish(std::uint32_t index) {
    Unit& unit = units_[index];
    ++unit.version;
    if (unit.users.empty()) return;
    agenda_.emplace(unit.sharing.time_of(unit.users.top().first), Step::finish_on_unit, index, unit.version);
  }

  void release_successors(EventId id, bool at_start) {
    const double time_s = at_start ? slots_[id].start_s : slots_[id].end_s;
    for (const auto edge : boost::make_iterator_range(out_edges(id, graph_))) {
      if (graph_[edge].from_start != at_start) continue;
      const EventId next_id = target(edge, graph_);
      Slot& next = slots_[next_id];
      const double unrecorded_s = graph_[edge].unrecorded_s * pace_.unrecorded;
      const double ready_s = time_s + host_lag_s(graph_[edge], pace_) + unrecorded_s;
      if (ready_s >= next.start_s) {
        next.start_s = ready_s;
        next.unrecorded_s = unrecorded_s;
        next.held_by = id;
        next.held_by_start = at_start;
      }
      if (--next.waiting_for == 0) agenda_.emplace(next.start_s, Step::start, next_id, 0);
    }
  }

  const std::vector<Event>& events_;
  const ApplicationGraph::Edges& graph_;
  const Claims& claims_;
  Pace pace_;
  std::vector<Slot>& slots_;
  std::vector<Unit> units_;
  LeastFirst<std::tuple<double, Step, std::uint32_t, std::uint32_t>> agenda_;  ///< Time, step, event or unit, version.
};

/// Walks back from the last event to end. Whatever is not the GPU's work, launch gaps included, is the host's.
void add_critical_path(const Trace& trace, const std::vector<Slot>& slots, ApplicationTime& time) {
  const std::vector<Event>& events = trace.timeline->events;
  auto id = static_cast<EventId>(std::ranges::max_element(slots, {}, &Slot::end_s) - slots.begin());
  time.wall_s = slots[id].end_s - std::ranges::min(slots, {}, &Slot::start_s).start_s;
  for (bool only_its_start = false; id != nobody; only_its_start = slots[id].held_by_start, id = slots[id].held_by) {
    if (!time.placements.empty()) time.placements[id].critical = true;
    time.kernels_s += slots[id].unrecorded_s;
    time.unrecorded_s += slots[id].unrecorded_s;
    const Event& event = events[id];
    if (only_its_start || is_on_host(event)) continue;
    const double duration_s = slots[id].end_s - slots[id].start_s;
    if (event.kind == EventKind::kernel) time.critical_s[event.kernel] += duration_s;
    if (is_communication(trace, event)) {
      time.communication_s += duration_s;
    } else {
      (event.kind == EventKind::kernel ? time.kernels_s : time.copies_s) += duration_s;
    }
  }
  time.host_s = std::max(time.wall_s - time.kernels_s - time.communication_s - time.copies_s, 0.0);
}

/// A host wait is shown from its thread's arrival, with the waiting.
std::vector<Placement> placements_of(const std::vector<Event>& events, const ApplicationGraph::Edges& graph,
                                     const std::vector<Slot>& slots, Pace pace) {
  std::vector<double> arrivals_s(slots.size(), -1);
  for (const auto edge : boost::make_iterator_range(edges(graph))) {
    const EventId from = source(edge, graph);
    const EventId to = target(edge, graph);
    if (events[to].kind != EventKind::host_wait || !is_on_host(events[from])) continue;
    arrivals_s[to] = std::max(arrivals_s[to], slots[from].end_s + host_lag_s(graph[edge], pace));
  }
  std::vector<Placement> placements;
  placements.reserve(slots.size());
  for (std::size_t id = 0; id < slots.size(); ++id) {
    const double start_s = arrivals_s[id] < 0 ? slots[id].start_s : std::min(arrivals_s[id], slots[id].start_s);
    placements.push_back({start_s, slots[id].end_s - start_s});
  }
  return placements;
}

}  // namespace

double measured_wall_s(const Timeline& timeline) {
  if (timeline.events.empty()) return 0;
  double end_s = timeline.events[0].start_s;
  for (const Event& event : timeline.events) end_s = std::max(end_s, event.start_s + event.duration_s);
  return end_s - std::ranges::min(timeline.events, {}, &Event::start_s).start_s;
}

Application::Application(const Trace& trace, const Device& reference, const Constants& constants)
    : trace_(&trace),
      reference_(reference.settings),
      was_coherent_(reference.links.is_coherent),
      transfer_set_up_s_(constants.transfer_set_up_s),
      graph_(std::make_shared<const ApplicationGraph>(build_application_graph(trace, reference))) {}

ApplicationTime Application::replay(const std::vector<double>& time_ratios, const Device& target, bool keep_placements,
                                    Pace pace) const {
  const std::vector<Event>& events = trace_->timeline->events;
  ApplicationTime time{.critical_s = std::vector<double>(trace_->kernels.size())};
  if (events.empty()) return time;

  std::vector<Slot> slots;
  slots.reserve(events.size());
  for (std::size_t id = 0; id < events.size(); ++id) {
    const Event& event = events[id];
    const EventDemand& demand = graph_->demands[id];
    const double copy_pace = trace_->timeline->is_modelled ? pace.copies : 1;
    double alone_s = demand.alone_s;
    if (is_on_host(event)) {
      alone_s *= pace.host;
    } else {
      alone_s = event.kind == EventKind::kernel
                    ? alone_s * time_ratios.at(event.kernel)
                    : transfer_time_s(event, alone_s, reference_, target.settings, transfer_set_up_s_,
                                      target.links.is_coherent && !was_coherent_) *
                          copy_pace;
    }
    slots.push_back({.start_s = demand.earliest_s * pace.host, .alone_s = alone_s, .waiting_for = demand.predecessors});
  }
  const Claims claims(*trace_, target);
  if (graph_->unrecorded_s > 0) pace.unrecorded *= overall_ratio(*trace_, time_ratios);
  Scheduler(events, *graph_, claims, pace, slots).run();
  if (keep_placements) time.placements = placements_of(events, graph_->edges, slots, pace);
  add_critical_path(*trace_, slots, time);
  return time;
}

double Application::unrecorded_s() const { return graph_->unrecorded_s; }

ApplicationTime replay_timeline(const Trace& trace, const std::vector<double>& time_ratios, const Device& reference,
                                const Device& target, bool keep_placements) {
  return Application(trace, reference).replay(time_ratios, target, keep_placements);
}

}  // namespace portent
