#include "traces/import/amd/recordings/json_sections.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "traces/import/chrome/loose_json.hpp"

namespace portent::amd {
namespace {

constexpr std::size_t section_batch_bytes = std::size_t{256} << 10;
constexpr std::size_t process_depth = 3;  // Within the document and its list of processes.
constexpr std::size_t longest_key = 64;

/// Follows strings and brackets only; whether the rest of a wanted list is valid JSON is the parser's business.
class SectionCutter {
 public:
  SectionCutter(Source& source, const std::function<void()>& begin_process, const SectionVisitors& visitors)
      : source_(source), begin_process_(begin_process), visitors_(visitors) {}

  bool run() {
    std::string buffer(section_batch_bytes, '\0');
    while (const std::size_t size = source_.read(buffer.data(), buffer.size())) {
      chunk_ = std::string_view(buffer).substr(0, size);
      for (at_ = kept_ = 0; at_ < size; ++at_) (in_string_ ? scan_string() : scan_structure());
      keep_up_to(size);
      chunk_start_ += size;
    }
    if (section_ != nullptr) {
      items_.resize(whole_items_);
      deliver();
    }
    return open_brackets_.empty();
  }

 private:
  void scan_string() {
    const char c = chunk_[at_];
    in_string_ = is_escaped_ || c != '"';
    is_escaped_ = !is_escaped_ && c == '\\';
    if (in_string_ && section_ == nullptr && last_string_.size() < longest_key) last_string_ += c;
  }

  void scan_structure() {
    const char c = chunk_[at_];
    if (c == '"') {
      in_string_ = true;
      last_string_.clear();
    } else if (c == '{' || c == '[') {
      open(c);
    } else if (c == '}' || c == ']') {
      close(c);
    } else if (c == ',' && section_ != nullptr && open_brackets_.size() == section_depth_) {
      end_item();
    }
  }

  void open(char bracket) {
    const std::size_t depth = open_brackets_.size();
    if (depth == limits::nesting)
      refuse(fmt::format("the JSON is nested deeper than the limit of {}", limits::nesting));
    open_brackets_ += bracket;
    if (section_ != nullptr) return;
    if (open_brackets_ == "{[{") begin_process_();
    if (depth == process_depth) group_ = last_string_;
    const bool is_in_process = open_brackets_ == "{[{[";
    if (!is_in_process && open_brackets_ != "{[{{[") return;
    const auto found = visitors_.find(is_in_process ? group_ : fmt::format("{}.{}", group_, last_string_));
    if (found == visitors_.end()) return;
    section_ = &*found;
    section_depth_ = depth + 1;
    start_batch();
  }

  void close(char bracket) {
    if (!open_brackets_.ends_with(bracket == '}' ? '{' : '[')) refuse(fmt::format("this '{}' closes nothing", bracket));
    open_brackets_.pop_back();
    if (section_ == nullptr || open_brackets_.size() >= section_depth_) return;
    keep_up_to(at_);
    deliver();
    section_ = nullptr;
  }

  void end_item() {
    keep_up_to(at_);
    whole_items_ = items_.size();
    if (whole_items_ < section_batch_bytes) return;
    deliver();
    start_batch();
  }

  void start_batch() {
    items_ = "[";
    whole_items_ = items_.size();
    kept_ = at_ + 1;
    batch_start_ = chunk_start_ + kept_;
  }

  void keep_up_to(std::size_t end) {
    if (section_ == nullptr) return;
    items_ += chunk_.substr(kept_, end - kept_);
    kept_ = end;
    if (items_.size() > limits::line_bytes)
      refuse(
          fmt::format("an item of {} is longer than the limit of {} MiB", section_->first, limits::line_bytes >> 20));
  }

  void deliver() {
    items_ += ']';
    // A ratio of counters may be written as NaN.
    const bool is_loose = items_.find("NaN") != std::string::npos || items_.find("Inf") != std::string::npos;
    Source batch =
        Source::from_memory(fmt::format("{} ({}, from byte {})", source_.name(), section_->first, batch_start_),
                            is_loose ? strict_json_of(items_) : std::move(items_));
    JsonValue::parse(batch).for_each_item(section_->second);
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error({source_.name()}, fmt::format("at byte {}, {}", chunk_start_ + at_, problem),
                "the file is damaged; export the profile again");
  }

  Source& source_;
  const std::function<void()>& begin_process_;
  const SectionVisitors& visitors_;

  std::string_view chunk_;
  std::size_t chunk_start_ = 0;  ///< In the input.
  std::size_t at_ = 0;           ///< In the chunk.
  std::string open_brackets_;
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::string last_string_;  ///< Before a bracket in an object, its key.
  std::string group_;        ///< The key within the process.

  const SectionVisitors::value_type* section_ = nullptr;  ///< The wanted list that is open.
  std::size_t section_depth_ = 0;
  std::string items_;
  std::size_t whole_items_ = 0;  ///< How much of items_ they fill.
  std::size_t kept_ = 0;         ///< The chunk is in items_ up to here.
  std::size_t batch_start_ = 0;  ///< In the input.
};

}  // namespace

bool read_json_sections(Source& source, const std::function<void()>& begin_process, const SectionVisitors& visitors) {
  return SectionCutter(source, begin_process, visitors).run();
}

}  // namespace portent::amd
