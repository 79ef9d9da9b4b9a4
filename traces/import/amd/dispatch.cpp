#include "traces/import/amd/dispatch.hpp"

#include <algorithm>

namespace portent::amd {

void set_times(Dispatch& dispatch, std::optional<std::int64_t> start_ns, std::optional<std::int64_t> end_ns) {
  constexpr std::int64_t day_ns = 86'400'000'000'000;  // Early rocprofv2 wrote an address in place of the end.
  const bool is_sound = start_ns >= 0 && end_ns > start_ns && *end_ns - *start_ns <= day_ns;
  dispatch.span = is_sound ? std::optional(Span{*start_ns, *end_ns}) : std::nullopt;
  dispatch.duration_s = is_sound ? Quantity::measured(static_cast<double>(*end_ns - *start_ns) * 1e-9) : Quantity();
}

void set_geometry(LaunchShape& shape, std::optional<Dim3> work_items, std::optional<Dim3> block) {
  const auto is_shape = [](const std::optional<Dim3>& sizes) { return sizes && std::ranges::min(*sizes) >= 1; };
  shape.block = is_shape(block) ? block : std::nullopt;
  shape.grid = shape.block && is_shape(work_items) ? work_items : std::nullopt;
  if (!shape.grid) return;
  for (std::size_t axis = 0; axis < shape.grid->size(); ++axis) {
    (*shape.grid)[axis] = ((*work_items)[axis] - 1) / (*block)[axis] + 1;
  }
}

Quantity wave_size_of(std::optional<double> written) {
  return written == 32.0 || written == 64.0 ? Quantity::measured(*written) : Quantity();
}

}  // namespace portent::amd
