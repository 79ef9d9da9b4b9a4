#include "traces/ptx/analyse/counts.hpp"

#include <algorithm>

namespace portent::ptx {

void add_counts(Counts& total, const Counts& part, double weight) {
  total.runs.resize(std::max(total.runs.size(), part.runs.size()));
  for (std::size_t i = 0; i < part.runs.size(); ++i) {
    for (const auto figure : {&Runs::warps, &Runs::lanes, &Runs::guarded_lanes, &Runs::rare_warps, &Runs::rare_lanes}) {
      total.runs[i].*figure += weight * part.runs[i].*figure;
    }
  }
  for (const auto traffic : {&Counts::loads, &Counts::stores, &Counts::atomics}) {
    for (const auto figure : {&Traffic::requests, &Traffic::sectors, &Traffic::used_bytes}) {
      total.*traffic.*figure += weight * part.*traffic.*figure;
    }
  }
  for (const auto figure :
       {&Counts::atomic_lanes, &Counts::unaddressed_bytes, &Counts::unaddressed_write_bytes, &Counts::announced_bytes,
        &Counts::shared_atomic_requests, &Counts::local_load_sectors, &Counts::local_store_sectors,
        &Counts::shared_requests, &Counts::shared_passes, &Counts::shared_conflicts}) {
    total.*figure += weight * part.*figure;
  }
  for (const Precision in : all_precisions) total.described_matrix_ops[in] += weight * part.described_matrix_ops[in];
  total.remarks.insert(part.remarks.begin(), part.remarks.end());
}

double Counts::total(double Runs::* figure) const {
  double sum = 0;
  for (const Runs& one : runs) sum += one.*figure;
  return sum;
}

}  // namespace portent::ptx
