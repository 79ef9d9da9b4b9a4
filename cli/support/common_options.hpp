#pragma once

#include <string>
#include <vector>

#include "api/prepare.hpp"
#include "cli/command.hpp"
#include "cli/support/terminal.hpp"
#include "devices/catalog.hpp"
#include "report/table.hpp"
#include "traces/trace.hpp"

namespace portent {

/// The arguments that several commands share.
struct CommonArguments {
  std::vector<std::string> inputs;
  std::string reference;
  std::vector<std::string> catalogs;
  std::vector<std::string> devices;
  std::string constants;
  std::string format = "table";
  std::vector<std::string> also;
  std::vector<std::string> ranges;
};

Option inputs_option(CommonArguments& arguments);
Option reference_option(CommonArguments& arguments);
Option also_option(CommonArguments& arguments);
Option range_option(CommonArguments& arguments);
Option catalog_option(CommonArguments& arguments);
Option device_option(CommonArguments& arguments);
Option constants_option(CommonArguments& arguments);
Option format_option(CommonArguments& arguments);

/// The user's own folder and those of --catalog.
std::vector<std::string> catalog_paths(const CommonArguments& arguments);
/// The built-in catalog and those.
Catalog catalog_of(const CommonArguments& arguments);
/// Where `devices add` writes without --catalog, and which every command reads.
std::string user_catalog_dir();
/// Imports the inputs as one run, showing progress on a terminal and the trace's notes as warnings.
Trace trace_of(const CommonArguments& arguments, const Catalog& catalog);
/// The inputs, and the files of --also.
std::vector<std::string> profile_files(const CommonArguments& arguments);
/// The file of --constants, or the built-in ones.
Constants constants_of(const CommonArguments& arguments);
Format format_of(const CommonArguments& arguments);

}  // namespace portent
