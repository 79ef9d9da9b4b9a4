#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// Builds JSON text in the order of the calls. Numbers read back exactly; unknown and non-finite ones are null.
/// Strings are valid UTF-8 with control characters escaped.
class JsonWriter {
 public:
  /// Containers nested deeper than `indented_depth` stay on one line; 0 writes everything on one.
  explicit JsonWriter(int indented_depth = 8) : indented_depth_(indented_depth) {}

  JsonWriter& begin_object();
  JsonWriter& end_object();
  JsonWriter& begin_array();
  JsonWriter& end_array();
  JsonWriter& key(std::string_view name);

  JsonWriter& null();
  JsonWriter& value(bool flag);
  JsonWriter& value(double number);
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  template <std::integral T>
  JsonWriter& value(T number) {
    return raw(std::to_string(number));
  }
  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  template <class T>
  JsonWriter& value(const std::vector<T>& items) {
    begin_array();
    for (const T& item : items) value(item);
    return end_array();
  }
  template <class T>
  JsonWriter& field(std::string_view name, const T& item) {
    return key(name).value(item);
  }
  /// A value that is JSON text already.
  JsonWriter& raw(std::string_view json);

  /// The text since the last take(), so that a long document can be streamed. A finished one ends in a newline.
  std::string take();

 private:
  void begin_value();
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string text_;
  std::vector<bool> has_items_;
  int indented_depth_;
  bool after_key_ = false;
};

}  // namespace portent
