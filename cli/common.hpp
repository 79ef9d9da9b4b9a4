#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "devices/catalog.hpp"
#include "report/table.hpp"
#include "sim/model.hpp"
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
};

Option inputs_option(CommonArguments& arguments);
Option reference_option(CommonArguments& arguments);
Option catalog_option(CommonArguments& arguments);
Option device_option(CommonArguments& arguments);
Option constants_option(CommonArguments& arguments);
Option format_option(CommonArguments& arguments);

/// The built-in catalog, the user's own folder and those of --catalog.
Catalog catalog_of(const CommonArguments& arguments);
/// Where `devices add` writes without --catalog, and which every command reads.
std::string user_catalog_dir();
/// Imports the inputs as one run, showing progress on a terminal and the trace's notes as warnings.
Trace trace_of(const CommonArguments& arguments, const Catalog& catalog);
/// The file of --constants, or the built-in ones.
std::shared_ptr<const Constants> constants_of(const CommonArguments& arguments);
Format format_of(const CommonArguments& arguments);

/// Colour only on a terminal, and never under NO_COLOR.
TextStyle output_style();
/// Writes a result to standard output. Throws Error for a full disk.
void print(std::string_view text);
/// Write one printable line to standard error.
void warn(std::string_view message);
void note(std::string_view message);
/// A line of progress with the time left, on a terminal only; a share of 1 clears it.
void show_progress(std::string_view task, double share);

}  // namespace portent
