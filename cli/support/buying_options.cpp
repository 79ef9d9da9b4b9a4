#include "cli/support/buying_options.hpp"

#include "api/support/buying.hpp"

namespace portent {

std::vector<Option> buying_options(studies::Buying& arguments) {
  std::vector<Option> options{{"--prices", &arguments.prices,
                               "A spreadsheet of GPUs, each with a purchase price or a price per hour; CSV or .xlsx.",
                               "FILE"}};
  for (const procurement::AssumptionField& field : procurement::assumption_fields()) {
    options.push_back(
        {flag_of(field), &(arguments.figures.*field.member), std::string(field.help), std::string(field.value_name)});
  }
  options.push_back({"--vendor", &arguments.vendor, "Choose among this vendor's GPUs only.", "", vendor_choices});
  return options;
}

}  // namespace portent
