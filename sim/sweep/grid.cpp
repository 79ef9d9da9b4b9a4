#include "sim/sweep/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "devices/figures.hpp"
#include "devices/overrides.hpp"
#include "devices/spec.hpp"

namespace portent::sweep {
namespace {

constexpr const char* axis_forms = "write KEY=FROM:TO:STEP or KEY=A,B,C, as in core_mhz=900:1500:50";

[[noreturn]] void refuse_axis(std::string_view text, std::string_view problem, const std::string& remedy = axis_forms) {
  throw Error(fmt::format("--vary {} {}", quote(text), problem), remedy);
}

[[noreturn]] void refuse_grid_size(double variants) {
  throw Error(fmt::format("the grid has {:.{}g} device variants, and the limit is {}", variants,
                          variants < 1e17 ? 17 : 3, most_variants),
              "use larger steps, narrower ranges or fewer devices");
}

std::vector<double> axis_numbers(std::string_view text, const std::vector<std::string_view>& parts, bool is_percent) {
  std::vector<double> numbers;
  numbers.reserve(parts.size());
  for (std::string_view part : parts) {
    part = trim(part);
    if (part.ends_with('%') != is_percent)
      refuse_axis(text, "mixes percentages and plain values", "put % on all or on none");
    const auto number = parse_number(part.substr(0, part.size() - (is_percent ? 1 : 0)));
    if (!number) refuse_axis(text, fmt::format("has {}, which is not a number", quote(part)));
    numbers.push_back(*number);
  }
  return numbers;
}

/// The power of ten that makes the numbers whole, or 0 if none up to a billion does.
double decimal_scale(double first, double step) {
  const auto is_whole = [](double x) { return std::abs(x - std::round(x)) <= 1e-13 * std::abs(x); };
  for (int digits = 0; digits <= 9; ++digits) {
    const double scale = std::pow(10.0, digits);
    if (is_whole(first * scale) && is_whole(step * scale)) return scale;
  }
  return 0;
}

void set_range(Axis& axis, std::string_view text, const std::vector<double>& numbers) {
  if (numbers.size() != 3) refuse_axis(text, "is not a range");
  const double from = numbers[0];
  const double to = numbers[1];
  const double step = numbers[2];
  if (to < from) refuse_axis(text, "is a reversed range, which is empty", "put the lower end first");
  if (step <= 0) refuse_axis(text, step == 0 ? "has a step of zero" : "has a negative step", "give a step above zero");
  const double count = std::floor((to - from) / step + 1e-6) + 1;
  if (count > static_cast<double>(most_variants)) refuse_grid_size(count);
  axis.count = std::llround(count);
  const double scale = decimal_scale(from, step);
  axis.per_one = scale > 0 ? scale : 1;
  axis.first = scale > 0 ? std::round(from * scale) : from;
  axis.step = scale > 0 ? std::round(step * scale) : step;
}

std::string stem_of(const Device& device, const std::vector<Axis>& axes) {
  const auto parts = split_spec(device.spec);
  std::string stem(parts.device);
  char separator = ':';
  for (const Override& kept : parts.overrides ? parse_overrides(*parts.overrides) : std::vector<Override>{}) {
    if (std::ranges::count(axes, kept.key, &Axis::key) > 0) continue;
    stem += fmt::format("{}{}={}", std::exchange(separator, ','), kept.key, kept.value);
  }
  return stem + separator;
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(equals + 1)).empty()) refuse_axis(text, "has no values");
  const std::string_view values = text.substr(equals + 1);
  Axis axis{.key = to_lower(trim(text.substr(0, equals))), .is_percent = values.find('%') != std::string_view::npos};
  axis.is_whole = counts_whole_things(known_figure(axis.key, "override key"));
  if (values.find(':') != std::string_view::npos) {
    if (values.find(',') != std::string_view::npos) refuse_axis(text, "mixes a range and a list");
    set_range(axis, text, axis_numbers(text, split(values, ':'), axis.is_percent));
    return axis;
  }
  axis.listed = axis_numbers(text, split(values, ','), axis.is_percent);
  axis.count = std::ssize(axis.listed);
  if (std::set(axis.listed.begin(), axis.listed.end()).size() < axis.listed.size()) {
    refuse_axis(text, "lists a value twice", "list each once, without thousands separators");
  }
  return axis;
}

std::int64_t Grid::stride(std::size_t axis) const {
  std::int64_t variants = 1;
  for (std::size_t later = axis + 1; later < axes.size(); ++later) variants *= axes[later].count;
  return variants;
}

std::int64_t Grid::variants_per_design() const {
  std::int64_t variants = 1;
  for (const Axis& axis : axes) variants *= is_setting(axis.key) ? axis.count : 1;
  return variants;
}

double Grid::value_at(std::size_t device, std::size_t axis, std::int64_t position) const {
  const Axis& along = axes[axis];
  const double value = along.listed.empty() ? (along.first + static_cast<double>(position) * along.step) / along.per_one
                                            : along.listed[position];
  if (!along.is_percent) return value;
  const double own = devices[device].own_values[axis];
  if (value == 100) return own;
  return along.is_whole ? std::round(own * value / 100) : std::round(own * value * 1e4) / 1e6;
}

std::vector<double> Grid::values_of(std::int64_t variant) const {
  std::vector<double> values;
  values.reserve(axes.size());
  for (std::size_t a = 0; a < axes.size(); ++a) values.push_back(value_at(device_of(variant), a, position(variant, a)));
  return values;
}

void Grid::append_overrides(const std::vector<double>& values, std::string& text) const {
  for (std::size_t a = 0; a < axes.size(); ++a) {
    fmt::format_to(std::back_inserter(text), "{}{}={}", a == 0 ? "" : ",", axes[a].key, values[a]);
  }
}

std::string Grid::spec_of(std::int64_t variant) const {
  const GridDevice& device = devices[device_of(variant)];
  if (axes.empty()) return device.spec;
  std::string spec = device.stem;
  append_overrides(values_of(variant), spec);
  return spec;
}

Grid make_grid(const std::vector<Device>& devices, std::vector<Axis> axes) {
  double per_device = 1;
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.key, &Axis::key) > 1) {
      throw Error(quote(axis.key) + " is varied twice", "give all its values in one --vary");
    }
    per_device *= static_cast<double>(axis.count);
  }
  const double variants = per_device * static_cast<double>(devices.size());
  if (variants > static_cast<double>(most_variants)) refuse_grid_size(variants);

  std::ranges::stable_partition(axes, [](const Axis& axis) { return !is_setting(axis.key); });
  Grid grid{.axes = std::move(axes), .variants_per_device = std::llround(per_device)};
  for (const Device& device : devices) {
    GridDevice& entry = grid.devices.emplace_back(GridDevice{device.spec, stem_of(device, grid.axes)});
    for (const Axis& axis : grid.axes) {
      entry.own_values.push_back(is_setting(axis.key) ? device.settings.*setting_member(axis.key)
                                                      : value_of(device, *find_figure(axis.key)).value_or(0));
    }
  }
  return grid;
}

}  // namespace portent::sweep
