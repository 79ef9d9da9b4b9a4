// A Thrust sort and a CUB scan, each checked against the host's.

#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

#include "check.cuh"

int main() {
  constexpr int count = 50000;
  std::vector<unsigned> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = i * 2654435761U;
  std::vector<unsigned> result(count);

  thrust::device_vector<unsigned> keys = values;
  thrust::sort(keys.begin(), keys.end());
  thrust::copy(keys.begin(), keys.end(), result.begin());
  std::sort(values.begin(), values.end());
  EXPECT(result == values);
  std::puts("sorted");

  thrust::device_vector<unsigned> sums(count);
  std::size_t bytes = 0;
  CALL(cub::DeviceScan::InclusiveSum(nullptr, bytes, keys.data().get(), sums.data().get(), count));
  thrust::device_vector<char> scratch(bytes);
  CALL(cub::DeviceScan::InclusiveSum(scratch.data().get(), bytes, keys.data().get(), sums.data().get(), count));
  thrust::copy(sums.begin(), sums.end(), result.begin());
  std::partial_sum(values.begin(), values.end(), values.begin());
  EXPECT(result == values);
  std::puts("scanned");
}
