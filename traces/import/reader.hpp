#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/source.hpp"
#include "traces/trace.hpp"

namespace portent {

/// By the mangled name. NVIDIA's tools demangle longer names than the C++ runtime does, as those of CUTLASS 3 are.
using DemangledNames = std::map<std::string, std::string>;

/// One input format. NAME_reader.cpp below traces/import/ defines `Reader NAME_reader()`, and the build registers it.
struct Reader {
  std::string_view name;  ///< For messages: "Nsight Compute details CSV".
  /// How surely a file that starts with `head` has this format: 0 not at all, 1 as a last resort, 2 by its header,
  /// 3 by a signature. The surest reader gets the file.
  int (*recognise)(std::string_view head);
  /// Throws Error. A side file that only describes the GPU gives a trace with no kernels.
  Trace (*read)(Source& source);
  /// For a format that has both spellings of its kernels' names: as `read`, and adds them to `names`.
  Trace (*read_with_names)(Source& source, DemangledNames& names) = nullptr;
};

/// The `read` of a reader that has `read_with_names`.
template <auto ReadWithNames>
Trace without_names(Source& source) {
  DemangledNames unused;
  return ReadWithNames(source, unused);
}

std::vector<Reader> registered_readers();

}  // namespace portent
