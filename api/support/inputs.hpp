#pragma once

#include "api/prepare.hpp"
#include "api/requests.hpp"
#include "sim/advice/suppositions.hpp"

// From the inputs of a study to what the models take.

namespace portent {

/// Where `devices add` writes without --catalog, and which every study reads.
std::string user_catalog_dir();
/// The user's own folder and those of --catalog.
std::vector<std::string> catalog_paths(const studies::Inputs& inputs);
/// The built-in catalog and those.
Catalog catalog_of(const studies::Inputs& inputs);
/// The file of --constants, or the built-in ones.
Constants constants_of(const studies::Inputs& inputs);
/// Imports the inputs as one run. The trace's notes are warnings.
Trace trace_of(const studies::Inputs& inputs, const Catalog& catalog, const studies::Listener& listener);

/// A prepared run with what it refers to.
struct LoadedRun {
  LoadedRun(const studies::Inputs& inputs, const Catalog& catalog, const studies::Listener& listener,
            bool is_gpu_time = false);

  std::shared_ptr<const Constants> constants;
  std::shared_ptr<const Trace> trace;
  PreparedRun run;
};

/// Throws UsageError.
std::vector<advice::Supposition> suppositions_of(const std::vector<std::string>& assumed);
/// Before any work: throws if `output` cannot be written, or is a file that the inputs or `more_inputs` lead to,
/// such as a profile, a file in an input folder, a descriptor or the constants.
void check_output(const std::string& output, const studies::Inputs& inputs,
                  const std::vector<std::string>& more_inputs = {});
/// Throws UsageError if there is no input.
void require_inputs(const studies::Inputs& inputs);
/// Throws UsageError if --also is given and there are several programs that it could belong to.
void refuse_also_among(std::size_t programs, const studies::Inputs& inputs);

}  // namespace portent
