#include "sim/advice/suppositions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "sim/advice/chain/call_changes.hpp"
#include "sim/advice/chain/rework.hpp"
#include "sim/advice/chain/tuner.hpp"
#include "sim/replay/anchor.hpp"
#include "traces/coverage.hpp"
#include "traces/totals.hpp"

namespace portent::advice {
namespace {

constexpr std::array scalable{Resource::dram,    Resource::l2,     Resource::l1,      Resource::shared,
                              Resource::fp16,    Resource::fp32,   Resource::fp64,    Resource::integer,
                              Resource::special, Resource::matrix, Resource::atomics, Resource::issue};
constexpr std::string_view all_work = "work";
constexpr std::string_view all_operands = "precision";
constexpr std::string_view stored_weights = "weights";
constexpr std::string_view stored_cache = "kv-cache";
constexpr std::string_view gpu_count = "gpus";
constexpr std::string_view host_time = "host";
constexpr double most_factor = 1e6;

std::vector<std::string> quantity_names() {
  std::vector<std::string> names{std::string(all_work)};
  for (const Resource resource : scalable) names.emplace_back(name_of(resource));
  return names;
}

std::vector<std::string> step_names() {
  std::vector<std::string> names;
  for (const Step& step : registered_steps()) names.emplace_back(step.recipe.id);
  for (const RunStep& step : registered_run_steps()) names.emplace_back(step.recipe.id);
  return names;
}

/// The trace file's `dram_bytes` and `fp64_flops` name the same things as `dram` and `fp64`.
std::string canonical_name(std::string_view written, bool is_quantity) {
  std::string name = to_lower(trim(written));
  std::ranges::replace(name, '_', '-');
  for (const std::string_view unit : {"-bytes", "-flops", "-ops"}) {
    if (is_quantity && name.ends_with(unit)) name.resize(name.size() - unit.size());
  }
  return name;
}

double parse_factor(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const double factor =
      parse_number(text.substr(0, text.size() - (is_percent ? 1 : 0))).value_or(-1) / (is_percent ? 100 : 1);
  if (factor < 0 || factor > most_factor || text.find(',') != std::string_view::npos) {
    throw UsageError(fmt::format("--assume cannot scale by {}", quote(text)),
                     "give a factor from 0 to 1000000, such as 0.5 or 50%, and one --assume for each change");
  }
  return factor;
}

Precision supposed_precision(std::string_view text) {
  if (const std::optional<Precision> precision = parse_precision(text)) return *precision;
  std::vector<std::string> names(all_precisions.size());
  std::ranges::transform(all_precisions, names.begin(), [](Precision p) { return std::string(name_of(p)); });
  throw UsageError(fmt::format("--assume knows no precision {}", quote(text)), "give one of " + join(names, ", "));
}

/// No library attends in less than FP8.
void change_precision(const Supposition& supposition, Kernel& kernel) {
  const Operation& call = *kernel.operation;
  const bool attends = call.kind == OperationKind::attention;
  if (supposition.name != all_operands) {
    if (attends == (supposition.name == stored_cache)) kernel = with_stored_precision(kernel, *supposition.precision);
    return;
  }
  const Precision precision =
      attends && supposition.precision == Precision::fp4 ? Precision::fp8 : *supposition.precision;
  const bool is_full_width = precision == Precision::fp32 || precision == Precision::fp64;
  if (call.precision != precision)
    kernel = with_call_precision(kernel, precision, !is_full_width || call.uses_matrix_units.value_or(true));
}

/// Communication does not follow the work, and a library call has no instructions of its own to scale.
bool is_beyond_factor(const Supposition& supposition, const Kernel& kernel) {
  return communicates(kernel) || (runs_as_operation(kernel) && supposition.name != all_work);
}

/// Instructions of one class that come or go are issued too.
void scale_quantity(const Supposition& supposition, const Load& load, Kernel& kernel) {
  const double factor = *supposition.factor;
  if (supposition.name == all_work) {
    // Work that nobody counted is guessed from the duration.
    if (!has_counters(kernel)) kernel.observed.duration_s = kernel.observed.duration_s.scaled(factor);
    scale_all_work(kernel, factor);
    scale_grid(kernel, factor);
    return;
  }
  const Resource resource = *std::ranges::find(scalable, supposition.name, [](Resource r) { return name_of(r); });
  ByResource<double> lanes;
  lanes[Resource::fp16] = load.fp16 / 2;
  lanes[Resource::fp32] = load.fp32;
  lanes[Resource::fp64] = load.fp64;
  lanes[Resource::integer] = load.integer;
  lanes[Resource::special] = load.special + load.conversion;
  lanes[Resource::shared] = load.shared_lanes;
  scale_demand(kernel, resource, factor);
  add_issued(kernel, load, lanes[resource] * (factor - 1));
}

bool concerns(const Supposition& supposition, const Kernel& kernel) {
  return matches_glob(supposition.kernels, kernel.name) || contains_ignoring_case(kernel.name, supposition.kernels);
}

void suppose(const Supposition& supposition, const Tuner& tuner, Kernel& kernel) {
  static const std::vector<Step> steps = registered_steps();
  if (supposition.gpus) {
    if (communicates(kernel)) kernel.operation->gpus = Quantity::derived(*supposition.gpus);
    return;
  }
  if (supposition.precision) {
    if (runs_as_operation(kernel)) change_precision(supposition, kernel);
    return;
  }
  if (supposition.factor) {
    if (is_beyond_factor(supposition, kernel)) return;
    if (runs_as_operation(kernel)) {
      kernel = with_scaled_call(kernel, *supposition.factor);
    } else {
      scale_quantity(supposition, tuner.job(kernel).load, kernel);
    }
    return;
  }
  const auto step = std::ranges::find(steps, supposition.name, [](const Step& s) { return s.recipe.id; });
  if (step == steps.end()) return;
  if (std::optional<Move> move = tuner.apply(*step, kernel)) kernel = std::move(move->trial.kernel);
}

double share_beyond_factor(const Trace& trace, const Supposition& supposition) {
  double left_s = 0;
  for (const Kernel& kernel : trace.kernels) {
    if (concerns(supposition, kernel) && is_beyond_factor(supposition, kernel)) left_s += measured_time_s(kernel);
  }
  return left_s > 0 ? left_s / *measured_kernel_time_s(trace) : 0;
}

}  // namespace

Supposition parse_supposition(std::string_view text) {
  Supposition supposition{.text = std::string(text)};
  if (const std::size_t at = text.find('@'); at != std::string_view::npos) {
    supposition.kernels = text.substr(at + 1);
    text = text.substr(0, at);
  }
  const std::size_t equals = text.find('=');
  const bool is_quantity = equals != std::string_view::npos;
  supposition.name = canonical_name(text.substr(0, equals), is_quantity);
  if (is_quantity &&
      (supposition.name == all_operands || supposition.name == stored_weights || supposition.name == stored_cache)) {
    supposition.precision = supposed_precision(trim(text.substr(equals + 1)));
    return supposition;
  }
  if (is_quantity && supposition.name == gpu_count) {
    const std::string_view count = trim(text.substr(equals + 1));
    supposition.gpus = static_cast<double>(parse_integer(count).value_or(0));
    if (supposition.gpus < 1 || supposition.gpus > most_factor)
      throw UsageError(fmt::format("--assume cannot run on {} GPUs", quote(count)),
                       "give a whole number from 1 to 1000000");
    return supposition;
  }
  if (is_quantity && supposition.name == host_time) {
    supposition.host_factor = parse_factor(trim(text.substr(equals + 1)));
    return supposition;
  }
  const std::vector<std::string> names = is_quantity ? quantity_names() : step_names();
  if (std::ranges::find(names, supposition.name) == names.end()) {
    throw UsageError(
        fmt::format("--assume knows no {} {}", is_quantity ? "quantity" : "step", quote(text.substr(0, equals))),
        fmt::format("name a step ({}), or give QUANTITY=FACTOR ({}), or a precision for {}, {} or {}, or gpus=N, or "
                    "host=FACTOR",
                    join(step_names(), ", "), join(quantity_names(), ", "), all_operands, stored_weights,
                    stored_cache));
  }
  if (is_quantity) supposition.factor = parse_factor(trim(text.substr(equals + 1)));
  return supposition;
}

void check_patterns(const std::vector<const Trace*>& traces, const std::vector<Supposition>& suppositions) {
  for (const Supposition& supposition : suppositions) {
    const auto is_concerned = [&](const Kernel& kernel) { return concerns(supposition, kernel); };
    if (std::ranges::none_of(traces,
                             [&](const Trace* trace) { return std::ranges::any_of(trace->kernels, is_concerned); }))
      throw Error(fmt::format("no kernel's name matches {}", quote(supposition.kernels)), "`portent show` lists them");
  }
}

SupposedKernels suppose_on(const PreparedRun& run, const Device& target, const std::vector<Supposition>& suppositions) {
  SupposedKernels supposed{run.trace().kernels, std::vector<bool>(suppositions.size())};
  for (std::size_t s = 0; s < suppositions.size(); ++s) {
    if (suppositions[s].host_factor) {
      supposed.host_factor *= *suppositions[s].host_factor;
      supposed.has_effect[s] = run.has_timeline();
    }
    for (const std::size_t i : run.kernels()) {
      Kernel& kernel = supposed.kernels[i];
      if (!concerns(suppositions[s], kernel)) continue;
      const Kernel before = kernel;
      suppose(suppositions[s],
              Tuner(run.trace().kernels[i], run.reference(), target, run.constants(), run.subject(i).also), kernel);
      if (kernel != before) supposed.has_effect[s] = true;
    }
  }
  return supposed;
}

std::optional<std::vector<Kernel>> scaled_baseline(const PreparedRun& run,
                                                   const std::vector<Supposition>& suppositions) {
  std::vector<Supposition> scalings = suppositions;
  std::erase_if(scalings, [](const Supposition& supposition) { return supposition.name != all_work; });
  if (scalings.empty() || run.reference() == nullptr) return std::nullopt;
  return suppose_on(run, *run.reference(), scalings).kernels;
}

std::vector<std::string> supposition_notes(const PreparedRun& run, const std::vector<Supposition>& suppositions) {
  std::vector<std::string> notes;
  for (const Supposition& supposition : suppositions) {
    std::string note = fmt::format("assuming {}", supposition.text);
    if (const double left = supposition.factor ? share_beyond_factor(run.trace(), supposition) : 0; left > 0) {
      note += fmt::format(", which does not reach {} ({} of the kernel time)",
                          supposition.name == all_work ? "communication" : "library calls", percent_text(left));
    }
    if (supposition.gpus)
      note +=
          ", with the same work and messages on each GPU; for the same work in all, scale it with --assume work=FACTOR";
    notes.push_back(std::move(note));
  }
  return notes;
}

std::vector<std::string> idle_warnings(const std::vector<Supposition>& suppositions,
                                       const std::vector<bool>& has_effect) {
  std::vector<std::string> warnings;
  for (std::size_t s = 0; s < suppositions.size(); ++s) {
    if (has_effect[s]) continue;
    warnings.push_back(fmt::format("{} changes nothing: it does not apply, or the profile lacks what it needs",
                                   quote(suppositions[s].text)));
  }
  return warnings;
}

}  // namespace portent::advice
