#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "devices/catalog.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// One case as it ran on one GPU.
struct Measurement {
  std::string case_id;
  std::string group;  ///< The program that the case belongs to. Cross-validation leaves whole groups out.
  Kernel kernel;
  std::size_t gpu = 0;  ///< Index in Suite::devices: the GPU as the catalog has it.
  std::size_t as_run =
      0;  ///< Index in Suite::devices: the same at this row's clocks, which is all that a target lends.
};

/// A prediction to make, as indices in Suite::measurements.
struct Trial {
  std::size_t source = 0;
  std::size_t target = 0;
};

/// The same kernels measured on several GPUs, or at several clocks.
struct Suite {
  std::string name;
  std::vector<Device> devices;
  std::vector<Measurement> measurements;
  std::vector<Trial> trials;
  std::vector<std::string> notes;  ///< Cases that take part in no trial, and why.
};

/// Reads a folder with one metric table or export for each GPU. A case is predicted from each row that has counters or
/// an operation to its rows on the other GPUs or, where a table repeats it at other clocks, to those. Throws Error.
Suite load_suite(const std::string& folder, const Catalog& catalog);

}  // namespace portent
