#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// Without the " (0)" that profilers add.
std::string_view without_device_number(std::string_view name);

/// The words of a GPU's name in lower case, without its maker, its brand and a profiler's device number.
std::vector<std::string> name_words(std::string_view name);

/// A name taken apart: "Tesla V100-PCIE-32GB (0)" is the model v100, the form pcie and 32 GiB.
struct GpuName {
  std::vector<std::string> words;  ///< Of the model.
  std::string model;               ///< Those words run together, so that "RTX3080" is "RTX 3080".
  std::string form;                ///< "sxm", "pcie" or empty.
  std::optional<double> memory_gib;
  std::optional<double> mig_slices;  ///< Of a MIG instance, "MIG 3g.20gb".
  std::optional<double> mig_memory_gib;
};

GpuName parse_gpu_name(std::string_view name);

/// How far apart two models are, judging by their names alone; nothing if they are not of one series.
std::optional<double> name_distance(const GpuName& a, const GpuName& b);

}  // namespace portent
