#include "sim/timeline/application_graph.hpp"

#include <algorithm>
#include <boost/graph/topological_sort.hpp>
#include <limits>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "sim/timeline/ranks.hpp"
#include "sim/timeline/sharing.hpp"

namespace portent {
namespace {

using Vertex = std::uint32_t;

/// A stream's first work that starts later than this after its call returned stood behind work from before the trace.
constexpr double longest_launch_delay_s = 1e-3;

enum class Tie : std::uint8_t {
  lane,     ///< To the event before it on its stream or thread.
  cause,    ///< To the call that queued it.
  after,    ///< To an event of another stream or thread.
  awaited,  ///< Of a host wait, to the GPU's work.
};

struct Link {
  Vertex from = 0;
  Vertex to = 0;
  Tie tie = Tie::lane;
};

struct Interval {
  double start_s = 0;
  double end_s = 0;
};

[[noreturn]] void refuse_timeline(const std::string& problem) {
  throw Error("the trace's timeline " + problem, "import the profiler's export again, or remove the timeline");
}

void check_indices(const Trace& trace) {
  const auto within = [](std::int32_t index, std::size_t size) {
    return index >= 0 && static_cast<std::size_t>(index) < size;
  };
  const std::vector<Event>& events = trace.timeline->events;
  for (const Event& event : events) {
    if ((event.kind == EventKind::kernel && !within(event.kernel, trace.kernels.size())) || event.gpu < 0 ||
        (event.cause != -1 && !within(event.cause, events.size()))) {
      refuse_timeline("names a kernel, GPU or call that it does not hold");
    }
  }
  for (const auto& [before, after] : trace.timeline->dependences) {
    if (!within(before, events.size()) || !within(after, events.size())) {
      refuse_timeline("has a dependence on an event that it does not hold");
    }
  }
}

/// Sorted by the event that they hold back.
std::vector<Link> links_of(const Timeline& timeline) {
  const std::vector<Event>& events = timeline.events;
  std::vector<Vertex> by_start(events.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, [&](Vertex v) { return events[v].start_s; });

  std::vector<Link> links;
  std::map<std::tuple<bool, std::int16_t, std::int32_t>, Vertex> last_of_lane;
  for (const Vertex v : by_start) {
    const Event& event = events[v];
    const auto [last, is_first] = last_of_lane.try_emplace({is_on_host(event), event.gpu, event.lane}, v);
    if (!is_first) links.push_back({std::exchange(last->second, v), v, Tie::lane});
    if (event.cause >= 0) links.push_back({static_cast<Vertex>(event.cause), v, Tie::cause});
  }
  for (const auto& [before, after] : timeline.dependences) {
    const bool is_awaited = events[after].kind == EventKind::host_wait && !is_on_host(events[before]);
    links.push_back({static_cast<Vertex>(before), static_cast<Vertex>(after), is_awaited ? Tie::awaited : Tie::after});
  }
  std::ranges::stable_sort(links, {}, &Link::to);
  return links;
}

/// What holds back one GPU's part of a collective holds back all. The links stay sorted.
void join_ranks(const std::vector<Meeting>& meetings, std::vector<Link>& links) {
  std::vector<Link> joined;
  for (const Meeting& meeting : meetings) {
    for (const Vertex member : meeting.events) {
      for (const Link& link : std::ranges::equal_range(links, member, {}, &Link::to)) {
        if (std::ranges::count(meeting.events, link.from) > 0) continue;
        for (const Vertex other : meeting.events) {
          if (other != member) joined.push_back({link.from, other, link.tie});
        }
      }
    }
  }
  if (joined.empty()) return;
  links.insert(links.end(), joined.begin(), joined.end());
  std::ranges::stable_sort(links, {}, &Link::to);
}

ApplicationGraph::Edges edges_of(const std::vector<Link>& links, const std::vector<Precedence>& properties,
                                 std::size_t vertices) {
  std::vector<std::pair<Vertex, Vertex>> ends;
  ends.reserve(links.size());
  for (const Link& link : links) ends.emplace_back(link.from, link.to);
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), properties.begin(),
          static_cast<Vertex>(vertices)};
}

/// The measured intervals, cut so that each event starts when all that precede it allow. That removes the waiting from
/// a host wait and from a collective, and the overlaps within a stream that rounding and programmatic dependent launch
/// leave.
std::vector<Interval> settled_intervals(const std::vector<Event>& events, const std::vector<Link>& links,
                                        const std::vector<Meeting>& meetings) {
  std::vector<Precedence> kinds;
  kinds.reserve(links.size());
  for (const Link& link : links) kinds.push_back({.from_start = link.tie == Tie::cause});
  const ApplicationGraph::Edges graph = edges_of(links, kinds, events.size());
  std::vector<Vertex> last_first;
  try {
    boost::topological_sort(graph, std::back_inserter(last_first));
  } catch (const boost::not_a_dag&) {
    refuse_timeline("is cyclic: an event waits for one that comes after it");
  }

  std::vector<Interval> intervals;
  intervals.reserve(events.size());
  for (const Event& event : events) intervals.push_back({event.start_s, event.start_s + event.duration_s});
  for (const Meeting& meeting : meetings) {
    for (const Vertex v : meeting.events) intervals[v].start_s = meeting.start_s;
  }
  std::ranges::reverse(last_first);
  for (const Vertex v : last_first) {
    Interval& own = intervals[v];
    own.end_s = std::max(own.end_s, own.start_s);
    for (const auto edge : boost::make_iterator_range(out_edges(v, graph))) {
      double& start_s = intervals[target(edge, graph)].start_s;
      start_s = std::max(start_s, graph[edge].from_start ? own.start_s : own.end_s);
    }
  }
  return intervals;
}

double median_or_zero(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return std::max(*middle, 0.0);
}

/// Calls `visit` with the links of each event that has any.
template <class Visit>
void for_each_group(const std::vector<Link>& links, Visit visit) {
  for (auto first = links.begin(); first != links.end();) {
    const auto last = std::find_if(first, links.end(), [&](const Link& link) { return link.to != first->to; });
    visit(std::span<const Link>(first, last));
    first = last;
  }
}

/// How soon the GPU starts an event when nothing else holds it back.
struct UsualLags {
  double after_call_s = 0;   ///< From the end of its call, on an idle stream.
  double after_event_s = 0;  ///< From the end of the event before, when it was queued already.
};

UsualLags usual_lags(const std::vector<Link>& links, const std::vector<Interval>& intervals) {
  std::vector<double> after_call;
  std::vector<double> after_event;
  for_each_group(links, [&](std::span<const Link> group) {
    const auto cause = std::ranges::find(group, Tie::cause, &Link::tie);
    if (cause == group.end()) return;
    const Interval& call = intervals[cause->from];
    Interval before{.start_s = -1, .end_s = -1};
    for (const Link& link : group) {
      if (link.tie != Tie::cause && intervals[link.from].end_s > before.end_s) before = intervals[link.from];
    }
    const double start_s = intervals[cause->to].start_s;
    if (before.end_s <= call.start_s) after_call.push_back(start_s - call.end_s);
    if (before.start_s >= call.end_s) after_event.push_back(start_s - before.end_s);
  });
  return {median_or_zero(std::move(after_call)), median_or_zero(std::move(after_event))};
}

/// The link that held an event back keeps its measured lag. The others had slack, which another GPU may use up: they
/// get the usual lag.
void append_precedences(std::span<const Link> group, const std::vector<Event>& events,
                        const std::vector<Interval>& intervals, const UsualLags& usual, std::vector<Precedence>& out) {
  const Event& event = events[group[0].to];
  // A host wait is ready when its thread arrives, not when the waiting ends.
  const double ready_s = event.kind == EventKind::host_wait ? event.start_s : intervals[group[0].to].start_s;
  std::size_t binding = 0;
  double binding_lag_s = 0;
  double least_slack_s = std::numeric_limits<double>::infinity();
  for (const Link& link : group) {
    const Interval& from = intervals[link.from];
    const bool from_start = link.tie == Tie::cause;
    const double measured_s = std::max(ready_s - (from_start ? from.start_s : from.end_s), 0.0);
    double usual_s = is_on_host(event) ? 0 : usual.after_event_s;
    if (from_start) usual_s = from.end_s - from.start_s + usual.after_call_s;
    if (link.tie != Tie::awaited && measured_s - usual_s < least_slack_s) {
      least_slack_s = measured_s - usual_s;
      binding = out.size();
      binding_lag_s = measured_s;
    }
    out.push_back({std::min(measured_s, usual_s), from_start, event.cause >= 0 && !is_on_host(events[link.from])});
  }
  if (least_slack_s == std::numeric_limits<double>::infinity()) return;
  const bool opens_stream = out[binding].from_start && std::ranges::count(group, Tie::lane, &Link::tie) == 0;
  const double delay_s = opens_stream ? ready_s - intervals[event.cause].end_s : 0;
  if (delay_s > longest_launch_delay_s) out[binding].unrecorded_s = delay_s;
  out[binding].lag_s = binding_lag_s - out[binding].unrecorded_s;
}

/// Takes out of each duration what the event lost to others that shared its unit.
void remove_sharing(const std::vector<Event>& events, const std::vector<Interval>& intervals, const Claims& claims,
                    std::vector<EventDemand>& demands) {
  struct Change {
    double time_s;
    Vertex event;
    bool begins;
  };
  std::vector<Change> changes;
  for (Vertex v = 0; v < events.size(); ++v) {
    if (claims.of(events[v]).share == 0 || intervals[v].end_s == intervals[v].start_s) continue;
    changes.push_back({intervals[v].start_s, v, true});
    changes.push_back({intervals[v].end_s, v, false});
  }
  std::ranges::stable_sort(changes, {}, &Change::time_s);
  std::vector<SharedUnit> units(claims.units());
  for (const auto& [time_s, v, begins] : changes) {
    const Claim claim = claims.of(events[v]);
    SharedUnit& unit = units[claim.unit];
    unit.advance_to(time_s);
    unit.add_claim(begins ? claim.share : -claim.share);
    demands[v].alone_s = begins ? unit.progress_s() : unit.progress_s() - demands[v].alone_s;
  }
}

}  // namespace

ApplicationGraph build_application_graph(const Trace& trace, const Device& reference) {
  check_indices(trace);
  const std::vector<Event>& events = trace.timeline->events;
  const std::vector<Meeting> meetings = meetings_of(trace);
  std::vector<Link> links = links_of(*trace.timeline);
  join_ranks(meetings, links);
  const std::vector<Interval> intervals = settled_intervals(events, links, meetings);

  std::vector<EventDemand> demands;
  demands.reserve(events.size());
  for (std::size_t v = 0; v < events.size(); ++v) {
    demands.push_back({.alone_s = intervals[v].end_s - intervals[v].start_s, .earliest_s = events[v].start_s});
  }
  for (const Meeting& meeting : meetings) {
    for (const Vertex v : meeting.events) demands[v].earliest_s = meeting.start_s;
  }
  for (const Link& link : links) {
    ++demands[link.to].predecessors;
    if (link.tie != Tie::awaited) demands[link.to].earliest_s = 0;
  }
  if (!trace.timeline->is_modelled) remove_sharing(events, intervals, Claims(trace, reference), demands);

  const UsualLags usual = usual_lags(links, intervals);
  std::vector<Precedence> precedences;
  precedences.reserve(links.size());
  for_each_group(
      links, [&](std::span<const Link> group) { append_precedences(group, events, intervals, usual, precedences); });
  double unrecorded_s = 0;
  for (const Precedence& precedence : precedences) unrecorded_s = std::max(unrecorded_s, precedence.unrecorded_s);
  return {edges_of(links, precedences, events.size()), std::move(demands), unrecorded_s};
}

}  // namespace portent
