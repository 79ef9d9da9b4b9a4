#include "cli/support/tuning_options.hpp"

namespace portent {

void add_tuning_options(CommonArguments& arguments, bool& keep_results, std::vector<Option>& options) {
  options.insert(options.end(),
                 {{"--keep-results", &keep_results, "Leave out the steps that change numerical results."},
                  also_option(arguments),
                  range_option(arguments),
                  format_option(arguments),
                  reference_option(arguments),
                  catalog_option(arguments),
                  constants_option(arguments)});
}

}  // namespace portent
