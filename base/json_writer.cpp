#include "base/json_writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <utility>

#include "base/utf8.hpp"

namespace portent {
namespace {

void append_json_character(std::string& json, std::string_view character) {
  const auto last = static_cast<unsigned char>(character.back());
  const bool control = character.size() == 1 ? last < 0x20 || last == 0x7F : character[0] == '\xC2' && last < 0xA0;
  if (last == '\n') {
    json += "\\n";
  } else if (control) {
    json += fmt::format("\\u{:04x}", last);
  } else {
    if (last == '"' || last == '\\') json += '\\';
    json += character;
  }
}

bool is_plain_in_json(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && is_plain_in_json(text[plain])) ++plain;
    json += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const std::size_t size = utf8_character_size(text);
    append_json_character(json, size == 0 ? "\uFFFD" : text.substr(0, size));
    text.remove_prefix(size == 0 ? 1 : size);
  }
  json += '"';
}

}  // namespace

JsonWriter& JsonWriter::begin_object() { return open('{'); }
JsonWriter& JsonWriter::end_object() { return close('}'); }
JsonWriter& JsonWriter::begin_array() { return open('['); }
JsonWriter& JsonWriter::end_array() { return close(']'); }

JsonWriter& JsonWriter::key(std::string_view name) {
  begin_value();
  append_json_string(text_, name);
  text_ += indented_depth_ > 0 ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::null() { return raw("null"); }
JsonWriter& JsonWriter::value(bool flag) { return raw(flag ? "true" : "false"); }

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  fmt::memory_buffer digits;
  fmt::format_to(std::back_inserter(digits), "{}", number == 0 ? 0.0 : number);
  return raw({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::value(std::string_view text) {
  begin_value();
  append_json_string(text_, text);
  if (has_items_.empty()) text_ += '\n';
  return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  begin_value();
  text_ += json;
  if (has_items_.empty()) text_ += '\n';
  return *this;
}

std::string JsonWriter::take() { return std::exchange(text_, {}); }

void JsonWriter::begin_value() {
  if (std::exchange(after_key_, false) || has_items_.empty()) return;
  const bool follows_item = has_items_.back();
  has_items_.back() = true;
  if (follows_item) text_ += ',';
  if (std::cmp_less_equal(has_items_.size(), indented_depth_)) {
    text_.append(1, '\n').append(2 * has_items_.size(), ' ');
  } else if (follows_item && indented_depth_ > 0) {
    text_ += ' ';
  }
}

JsonWriter& JsonWriter::open(char bracket) {
  begin_value();
  text_ += bracket;
  has_items_.push_back(false);
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  const bool on_own_line = has_items_.back() && std::cmp_less_equal(has_items_.size(), indented_depth_);
  has_items_.pop_back();
  if (on_own_line) text_.append(1, '\n').append(2 * has_items_.size(), ' ');
  text_ += bracket;
  if (has_items_.empty()) text_ += '\n';
  return *this;
}

}  // namespace portent
