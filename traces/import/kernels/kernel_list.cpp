#include "traces/import/kernels/kernel_list.hpp"

#include <fmt/format.h>

#include <bit>
#include <deque>
#include <memory_resource>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "traces/fields.hpp"
#include "traces/import/kernels/demangle.hpp"
#include "traces/import/kernels/launch_figures.hpp"

namespace portent {
namespace {

/// Bounds the search where many distinct launches look alike at first sight.
constexpr std::size_t most_candidates = 32;
constexpr std::int32_t no_listed_kernel = -1;

/// A Kernel takes 1.7 kB, most of it for figures that a profile lacks.
struct ListedKernel {
  std::size_t name = 0;
  std::int64_t launches = 0;
  LaunchShape shape;
  LaunchFigures figures;
  std::size_t rest = 0;  ///< Index of a Kernel with all its other members, which many share.
  std::int32_t earlier_alike = no_listed_kernel;
};

[[noreturn]] void refuse_past_limit(std::uint64_t limit, std::string_view what) {
  throw Error(fmt::format("the profile has more than the limit of {} {}", limit, what),
              "profile a shorter part of the program");
}

/// Equal for launches that can be equal.
std::size_t hash_of_launch(std::size_t name, const Kernel& kernel) {
  std::uint64_t hash = 0;
  // An odd multiplier spreads the sizes, and leaves room between them for the steps that are added.
  const auto mix = [&hash](std::uint64_t value) { hash = (std::rotl(hash, 23) ^ value) * 0x9E3779B97F4A7C15; };
  mix(name);
  for (const std::int64_t size : kernel.shape.grid.value_or(Dim3{})) mix(size);
  for (const std::int64_t size : kernel.shape.block.value_or(Dim3{})) mix(size);
  mix(std::bit_cast<std::uint64_t>(kernel.shape.shared_bytes.value_or(0)));
  if (kernel.operation) {
    for (const auto& field : operation_fields)
      mix(std::bit_cast<std::uint64_t>(((*kernel.operation).*field.member).value_or(0)));
  }
  return hash;
}

}  // namespace

std::string clean_kernel_name(std::string_view name) {
  name = trim(name);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return demangled(name);
}

struct KernelList::State {
  std::deque<ListedKernel> kernels;
  std::deque<Kernel> rests;
  /// Each name as written and as cleaned.
  std::deque<std::string> spellings;
  /// Freeing a million nodes one by one would take longer than reading them.
  std::pmr::monotonic_buffer_resource nodes;
  /// The index in `spellings` of the clean name, by any spelling.
  std::pmr::unordered_map<std::string_view, std::size_t> names{&nodes};
  /// The index in `kernels` of the newest, by the hash of a launch plus its size step.
  std::pmr::unordered_map<std::size_t, std::int32_t> alike{&nodes};
  LaunchFigures figures;  ///< Of the launch that is being added.
  std::uint64_t launches = 0;

  std::size_t add_spelling(const std::string& spelling, std::size_t clean) {
    names.emplace(spellings.emplace_back(spelling), clean);
    return clean;
  }

  std::size_t name_index(const std::string& written) {
    if (const auto found = names.find(written); found != names.end()) return found->second;
    const std::string clean = clean_kernel_name(written);
    if (clean == written) return add_spelling(written, spellings.size());
    const auto found = names.find(clean);
    return add_spelling(written, found != names.end() ? found->second : add_spelling(clean, spellings.size()));
  }

  std::optional<std::int32_t> find_equal(std::size_t key, std::size_t name, const Kernel& kernel) const {
    for (const std::size_t near : {key, key - 1, key + 1}) {
      const auto found = alike.find(near);
      std::int32_t index = found == alike.end() ? no_listed_kernel : found->second;
      for (std::size_t tried = 0; index != no_listed_kernel && tried < most_candidates; ++tried) {
        const ListedKernel& listed = kernels[index];
        if (listed.name == name && listed.figures.is_like(figures) && listed.shape == kernel.shape &&
            rests[listed.rest].operation == kernel.operation)
          return index;
        index = listed.earlier_alike;
      }
    }
    return std::nullopt;
  }

  std::size_t rest_index(Kernel rest) {
    rest.name.clear();
    rest.launches = 0;
    rest.shape = {};
    LaunchFigures().put_in(rest);
    if (rests.empty() || rests.back() != rest) rests.push_back(std::move(rest));
    return rests.size() - 1;
  }
};

KernelList::KernelList() : state_(std::make_unique<State>()) {}
KernelList::~KernelList() = default;

std::int32_t KernelList::add(const Kernel& kernel) {
  State& state = *state_;
  state.launches += static_cast<std::uint64_t>(kernel.launches);
  if (state.launches > limits::launches) refuse_past_limit(limits::launches, "launches");
  const std::size_t first_new_name = state.spellings.size();
  const std::size_t name = state.name_index(kernel.name);
  state.figures.take_from(kernel);
  const std::size_t key = hash_of_launch(name, kernel) + state.figures.size_step();
  if (const auto index = name < first_new_name ? state.find_equal(key, name, kernel) : std::nullopt) {
    ListedKernel& listed = state.kernels[*index];
    listed.launches += kernel.launches;
    listed.figures.fold(state.figures, static_cast<double>(kernel.launches) / static_cast<double>(listed.launches));
    return *index;
  }
  if (state.kernels.size() == limits::kernels) refuse_past_limit(limits::kernels, "distinct kernels");
  const auto index = static_cast<std::int32_t>(state.kernels.size());
  const std::int32_t earlier = std::exchange(state.alike.try_emplace(key, no_listed_kernel).first->second, index);
  state.kernels.push_back({name, kernel.launches, kernel.shape, state.figures, state.rest_index(kernel), earlier});
  return index;
}

std::vector<Kernel> KernelList::take() {
  const std::unique_ptr<State> taken = std::exchange(state_, std::make_unique<State>());
  const State& state = *taken;
  std::vector<Kernel> kernels;
  kernels.reserve(state.kernels.size());
  for (const ListedKernel& listed : state.kernels) {
    Kernel& kernel = kernels.emplace_back(state.rests[listed.rest]);
    kernel.name = state.spellings[listed.name];
    kernel.launches = listed.launches;
    kernel.shape = listed.shape;
    listed.figures.put_in(kernel);
  }
  return kernels;
}

}  // namespace portent
