#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/json_writer.hpp"
#include "sim/advice/port/port.hpp"

namespace portent {

struct PageChain {
  advice::Chain chain;
  std::string bottleneck;    ///< May be empty.
  std::string_view no_step;  ///< Why there is none.
};

/// What `advise` and `port` say of the shown kernels on one GPU. Kernels go by their place among those.
struct DeviceAdvice {
  std::size_t tuned_kernels = 0;  ///< So many of the longest there have a chain.
  std::map<std::size_t, PageChain> chains;
  std::vector<advice::Risk> risks;
  Vendor profiled_vendor = Vendor::nvidia;
};

/// `shown` is the run of some kernels of `whole`. The chains are those of `advise`; with `supposed` kernels, which that
/// does not take, they are those of `port`.
DeviceAdvice advice_on_device(const PreparedRun& shown, const Trace& whole, const Catalog& catalog,
                              const Device& device, const std::vector<Kernel>* supposed, std::size_t tuned_kernels);

/// Sentences that many kernels and devices share are written once and named by their index.
class SentencePool {
 public:
  std::size_t index_of(std::string_view sentence);
  const std::vector<std::string>& sentences() const { return sentences_; }

 private:
  std::map<std::string, std::size_t> indices_;
  std::vector<std::string> sentences_;
};

/// The fields "tuned_kernels", "chains" and "risks".
void write_page_advice(JsonWriter& json, const DeviceAdvice& advice, Vendor vendor, SentencePool& pool);

}  // namespace portent
