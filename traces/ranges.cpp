#include "traces/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/icl/interval_set.hpp>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

using Stretches = boost::icl::interval_set<double>;

Stretches::interval_type stretch(double start_s, double end_s) {
  return Stretches::interval_type::right_open(start_s, end_s);
}

std::set<std::string> matching_names(const Trace& trace, const std::vector<std::string>& patterns) {
  const std::vector<RangeTotal> totals = range_totals(trace);
  if (totals.empty()) {
    throw Error("the input has no named range",
                "give the SQLite export of `nsys profile --trace=cuda,nvtx`, or a PyTorch trace with steps or "
                "record_function");
  }
  std::set<std::string> names;
  for (const std::string& pattern : patterns) {
    const auto is_whole = [&](const RangeTotal& total) { return matches_glob(pattern, total.name); };
    const auto is_part = [&](const RangeTotal& total) { return contains_ignoring_case(total.name, pattern); };
    const bool has_whole = std::ranges::any_of(totals, is_whole);
    if (!has_whole && std::ranges::none_of(totals, is_part)) {
      throw Error(fmt::format("no range's name matches {}", quote(pattern)),
                  fmt::format("`portent show` lists them; the longest is {}", quote(totals.front().name)));
    }
    for (const RangeTotal& total : totals) {
      if (has_whole ? is_whole(total) : is_part(total)) names.insert(total.name);
    }
  }
  return names;
}

/// A clock that runs only during some stretches of the profiler's.
class CutClock {
 public:
  explicit CutClock(const Stretches& stretches) {
    double before_s = 0;
    for (const auto& part : stretches) {
      parts_.push_back({part.lower(), part.upper(), before_s});
      before_s += part.upper() - part.lower();
    }
  }

  double at(double time_s) const {
    const auto next = std::ranges::upper_bound(parts_, time_s, {}, &Part::start_s);
    if (next == parts_.begin()) return 0;
    const Part& part = *(next - 1);
    return part.before_s + (std::min(time_s, part.end_s) - part.start_s);
  }

  template <class Timed>
  Timed moved(Timed timed) const {
    const double end_s = at(timed.start_s + timed.duration_s);
    timed.start_s = at(timed.start_s);
    timed.duration_s = std::max(end_s - timed.start_s, 0.0);
    return timed;
  }

 private:
  struct Part {
    double start_s;
    double end_s;
    double before_s;
  };
  std::vector<Part> parts_;
};

/// Time counts while kept work runs, and while a range is open or its work is queued unless other work runs.
Timeline part_of(const Timeline& timeline, const std::set<std::string>& names) {
  std::map<std::int32_t, Stretches> open;
  Stretches counted;
  for (const NamedRange& range : timeline.ranges) {
    if (names.contains(range.name)) open[range.process] += stretch(range.start_s, range.start_s + range.duration_s);
  }
  for (const auto& [process, stretches] : open) counted += stretches;

  Timeline part{.processes = timeline.processes, .is_modelled = timeline.is_modelled};
  std::vector<std::int32_t> new_index(timeline.events.size(), -1);
  Stretches kept_work;
  Stretches other_work;
  for (std::size_t i = 0; i < timeline.events.size(); ++i) {
    const Event& event = timeline.events[i];
    const double issued_s = event.cause >= 0 ? timeline.events[event.cause].start_s : event.start_s;
    const double end_s = event.start_s + event.duration_s;
    const bool is_kept = boost::icl::contains(open[timeline.process_of(event)], issued_s);
    if (!is_on_host(event)) (is_kept ? kept_work : other_work) += stretch(event.start_s, end_s);
    if (!is_kept) continue;
    counted += stretch(issued_s, end_s);
    new_index[i] = static_cast<std::int32_t>(part.events.size());
    part.events.push_back(event);
  }
  counted -= other_work;
  counted += kept_work;

  const CutClock clock(counted);
  for (Event& event : part.events) {
    event = clock.moved(event);
    if (event.cause >= 0) event.cause = new_index[event.cause];
  }
  for (const auto& [before, after] : timeline.dependences) {
    if (new_index[before] >= 0 && new_index[after] >= 0)
      part.dependences.emplace_back(new_index[before], new_index[after]);
  }
  for (const NamedRange& range : timeline.ranges) {
    if (boost::icl::contains(open[range.process], range.start_s)) part.ranges.push_back(clock.moved(range));
  }
  return part;
}

/// Those that the timeline launches, with the count and the mean time that it shows.
std::vector<Kernel> launched_kernels(Timeline& timeline, const std::vector<Kernel>& all) {
  std::vector<Kernel> kernels;
  std::vector<double> times_s;
  std::vector<std::int32_t> new_index(all.size(), -1);
  for (Event& event : timeline.events) {
    if (event.kernel < 0) continue;
    std::int32_t& index = new_index[event.kernel];
    if (index < 0) {
      index = static_cast<std::int32_t>(kernels.size());
      kernels.emplace_back(all[event.kernel]).launches = 0;
      times_s.push_back(0);
    }
    event.kernel = index;
    ++kernels[index].launches;
    times_s[index] += event.duration_s;
  }
  for (std::size_t i = 0; i < kernels.size() && !timeline.is_modelled; ++i)
    kernels[i].observed.duration_s = Quantity::measured(times_s[i] / static_cast<double>(kernels[i].launches));
  return kernels;
}

}  // namespace

std::vector<RangeTotal> range_totals(const Trace& trace) {
  std::vector<RangeTotal> totals;
  if (!trace.timeline) return totals;
  std::map<std::string_view, std::size_t> index;
  for (const NamedRange& range : trace.timeline->ranges) {
    const auto [found, is_new] = index.try_emplace(range.name, totals.size());
    if (is_new) totals.push_back({range.name});
    ++totals[found->second].count;
    totals[found->second].time_s += range.duration_s;
  }
  std::ranges::stable_sort(totals, std::greater{}, &RangeTotal::time_s);
  return totals;
}

void keep_ranges(Trace& trace, const std::vector<std::string>& patterns) {
  const std::set<std::string> names = matching_names(trace, patterns);
  Timeline part = part_of(*trace.timeline, names);
  std::vector<Kernel> kernels = launched_kernels(part, trace.kernels);
  if (kernels.empty())
    throw Error(fmt::format("no kernel is launched within {}", quote(join(patterns, ", "))), "choose a wider range");
  trace.kernels = std::move(kernels);
  trace.timeline = std::move(part);
}

}  // namespace portent
