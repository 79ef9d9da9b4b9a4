#include "cli/support/prediction_options.hpp"

namespace portent {

Option model_option(std::string& model) {
  Option option{
      .name = "--model", .target = &model, .help = "The performance model; replay by default.", .value_name = "NAME"};
  for (const Model& known : registered_models()) option.choices.emplace_back(known.name);
  return option;
}

Option assume_option(std::vector<std::string>& assumed) {
  return {"--assume", &assumed,
          "Predict as if a step of `portent advise` were taken (precision), a quantity of the work were scaled "
          "(dram=0.5, work=2, host=0.8), or library calls had other operands (precision=fp8, weights=fp4, "
          "kv-cache=fp8). Add @NAME "
          "for some kernels only.",
          "CHANGE"};
}

Option gpu_time_option(bool& is_gpu_time) {
  return {"--gpu-time", &is_gpu_time, "Count only the kernels' time, as if the host kept the GPU busy."};
}

}  // namespace portent
