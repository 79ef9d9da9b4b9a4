#include "devices/descriptor/builtin_descriptors.hpp"

namespace portent {

std::vector<DeviceDescriptor> descriptors_of(std::span<const StoredDescriptor> stored) {
  const std::vector<Figure>& figures = all_figures();
  std::vector<DeviceDescriptor> descriptors;
  descriptors.reserve(stored.size());
  for (const StoredDescriptor& one : stored) {
    DeviceDescriptor& descriptor = descriptors.emplace_back();
    descriptor.where.file = one.file;
    for (std::size_t i = 0; i < one.texts.size(); ++i) descriptor.*descriptor_text_fields.at(i).second = one.texts[i];
    descriptor.tags.assign(one.tags.begin(), one.tags.end());
    descriptor.aliases.assign(one.aliases.begin(), one.aliases.end());
    descriptor.statements.reserve(one.statements.size());
    for (const auto& [figure, value, origin, source] : one.statements)
      descriptor.statements.push_back({&figures[figure], value, {origin, std::string(source)}});
  }
  return descriptors;
}

}  // namespace portent
