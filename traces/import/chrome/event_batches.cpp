#include "traces/import/chrome/event_batches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "traces/import/chrome/loose_json.hpp"

namespace portent {
namespace {

constexpr std::size_t batch_bytes = std::size_t{256} << 10;
constexpr std::size_t parser_padding = 64;
constexpr std::string_view json_spaces = " \t\r\n";

/// Follows strings and brackets only; whether the rest is valid JSON is the parser's business.
class EventCutter {
 public:
  EventCutter(Source& source, const BatchParser& take) : source_(source), take_(take) {}

  TraceEnvelope run() {
    while (read_more()) {
      if (envelope_.empty()) scan();
      if (in_events_ && deliver_to_guessed_end()) continue;
      if (in_events_) deliver_up_to_last_start();
      scan();
      if (in_events_) deliver();
    }
    scan();
    if (in_events_) deliver();
    if (depth_ > 0) return {envelope_.empty() ? "{}" : envelope_ + (events_depth_ == 1 ? "]" : "]}"), true, losses()};
    return {envelope_ + text_, false, losses()};
  }

 private:
  std::vector<std::string> losses() const {
    std::vector<std::string> lines;
    if (depth_ > 0) lines.emplace_back("it is cut short; the events after the last whole one are lost");
    if (damaged_ == 0) return lines;
    lines.push_back(fmt::format("{} damaged event(s) are not valid JSON and were left out, the first near byte {}: {}",
                                damaged_, first_damage_.first, first_damage_.second));
    return lines;
  }

  bool read_more() {
    const std::size_t held = text_.size();
    if (held > limits::line_bytes) {
      throw Error({source_.name()},
                  fmt::format("one event, or the text around the events, is longer than the limit of {} MiB",
                              limits::line_bytes >> 20),
                  "check that this is a trace from export_chrome_trace()");
    }
    text_.resize(held + batch_bytes);
    text_.resize(held + source_.read(text_.data() + held, batch_bytes));
    return text_.size() > held;
  }

  /// The place of the quote that closes the string opened at `open`, or the end of the text.
  std::size_t closing_quote(std::size_t open) const {
    for (std::size_t at = text_.find('"', open + 1); at != std::string::npos; at = text_.find('"', at + 1)) {
      if ((at - text_.find_last_not_of('\\', at - 1)) % 2 == 1) return at;
    }
    return text_.size();
  }

  /// Stops where the events begin.
  void scan() {
    for (;; ++scanned_) {
      scanned_ += std::strcspn(text_.c_str() + scanned_, "\"{}[]");
      if (scanned_ == text_.size()) return;
      const char c = text_[scanned_];
      if (c == '"') {
        const std::size_t close = closing_quote(scanned_);
        if (close == text_.size()) return;
        scanned_ = close;
      } else if (c == '{' || c == '[') {
        if (opens_events(c)) return static_cast<void>(++scanned_);
      } else if (c != '\0') {
        close();
      }
    }
  }

  bool follows_events_key() const {
    std::string_view before = trim(std::string_view(text_).substr(0, scanned_));
    if (!before.ends_with(':')) return false;
    before.remove_suffix(1);
    return trim(before).ends_with("\"traceEvents\"");
  }

  bool opens_events(char bracket) {
    ++depth_;
    if (bracket != '[' || !envelope_.empty() || depth_ > 2 || (depth_ == 2 && !follows_events_key())) return false;
    envelope_ = trim(std::string_view(text_).substr(0, scanned_ + 1));
    drop_front(scanned_);
    events_depth_ = depth_;
    return in_events_ = true;
  }

  void close() {
    --depth_;
    if (!in_events_) return;
    if (depth_ == events_depth_) whole_events_ = scanned_ + 1;
    if (depth_ >= events_depth_) return;
    deliver();
    drop_front(scanned_);
    in_events_ = false;
  }

  /// What comes first in the text is the array's opening bracket or the comma after the last batch.
  bool offer_events(std::size_t begin, std::size_t end) {
    const std::size_t first = std::min(text_.find_first_of("[,", begin) + 1, end);
    batch_.reserve(end + 2 + parser_padding);
    return take_(batch_.assign("[").append(text_, first, end - first).append("]"));
  }

  void resume_at(std::size_t end_of_event) {
    scanned_ = end_of_event;
    depth_ = events_depth_;
    drop_front(scanned_);
  }

  /// One past the "}" of a "}, {" that ends at `brace`; 0 if there is none.
  std::size_t end_of_object_before(std::size_t brace) const {
    const std::size_t comma = brace == 0 ? 0 : text_.find_last_not_of(json_spaces, brace - 1);
    if (comma == std::string::npos || comma == 0 || text_[comma] != ',') return 0;
    const std::size_t last = text_.find_last_not_of(json_spaces, comma - 1);
    return last != std::string::npos && text_[last] == '}' ? last + 1 : 0;
  }

  /// Scanning costs as much as parsing. The last "}, {" nearly always lies between two events, and the batch up to it
  /// is valid JSON only if it does.
  bool deliver_to_guessed_end() {
    for (auto brace = text_.rfind('{'); brace != std::string::npos && brace > 0; brace = text_.rfind('{', brace - 1)) {
      const std::size_t end = end_of_object_before(brace);
      if (end == 0) continue;
      if (!offer_events(0, end)) return false;
      resume_at(end);
      return true;
    }
    return false;
  }

  bool offer_batch_mended() {
    batch_ = strict_json_of(batch_);
    batch_.reserve(batch_.size() + parser_padding);
    return take_(batch_);
  }

  /// A stray quote in a name misleads the scan. But profilers start each event with its phase, so the events can be
  /// told apart without one, and only the damaged ones are lost.
  void deliver_up_to_last_start() {
    std::vector<std::size_t> ends;
    for (auto key = text_.find("\"ph\"", 1); key != std::string::npos; key = text_.find("\"ph\"", key + 1)) {
      const std::size_t brace = text_.find_last_not_of(json_spaces, key - 1);
      const std::size_t end = brace != std::string::npos && text_[brace] == '{' ? end_of_object_before(brace) : 0;
      if (end > 0) ends.push_back(end);
    }
    if (ends.empty()) return;
    if (!offer_events(0, ends.back()) && !offer_batch_mended()) {
      for (std::size_t i = 0; i < ends.size(); ++i) deliver_or_count(i == 0 ? 0 : ends[i - 1], ends[i]);
    }
    resume_at(ends.back());
  }

  void deliver_or_count(std::size_t begin, std::size_t end) {
    if (offer_events(begin, end) || offer_batch_mended()) return;
    if (damaged_++ == 0) first_damage_ = {dropped_ + begin, quote(trim(std::string_view(batch_).substr(1)))};
  }

  void deliver() {
    if (whole_events_ == 0) return;
    deliver_or_count(0, whole_events_);
    drop_front(whole_events_);
    whole_events_ = 0;
  }

  void drop_front(std::size_t bytes) {
    text_.erase(0, bytes);
    scanned_ -= bytes;
    dropped_ += bytes;
  }

  Source& source_;
  const BatchParser& take_;
  std::string text_;
  std::string batch_;
  std::string envelope_;
  std::size_t damaged_ = 0;
  std::pair<std::size_t, std::string> first_damage_;  ///< Its place and its text.
  std::size_t dropped_ = 0;
  std::size_t scanned_ = 0;
  std::size_t whole_events_ = 0;  ///< One past the last whole event in text_.
  std::int64_t depth_ = 0;
  std::int64_t events_depth_ = 0;
  bool in_events_ = false;
};

}  // namespace

TraceEnvelope read_event_batches(Source& source, const BatchParser& take) { return EventCutter(source, take).run(); }

}  // namespace portent
