#pragma once

#include <algorithm>
#include <initializer_list>

#include "traces/quantity.hpp"

namespace portent {

/// Arithmetic on figures that may be unknown. A result is absent if an operand is. A sum of measured figures counts
/// as measured; a product or a quotient of figures is derived.

inline Quantity as_derived(Quantity figure) { return figure ? Quantity::derived(*figure) : figure; }

inline Quantity operator+(Quantity a, Quantity b) {
  if (!a || !b) return {};
  return a.is_derived() || b.is_derived() ? Quantity::derived(*a + *b) : Quantity::measured(*a + *b);
}

inline Quantity operator*(Quantity a, Quantity b) { return a && b ? Quantity::derived(*a * *b) : Quantity(); }

/// Absent for a divisor of 0.
inline Quantity operator/(Quantity a, Quantity b) {
  return a && b && *b != 0 ? Quantity::derived(*a / *b) : Quantity();
}

/// What `a` has beyond `b`; never negative.
inline Quantity excess(Quantity a, Quantity b) {
  return a && b ? Quantity::derived(std::max(0.0, *a - *b)) : Quantity();
}

inline Quantity first_known(std::initializer_list<Quantity> figures) {
  const auto* const found = std::ranges::find_if(figures, [](Quantity figure) { return static_cast<bool>(figure); });
  return found == figures.end() ? Quantity() : *found;
}

/// Gives `figure` the first known of `candidates`, unless it is known already.
inline void fill_in(Quantity& figure, std::initializer_list<Quantity> candidates) {
  if (!figure) figure = first_known(candidates);
}

/// The sum of the known parts: absent if there are none, and derived if some are missing.
inline Quantity sum_of_known(std::initializer_list<Quantity> parts) {
  Quantity sum;
  bool is_whole = true;
  for (const Quantity part : parts) {
    if (part) sum = sum ? sum + part : part;
    is_whole = is_whole && part;
  }
  return is_whole ? sum : as_derived(sum);
}

/// The larger of two figures, or the one that is known.
inline Quantity larger(Quantity a, Quantity b) { return !b || (a && *a >= *b) ? a : b; }

/// `figure`, or `limit` if that is known and lower.
inline Quantity at_most(Quantity figure, Quantity limit) {
  return figure && limit && *limit < *figure ? as_derived(limit) : figure;
}

/// Counters from different passes over a kernel can put a share above 1.
inline Quantity as_share(Quantity figure) { return at_most(figure, Quantity::derived(1)); }

/// Absent unless above 0, for figures where 0 stands for "not measured".
inline Quantity if_positive(Quantity figure) { return figure.value_or(0) > 0 ? figure : Quantity(); }

}  // namespace portent
