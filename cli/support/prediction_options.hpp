#pragma once

#include <string>
#include <vector>

#include "cli/support/common_options.hpp"

namespace portent {

/// --model, with the registered models as its choices.
Option model_option(std::string& model);
Option assume_option(std::vector<std::string>& assumed);
Option gpu_time_option(bool& is_gpu_time);

}  // namespace portent
