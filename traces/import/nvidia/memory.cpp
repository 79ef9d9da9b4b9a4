#include <algorithm>
#include <array>

#include "traces/import/nvidia/figures.hpp"

namespace portent::nv {
namespace {

/// A request for 32 consecutive words.
constexpr double sectors_per_line = 4;

Quantity requests_of(Quantity transactions, Quantity per_request) {
  return transactions.value_or(1) == 0 ? transactions : transactions / per_request;
}

/// nvprof's transactions are lines of up to four sectors before Maxwell. On Maxwell and Pascal, loads of words count
/// twice. In both cases the traffic that reached L2 is a bound, and the texture cache's own count is exact.
Quantity loaded_sectors(const Launch& launch) {
  const Quantity transactions = launch[load_transactions];
  if (launch[load_sectors] || !transactions) return launch[load_sectors];
  const Quantity from_l2 = first_known({launch[l2_read_sectors_of_l1], launch[l2_read_sectors]});
  if (launch.capability == 0 || launch.capability >= 70) return transactions;
  if (launch.capability < 50) return at_most(as_derived(transactions.scaled(sectors_per_line)), from_l2);
  const Quantity through_l1 = first_known({launch[texture_transactions], transactions.scaled(0.5)});
  return at_most(transactions, larger(through_l1, from_l2));
}

Quantity stored_sectors(const Launch& launch) {
  const Quantity transactions = launch[store_transactions];
  if (launch[store_sectors] || !transactions) return launch[store_sectors];
  if (launch.capability == 0 || launch.capability >= 50) return transactions;
  return at_most(as_derived(transactions.scaled(sectors_per_line)), launch[l2_write_sectors]);
}

/// An efficiency of 0 means that the kernel has no such access.
Quantity efficiency(const Launch& launch, Id share, Id bytes_per_sector) {
  const Quantity of_all_accesses =
      excess(launch[global_sectors], launch[excess_global_sectors]) / launch[global_sectors];
  return as_share(
      if_positive(first_known({launch[share], launch[bytes_per_sector].scaled(1 / sector_bytes), of_all_accesses})));
}

void fill_global_accesses(const Launch& launch, Work& work) {
  work.global_load_requests = first_known(
      {launch[load_requests], requests_of(launch[load_transactions], launch[load_transactions_per_request])});
  work.global_store_requests = first_known(
      {launch[store_requests], requests_of(launch[store_transactions], launch[store_transactions_per_request])});
  work.global_load_sectors = loaded_sectors(launch);
  work.global_store_sectors = stored_sectors(launch);
  work.load_efficiency = efficiency(launch, load_efficiency, load_bytes_per_sector);
  work.store_efficiency = efficiency(launch, store_efficiency, store_bytes_per_sector);

  const auto local_sectors = [&](Id sectors, Id requests) {
    return first_known({launch[sectors], as_derived(launch[requests].scaled(sectors_per_line))});
  };
  work.local_bytes = sum_of_known({local_sectors(local_load_sectors, local_load_requests),
                                   local_sectors(local_store_sectors, local_store_requests)})
                         .scaled(sector_bytes);
  const Quantity global =
      first_known({work.global_load_sectors + work.global_store_sectors, as_derived(launch[global_sectors])})
          .scaled(sector_bytes);
  work.l1_bytes = first_known(
      {launch[l1_bytes], launch[l1_sectors].scaled(sector_bytes), global + work.local_bytes, as_derived(global)});
  // Spills are a lower bound: the count leaves out a thread's own arrays.
  work.local_bytes = first_known(
      {work.local_bytes, as_derived(if_positive(launch[spill_requests]).scaled(sectors_per_line * sector_bytes))});
}

void fill_shared_accesses(const Launch& launch, Work& work) {
  const auto requests = [&](Id counted, Id passes, Id per_request) {
    return first_known({launch[counted], requests_of(launch[passes], launch[per_request])});
  };
  const Quantity plain = requests(shared_loads, shared_load_passes, shared_load_passes_per_request) +
                         requests(shared_stores, shared_store_passes, shared_store_passes_per_request);
  const double others = launch[shared_atomics].value_or(0) + launch[shared_matrix_loads].value_or(0);
  work.shared_requests = plain + Quantity::measured(others);
  work.shared_atomic_requests = launch[shared_atomics];

  const Quantity by_kind = sum_of_known({launch[shared_load_passes], launch[shared_store_passes]});
  // The total also counts passes that touch no shared memory, so it is above 0 in kernels that have none.
  const bool has_none = work.shared_requests.value_or(1) == 0 && by_kind.value_or(0) == 0;
  work.shared_transactions = has_none ? work.shared_requests : first_known({launch[shared_passes], by_kind});
  // The last overstates wide accesses, which take several passes without a conflict.
  work.shared_conflicts = first_known({launch[excess_shared_passes], launch[shared_conflicts],
                                       sum_of_known({launch[shared_load_conflicts], launch[shared_store_conflicts]}),
                                       excess(work.shared_transactions, work.shared_requests)});
}

void fill_dram_traffic(const Launch& launch, Quantity duration_s, Work& work) {
  work.dram_read_bytes = first_known(
      {launch[dram_read_bytes], launch[dram_read_sectors].scaled(sector_bytes), launch[dram_read_rate] * duration_s});
  work.dram_write_bytes = first_known({launch[dram_write_bytes], launch[dram_write_sectors].scaled(sector_bytes),
                                       launch[dram_write_rate] * duration_s});
  work.dram_bytes = first_known({launch[dram_bytes], launch[dram_sectors].scaled(sector_bytes),
                                 work.dram_read_bytes + work.dram_write_bytes, launch[dram_rate] * duration_s});
}

/// The GPUs of Jetson boards and the GB10 have no memory of their own, and no counters for it. What misses L2 on the
/// way to the system's memory is their traffic; on other GPUs that is only what crosses the host link.
void fill_system_traffic(const Launch& launch, Work& work) {
  constexpr std::array integrated{72, 87, 101, 110, 121};
  if (work.dram_bytes || std::ranges::count(integrated, launch.capability) == 0) return;
  const Quantity missed = as_derived(launch[system_miss_sectors].scaled(sector_bytes));
  fill_in(work.dram_read_bytes, {launch[system_read_sectors].scaled(sector_bytes)});
  fill_in(work.dram_write_bytes, {excess(missed, work.dram_read_bytes)});
  work.dram_bytes = first_known({work.dram_read_bytes + work.dram_write_bytes, missed});
}

/// Where L2 has two halves, its totals count what passes between them too: about as much as goes to and from DRAM.
Quantity without_traffic_within_l2(const Launch& launch, Quantity total, Quantity dram) {
  const bool has_halves = launch.capability == 80 || (launch.capability >= 90 && launch.capability < 110);
  if (!has_halves) return total;
  return first_known({excess(total, at_most(dram, total.scaled(0.5))), as_derived(total)});
}

void fill_l2_traffic(const Launch& launch, Work& work) {
  work.l2_write_bytes = first_known({launch[l1_to_l2_bytes], launch[l2_write_sectors_of_l1].scaled(sector_bytes),
                                     launch[l2_write_sectors].scaled(sector_bytes)});
  const Quantity read = first_known({launch[l1_from_l2_bytes], launch[l2_read_sectors_of_l1].scaled(sector_bytes)});
  const Quantity total = first_known({launch[l2_bytes], launch[l2_sectors].scaled(sector_bytes),
                                      (launch[l2_read_sectors] + launch[l2_write_sectors]).scaled(sector_bytes)});
  fill_in(work.l2_bytes, {launch[l2_sectors_of_l1].scaled(sector_bytes), read + work.l2_write_bytes,
                          without_traffic_within_l2(launch, total, work.dram_bytes)});
  work.l2_write_bytes = at_most(work.l2_write_bytes, work.l2_bytes);
}

}  // namespace

void fill_memory_work(const Launch& launch, Kernel& kernel) {
  fill_global_accesses(launch, kernel.work);
  fill_shared_accesses(launch, kernel.work);
  fill_dram_traffic(launch, kernel.observed.duration_s, kernel.work);
  fill_system_traffic(launch, kernel.work);
  fill_l2_traffic(launch, kernel.work);
}

}  // namespace portent::nv
