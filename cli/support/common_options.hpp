#pragma once

#include <string>
#include <vector>

#include "api/support/inputs.hpp"
#include "cli/command.hpp"
#include "cli/support/terminal.hpp"
#include "devices/catalog.hpp"
#include "report/table.hpp"
#include "traces/trace.hpp"

namespace portent {

/// The arguments that several commands share.
struct CommonArguments : studies::Inputs {
  std::string format = "table";
};

Option inputs_option(CommonArguments& arguments);
Option reference_option(CommonArguments& arguments);
Option also_option(CommonArguments& arguments);
Option range_option(CommonArguments& arguments);
Option catalog_option(CommonArguments& arguments);
Option device_option(CommonArguments& arguments);
Option constants_option(CommonArguments& arguments);
Option format_option(CommonArguments& arguments);

/// Imports the inputs as one run, showing progress on a terminal and the trace's notes as warnings.
Trace trace_of(const CommonArguments& arguments, const Catalog& catalog);
Format format_of(const CommonArguments& arguments);

}  // namespace portent
