#pragma once

#include <cstdint>
#include <optional>

namespace portent {

/// A figure that is measured, derived from other figures, or absent. Unknown is not zero.
class Quantity {
 public:
  Quantity() = default;
  static Quantity measured(double value) { return {value, State::measured}; }
  static Quantity derived(double value) { return {value, State::derived}; }

  explicit operator bool() const { return state_ != State::absent; }
  bool is_derived() const { return state_ == State::derived; }
  /// Only for a known quantity.
  double operator*() const { return value_; }
  double value_or(double fallback) const { return *this ? value_ : fallback; }
  std::optional<double> optional() const { return *this ? std::optional(value_) : std::nullopt; }
  /// Absent stays absent.
  Quantity scaled(double factor) const { return {value_ * factor, state_}; }

  bool operator==(const Quantity&) const = default;

 private:
  enum class State : std::uint8_t { absent, measured, derived };
  Quantity(double value, State state) : value_(value), state_(state) {}

  double value_ = 0;
  State state_ = State::absent;
};

}  // namespace portent
