#include "traces/import/merge/merge_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "traces/coverage.hpp"
#include "traces/import/kernels/kernel_signature.hpp"
#include "traces/import/merge/carry_counters.hpp"
#include "traces/import/merge/sample_index.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

// Locked clocks and flushed caches slow a launch by less than this, so a larger difference means other work.
constexpr double other_work_beyond_ratio = 4;
constexpr double other_work_beyond_s = 20e-6;

using Indices = std::vector<std::size_t>;

/// Finds the kernels whose names agree best with a name as another tool spells it.
class NameMatcher {
 public:
  explicit NameMatcher(const std::vector<Kernel>& kernels) : kernels_(kernels) {
    for (std::size_t i = 0; i < kernels.size(); ++i) by_name_[kernels[i].name].push_back(i);
    for (const auto& [name, indices] : by_name_) {
      KernelSignature signature = signature_of(name);
      Indices& equal = by_signature_[whole_of(signature)];
      equal.insert(equal.end(), indices.begin(), indices.end());
      auto& spellings = signature.is_cut ? cut_ : by_function_[signature.function];
      spellings.push_back({std::move(signature), &indices});
    }
  }

  SampleIndex& find(const std::string& name) {
    SampleIndex*& answer = answers_[name];
    if (answer == nullptr) {
      const Indices found = search(signature_of(name));
      answer = &indices_.try_emplace(found, kernels_, found).first->second;
    }
    return *answer;
  }

  void flag_seen(std::vector<bool>& flags) const {
    for (const auto& entry : indices_) entry.second.flag_seen(flags);
  }

 private:
  struct Spelling {
    KernelSignature signature;
    const Indices* kernels;
  };

  static std::string whole_of(const KernelSignature& signature) {
    return fmt::format("{}<{}>({})", signature.function, signature.template_arguments, signature.parameters);
  }

  Indices search(const KernelSignature& signature) const {
    if (const auto equal = by_signature_.find(whole_of(signature)); equal != by_signature_.end()) return equal->second;
    Indices found;
    int best = 1;
    const auto consider = [&](const Spelling& other) {
      const int agreement = signature_agreement(signature, other.signature);
      if (agreement < best) return;
      if (agreement > best) found.clear();
      best = agreement;
      found.insert(found.end(), other.kernels->begin(), other.kernels->end());
    };
    std::ranges::for_each(cut_, consider);
    for (auto at = by_function_.lower_bound(signature.function);
         at != by_function_.end() && at->first.starts_with(signature.function); ++at) {
      std::ranges::for_each(at->second, consider);
    }
    return found;
  }

  const std::vector<Kernel>& kernels_;
  std::map<std::string, Indices> by_name_;
  std::unordered_map<std::string, Indices> by_signature_;
  std::map<std::string, std::vector<Spelling>> by_function_;
  std::vector<Spelling> cut_;
  std::map<Indices, SampleIndex> indices_;
  std::unordered_map<std::string, SampleIndex*> answers_;
};

bool does_other_work(const Kernel& kernel, const Kernel& sample) {
  const double ratio = duration_ratio(kernel, sample);
  const double apart_s = std::abs(kernel.observed.duration_s.value_or(0) - sample.observed.duration_s.value_or(0));
  return !shapes_can_agree(kernel, sample) ||
         (std::max(ratio, 1 / ratio) > other_work_beyond_ratio && apart_s > other_work_beyond_s);
}

/// A kernel with counters of its own borrows from no other shape.
std::optional<std::size_t> best_sample(const Kernel& kernel, const std::vector<Kernel>& others, SampleIndex& named) {
  const std::optional<std::size_t> nearest = named.nearest(kernel);
  if (!nearest) return std::nullopt;
  const std::size_t best = *nearest;
  if (shapes_can_agree(kernel, others[best])) return best;
  const bool can_scale = !has_counters(kernel) && has_counters(others[best]) && others[best].observed.duration_s;
  return can_scale ? std::optional(best) : std::nullopt;
}

/// The launches that take their counters from one sample.
struct Takers {
  double launches = 0;
  double time_s = 0;
  std::size_t kernels = 0;
};

/// Counters without a duration, as nvprof gives them, are the mean over all the launches that take them.
double work_factor(const Kernel& kernel, const Kernel& sample, const Takers& takers) {
  if (!kernel.observed.duration_s) return 1;
  if (sample.observed.duration_s) return does_other_work(kernel, sample) ? duration_ratio(kernel, sample) : 1;
  return takers.kernels > 1 && takers.time_s > 0 ? *kernel.observed.duration_s * takers.launches / takers.time_s : 1;
}

void take_figures(Kernel& kernel, Kernel sample, std::optional<double> usual_core_mhz) {
  if (kernel.observed.duration_s) {
    const std::optional<double> clock = kernel.observed.core_mhz ? kernel.observed.core_mhz.optional() : usual_core_mhz;
    sample = retimed(std::move(sample), *kernel.observed.duration_s, clock);
  }
  if (!has_counters(kernel) && has_counters(sample)) kernel.work = {};  // Counted bytes outrank those from shapes.
  if (signature_of(kernel.name).is_cut) kernel.name = sample.name;
  fill_absent_figures(kernel, sample);
}

/// A summary has one row for all shapes of a kernel. Where the other view counted every launch, its kernels replace the
/// row and share its time.
void split_summary_rows(Trace& trace, const std::vector<Kernel>& others, NameMatcher& names,
                        std::optional<double> usual_core_mhz) {
  const Indices none;
  std::vector<Kernel> kernels;
  for (Kernel& row : trace.kernels) {
    const Indices& named = row.shape.grid || has_counters(row) ? none : names.find(row.name).members();
    std::int64_t launches = 0;
    double time_s = 0;
    for (const std::size_t i : named) {
      launches += others[i].launches;
      time_s += measured_time_s(others[i]);
    }
    if (named.size() < 2 || launches != row.launches || time_s <= 0) {
      kernels.push_back(std::move(row));
      continue;
    }
    const double ratio = row.observed.duration_s.value_or(0) * static_cast<double>(launches) / time_s;
    for (const std::size_t i : named) {
      kernels.push_back(retimed(others[i], others[i].observed.duration_s.value_or(0) * ratio, usual_core_mhz));
    }
  }
  trace.kernels = std::move(kernels);
}

void append_unseen(Trace& trace, const std::vector<Kernel>& others, const std::vector<bool>& seen) {
  const std::size_t before = trace.kernels.size();
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (!seen[i]) trace.kernels.push_back(others[i]);
  }
  if (!trace.timeline || trace.kernels.size() == before) return;
  trace.notes.push_back(fmt::format(
      "{} kernel(s) of another input, such as {}, are not in the timeline; they count as kernel time but not as wall "
      "time, so check that the inputs are of one program",
      trace.kernels.size() - before, quote(trace.kernels[before].name)));
}

}  // namespace

void merge_kernels(Trace& trace, const std::vector<Kernel>& others, std::optional<double> usual_core_mhz) {
  if (others.empty()) return;
  NameMatcher names(others);
  if (!trace.timeline) split_summary_rows(trace, others, names, usual_core_mhz);

  std::vector<std::optional<std::size_t>> samples;
  std::vector<Takers> takers(others.size());
  std::vector<bool> seen(others.size());
  for (const Kernel& kernel : trace.kernels) {
    const auto sample = samples.emplace_back(best_sample(kernel, others, names.find(kernel.name)));
    if (!sample) continue;
    seen[*sample] = true;
    takers[*sample].launches += static_cast<double>(kernel.launches);
    takers[*sample].time_s += measured_time_s(kernel);
    ++takers[*sample].kernels;
  }

  std::size_t scaled = 0;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    if (!samples[k]) continue;
    const Kernel& sample = others[*samples[k]];
    const double factor = work_factor(trace.kernels[k], sample, takers[*samples[k]]);
    if (factor != 1 && has_counters(sample)) ++scaled;
    take_figures(trace.kernels[k], with_work_scaled(sample, factor), usual_core_mhz);
  }
  if (scaled > 0) {
    trace.notes.push_back(fmt::format(
        "{} kernel(s) have counters only from launches of another size; their work is scaled by duration", scaled));
  }
  names.flag_seen(seen);
  append_unseen(trace, others, seen);
}

}  // namespace portent
