#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sim/prepared_run.hpp"

namespace portent {

/// A prediction with its 80% interval. Low and high are absent for models that give none.
struct Range {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
};

/// `spread` is as in Estimate.
Range range_around(double value, std::optional<double> spread);

/// Adds `weight` times `part`; the sum is unknown once a part is. The ends add as they are, as if all parts erred
/// together: kernels of one program do, and for applications it is the cautious case.
void add_weighted(std::optional<Range>& sum, const std::optional<Range>& part, double weight = 1);

/// Totals over a kernel's launches.
struct KernelPrediction {
  Estimate launch;
  std::optional<Range> time_s;  ///< Absent where `launch.failure` says why.
  std::optional<Range> energy_j;
  std::optional<Explanation> explanation;
  bool is_unmeasured = false;        ///< The profile has neither its time nor its work, so the totals leave it out.
  std::optional<double> baseline_s;  ///< What its speed-up is over: the measured time, unless the work is scaled.
};

/// The measured kernels that have no time on a GPU.
struct MissingKernels {
  std::size_t count = 0;
  std::size_t first = 0;  ///< Index in the trace.
  std::string reason;     ///< Of the first.
  bool first_cannot_launch = false;
  bool any_cannot_launch = false;
};

struct DevicePrediction {
  Device device;
  std::vector<KernelPrediction> kernels;  ///< As in the trace, unless only some were asked for.
  std::optional<Range> time_s;            ///< Of all kernels; absent if a measured one has none.
  std::optional<Range> energy_j;
  std::optional<double> speedup;               ///< Over the measured kernel time.
  std::optional<Resource> bound;               ///< Of most of the time.
  std::optional<ApplicationTime> application;  ///< Where the trace has a timeline.
  std::optional<Range> wall_s;
  std::vector<std::string> warnings;
  Quantity memory_bytes;  ///< As Trace::peak_memory_bytes, after any change to the kernels.
  /// The share of the kernel time whose kind of work has been checked on this architecture, and its mean error there.
  /// Absent for models that do not say.
  std::optional<double> checked_share;
  std::optional<double> checked_error;
  /// Of all kernels, if the grids that seem to follow the reference's SMs follow this GPU's.
  std::optional<double> regridded_time_s;
  /// The share of the kernel time that each kernel's busiest unit would need at its ceiling.
  std::optional<double> efficiency;
  std::optional<MissingKernels> missing;
};

struct Prediction {
  std::string model;
  std::optional<Device> reference;
  std::optional<double> reference_time_s;  ///< Measured, of all kernels.
  std::optional<double> reference_wall_s;
  std::vector<DevicePrediction> devices;  ///< In the order asked.
  std::vector<std::string> notes;         ///< What was inferred, and which counters would narrow the intervals.
  std::optional<double> baseline_wall_s;  ///< What speed-ups of the wall time are over.
  std::optional<double> tokens;           ///< That the run makes, where the user says so.
};

struct PredictOptions {
  std::string model = "replay";
  const Constants* constants = nullptr;  ///< The built-in ones if null.
  bool explain = false;
  bool keep_placements = false;
  /// What-if: a changed kernel for each of the trace's, as in Question::changed.
  const std::vector<Kernel>* changed = nullptr;
  double host_factor = 1;  ///< On the host's time, for another CPU.
};

/// With the run's constants, not those of the options. Throws Error if the trace holds nothing that the model can use.
Prediction predict_run(const PreparedRun& run, const std::vector<Device>& targets, const PredictOptions& options = {});

/// The same totals, but each device lists only the kernels with these distinct indices in the trace, in this order, and
/// only those are explained. The others take next to no memory.
Prediction predict_run_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                               const std::vector<std::size_t>& kept, const PredictOptions& options = {});

}  // namespace portent
