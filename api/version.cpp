#include "api/version.hpp"

namespace portent {

std::string_view program_version() { return PORTENT_VERSION; }

}  // namespace portent
