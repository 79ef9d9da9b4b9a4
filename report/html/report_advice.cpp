#include "report/html/report_advice.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "report/advice/views.hpp"
#include "sim/advice/whole_run.hpp"

namespace portent {
namespace {

/// A library's share of the time is that in the whole trace.
std::vector<advice::Risk> page_risks(const PreparedRun& shown, const Trace& whole, const advice::WholeRun& ported) {
  std::vector<advice::Risk> risks = advice::risks_of(shown.trace(), shown.reference(), ported);
  std::erase_if(risks, [](const advice::Risk& risk) { return risk.kind == "library"; });
  std::ranges::move(advice::library_risks(whole, ported.device().vendor), std::back_inserter(risks));
  std::ranges::stable_sort(risks, {}, &advice::Risk::severity);
  return risks;
}

void write_page_chain(JsonWriter& json, const PageChain& shown, Vendor vendor, Vendor profiled, SentencePool& pool) {
  const advice::Chain& chain = shown.chain;
  json.begin_object()
      .field("bottleneck", pool.index_of(shown.bottleneck))
      .field("no_step", pool.index_of(shown.no_step));
  json.field("speedup", advice::speedup_text(chain.speedup));
  json.objects("steps", chain.steps, [&](const advice::ChainStep& step) {
    json.field("step", step.recipe.id).field("speedup", advice::speedup_text(step.speedup));
    json.field("changes_results", step.changes_results).field("needs_next", step.needs_next);
    json.field("how", pool.index_of(step.recipe.how)).field("evidence", pool.index_of(step.evidence));
    json.field("code", pool.index_of(advice::text_for(step.recipe.code, vendor)));
  });
  json.objects("undecided", chain.undecided, [&](const advice::Recipe& recipe) {
    json.field("step", recipe.id).field("counters", pool.index_of(advice::text_for(recipe.counters, profiled)));
  });
  json.end_object();
}

}  // namespace

DeviceAdvice advice_on_device(const PreparedRun& shown, const Trace& whole, const Catalog& catalog,
                              const Device& device, const std::vector<Kernel>* supposed, std::size_t tuned_kernels) {
  const advice::WholeRun ported(shown, &device, supposed);
  DeviceAdvice result{.tuned_kernels = tuned_kernels, .risks = page_risks(shown, whole, ported)};
  const auto add = [&](std::size_t kernel, advice::Chain chain, std::string bottleneck) {
    if (!ported.starts()[kernel].time_s) return;
    const std::string_view no_step = advice::no_step_sentence(shown.trace().kernels[kernel], chain);
    result.chains[kernel] = {std::move(chain), std::move(bottleneck), no_step};
  };
  if (supposed == nullptr) {
    advice::Advice advised = advice::advise(shown, catalog, &device, {.top = tuned_kernels});
    result.profiled_vendor = advised.profiled_vendor;
    for (advice::KernelAdvice& kernel : advised.kernels)
      add(kernel.kernel, std::move(kernel.chain), std::move(kernel.bottleneck.sentence));
    return result;
  }
  for (const std::size_t i : ported.longest(tuned_kernels)) {
    advice::Chain chain =
        ported.with_tuner(i, [&](const advice::Tuner& tuner) { return chain_from(ported.starts()[i], tuner, {}); });
    add(i, std::move(chain), "");
  }
  // `port` does not name the steps that a profile cannot judge.
  for (auto& [kernel, page_chain] : result.chains) page_chain.chain.undecided.clear();
  return result;
}

std::size_t SentencePool::index_of(std::string_view sentence) {
  const auto [entry, is_new] = indices_.emplace(sentence, sentences_.size());
  if (is_new) sentences_.emplace_back(sentence);
  return entry->second;
}

void write_page_advice(JsonWriter& json, const DeviceAdvice& advice, Vendor vendor, SentencePool& pool) {
  json.field("tuned_kernels", advice.tuned_kernels).key("chains").begin_object();
  for (const auto& [kernel, chain] : advice.chains)
    write_page_chain(json.key(std::to_string(kernel)), chain, vendor, advice.profiled_vendor, pool);
  json.end_object().objects("risks", advice.risks, [&](const advice::Risk& risk) {
    json.field("kernel", risk.kernel).field("severity", name_of(risk.severity)).field("kind", risk.kind);
    json.field("text", pool.index_of(risk.text));
  });
}

}  // namespace portent
