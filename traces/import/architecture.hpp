#pragma once

#include <string>

namespace portent {

/// The architecture ("sm_52") of the GPU of this name or id, by the built-in catalog; empty if that cannot tell. What
/// some counters mean depends on it.
std::string architecture_of_gpu(const std::string& name);

}  // namespace portent
