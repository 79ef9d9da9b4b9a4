#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace portent::test {

/// A parsed JSON text, read by JSON pointer ("/devices/0/time_s"). Throws for bad JSON, a missing place or another
/// type.
class Json {
 public:
  explicit Json(const std::string& text);

  double number(std::string_view pointer) const;
  std::string text(std::string_view pointer) const;
  bool is_null(std::string_view pointer) const;
  /// Of an array.
  std::size_t size(std::string_view pointer) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace portent::test
