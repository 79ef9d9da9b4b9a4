#include "sim/advice/whole_run.hpp"

#include <algorithm>
#include <numeric>

#include "sim/ceilings.hpp"
#include "traces/weights.hpp"

namespace portent::advice {

WholeRun::WholeRun(const PreparedRun& run, const Device* target, const std::vector<Kernel>* changed)
    : run_(run),
      target_(target),
      starts_(run.trace().kernels.size()),
      times_s_(starts_.size()),
      memory_bytes_(memory_needed(run.trace(), changed != nullptr ? *changed : run.trace().kernels)) {
  for (const std::size_t i : run.kernels()) {
    const bool differs = changed != nullptr && (*changed)[i] != run.trace().kernels[i];
    starts_[i] = with_tuner(i, [&](const Tuner& tuner) { return start_of(tuner, differs ? &(*changed)[i] : nullptr); });
    times_s_[i] = starts_[i].time_s.value_or(Range{}).value;
  }
}

Device WholeRun::reference_as_run(std::size_t kernel) const {
  Device device = *run_.reference();
  device.settings = settings_of_run(run_.trace().kernels[kernel], device);
  return device;
}

std::vector<std::size_t> WholeRun::longest(std::size_t count) const {
  std::vector<std::size_t> order = run_.kernels();
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return times_s_[i]; });
  order.resize(std::min(count, order.size()));
  return order;
}

double WholeRun::whole_s(const std::vector<double>& times_s, Pace pace) const {
  return run_.has_timeline() ? run_.replay(times_s, device(), false, pace).wall_s
                             : std::accumulate(times_s.begin(), times_s.end(), 0.0);
}

Range WholeRun::whole_range(const std::array<std::vector<double>, 3>& times_s, double host_factor) const {
  return {whole_s(times_s[0], {host_factor}), whole_s(times_s[1], quick_pace(run_.constants(), host_factor)),
          whole_s(times_s[2], slow_pace(run_.constants(), host_factor))};
}

}  // namespace portent::advice
