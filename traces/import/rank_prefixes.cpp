#include "traces/import/rank_prefixes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

/// " 7:", "[7]", "[rank7]:", "[1,7]<stdout>:" or "[job@1,7]<stderr>:" at the start of the line; empty if it has none.
std::string_view rank_tag(std::string_view line) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t none = std::string_view::npos;
  const auto is_word_end = [line](std::size_t at) { return at == line.size() || line[at] == ' '; };
  if (!line.starts_with('[')) {
    const std::size_t first = line.find_first_not_of(' ');
    const std::size_t colon = line.find_first_not_of(digits, first);
    return colon != none && colon > first && line[colon] == ':' && is_word_end(colon + 1) ? line.substr(0, colon + 1)
                                                                                          : "";
  }
  const std::size_t close = line.find_first_of("] ");
  if (close == none || line[close] != ']' || digits.find(line[close - 1]) == none) return {};
  for (const std::string_view end : {"]<stdout>:", "]<stderr>:", "]:"}) {
    if (line.substr(close).starts_with(end)) return line.substr(0, close + end.size());
  }
  return line.find_first_not_of(digits, 1) == close && is_word_end(close + 1) ? line.substr(0, close + 1) : "";
}

std::string_view after_rank_tag(std::string_view line, std::string_view tag) {
  line.remove_prefix(tag.size());
  // These two launchers write no space of their own.
  const bool is_spaced = !tag.ends_with("]:") && (!tag.ends_with(">:") || tag.find('@') != std::string_view::npos);
  return line.substr(!tag.empty() && is_spaced && line.starts_with(' ') ? 1 : 0);
}

/// The lines of each rank, in the order in which the ranks first wrote. A line without a tag stays with the one above.
class RankOutputs {
 public:
  void add(std::string_view line, std::string_view end) {
    const std::string_view tag = rank_tag(line);
    if (!tag.empty()) {
      auto found = ranks_.find(tag);
      if (found == ranks_.end()) found = ranks_.emplace(tag, ranks_.size()).first;
      current_ = found->second;
      texts_.resize(ranks_.size());
    }
    texts_[current_].append(after_rank_tag(line, tag)).append(end);
  }

  std::size_t ranks() const { return ranks_.size(); }

  std::string take() {
    std::string all = std::move(texts_[0]);
    for (std::size_t rank = 1; rank < texts_.size(); ++rank)
      all.append(all.ends_with('\n') ? "" : "\n").append(std::exchange(texts_[rank], {}));
    return all;
  }

 private:
  std::map<std::string, std::size_t, std::less<>> ranks_;
  std::vector<std::string> texts_{1};
  std::size_t current_ = 0;
};

}  // namespace

void remove_rank_prefixes(Source& source, std::string_view ahead, bool (*holds_results)(std::string_view)) {
  if (ahead.find('\0') != std::string_view::npos) return;
  RankOutputs tagged;
  for (const std::string_view line : split(ahead, ahead.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    if (!rank_tag(line).empty()) tagged.add(line, "\n");
  }
  if (tagged.ranks() == 0 || !holds_results(tagged.take())) return;

  RankOutputs outputs;
  std::uint64_t bytes = 0;
  const bool is_at_start = source.line() == 0;
  while (const std::optional<std::string_view> line = source.next_line()) {
    outputs.add(*line, source.line_was_ended() ? "\n" : "");
    bytes += line->size();
    if (bytes <= limits::whole_input_bytes) continue;
    throw Error({source.name()},
                fmt::format("output with a launcher's prefixes is larger than the limit of {} GiB",
                            (limits::whole_input_bytes + 1) >> 30),
                "have the profiler write a file for each rank");
  }
  const bool keeps_lines = is_at_start && outputs.ranks() == 1;
  source =
      Source::from_memory(keeps_lines ? source.name() : source.name() + " (its lines sorted by rank)", outputs.take());
}

}  // namespace portent
