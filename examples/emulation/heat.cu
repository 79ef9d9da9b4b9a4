// Heat spreads from one edge of a plate, until it changes little. An example for `portent emulate`.

#include <cstdio>
#include <utility>
#include <vector>

constexpr int side = 2048;
constexpr int steps_between_checks = 10;
constexpr double tolerance = 1.0;

struct Plate {
  double* now;
  double* next;
};

__global__ void diffuse(Plate plate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
  const double* const cell = plate.now + y * side + x;
  plate.next[y * side + x] = 0.2 * (cell[0] + cell[-1] + cell[1] + cell[-side] + cell[side]);
}

__global__ void count_moving(Plate plate, int* moving) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int in_block = __syncthreads_count(fabs(plate.now[i] - plate.next[i]) > tolerance);
  if (threadIdx.x == 0) atomicAdd(moving, in_block);
}

int main() {
  std::vector<double> row(side, 100);
  const std::size_t row_bytes = side * sizeof(double);
  Plate plate{};
  for (double** copy : {&plate.now, &plate.next}) {
    cudaMalloc(copy, side * row_bytes);
    cudaMemset(*copy, 0, side * row_bytes);
    cudaMemcpy(*copy, row.data(), row_bytes, cudaMemcpyHostToDevice);
  }
  int* counter = nullptr;
  cudaMalloc(&counter, sizeof(int));

  int steps = 0;
  for (int moving = 1; moving > 0;) {
    for (int i = 0; i < steps_between_checks; ++i, ++steps) {
      diffuse<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(plate);
      std::swap(plate.now, plate.next);
    }
    cudaMemset(counter, 0, sizeof(int));
    count_moving<<<side * side / 256, 256>>>(plate, counter);
    if (cudaMemcpy(&moving, counter, sizeof(int), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  }
  cudaMemcpy(row.data(), plate.now + side, row_bytes, cudaMemcpyDeviceToHost);
  std::printf("settled after %d steps, at %.1f degrees beside the hot edge\n", steps, row[side / 2]);
}
