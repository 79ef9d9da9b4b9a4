#pragma once

#include <algorithm>
#include <vector>

namespace portent {

/// A stable sort that costs one pass where the records are in order already, as a profiler's mostly are.
template <class Record, class Key>
void sort_unless_sorted(std::vector<Record>& records, Key key) {
  if (!std::ranges::is_sorted(records, {}, key)) std::ranges::stable_sort(records, {}, key);
}

}  // namespace portent
