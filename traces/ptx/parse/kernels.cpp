#include "traces/ptx/parse/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent::ptx {
namespace {

/// Whether `name` stands in `signature` as a whole word, followed by one of `endings`.
bool has_name_before(std::string_view signature, std::string_view name, std::string_view endings) {
  for (std::size_t at = signature.find(name); at != std::string_view::npos; at = signature.find(name, at + 1)) {
    const bool starts_word = at == 0 || signature[at - 1] == ' ' || signature[at - 1] == ':';
    const std::size_t end = at + name.size();
    if (starts_word && (end == signature.size() || endings.find(signature[end]) != std::string_view::npos)) return true;
  }
  return false;
}

/// 0 for the closest match, and 4 for none.
std::ptrdiff_t closeness(const Function& kernel, std::string_view name) {
  const std::string signature = clean_kernel_name(kernel.name);
  const std::array matches{
      kernel.name == name, has_name_before(signature, name, "("), has_name_before(signature, name, "<"),
      signature.find(name) != std::string::npos || kernel.name.find(name) != std::string_view::npos};
  return std::ranges::find(matches, true) - matches.begin();
}

std::string some_names(const std::vector<const Function*>& kernels) {
  std::vector<std::string> names(kernels.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = quote(clean_kernel_name(kernels[i]->name));
  return join_first(std::move(names), 5);
}

}  // namespace

std::vector<const Function*> kernels_of(const Module& module) {
  std::vector<const Function*> kernels;
  for (const Function& function : module.functions) {
    if (function.is_kernel && !function.scopes.empty()) kernels.push_back(&function);
  }
  if (kernels.empty()) {
    throw Error({module.file}, "there is no kernel (.entry) in this file",
                "give PTX or CUDA source with a __global__ function; a template must be instantiated");
  }
  return kernels;
}

const Function& find_kernel(const Module& module, std::string_view name) {
  const std::vector<const Function*> kernels = kernels_of(module);
  std::array<std::vector<const Function*>, 5> by_closeness;
  for (const Function* kernel : kernels) by_closeness[closeness(*kernel, name)].push_back(kernel);
  const std::vector<const Function*>& best =
      *std::ranges::find_if(by_closeness, [](const auto& some) { return !some.empty(); });
  if (&best == &by_closeness.back()) {
    throw Error({module.file}, fmt::format("there is no kernel {}, only {}", quote(name), some_names(kernels)),
                "leave --kernel out to list them");
  }
  if (best.size() > 1) {
    throw Error({module.file}, fmt::format("{} fits {} kernels: {}", quote(name), best.size(), some_names(best)),
                "give more of the name; leave --kernel out to list them");
  }
  return *best.front();
}

}  // namespace portent::ptx
