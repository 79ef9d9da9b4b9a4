// Jacobi's method on a sparse matrix behind a struct of pointers, with half of the rows in each of two streams. With
// an argument, the sweeps are captured as a graph.

#include <cmath>
#include <vector>

#include "check.cuh"

struct Matrix {
  const int* starts;
  const int* columns;
  const double* values;
};

constexpr int rows = 4096;
constexpr int pairs_of_sweeps = 20;

// The diagonal is 4, and each row has two more entries of -1: with a right-hand side of 2, the solution is 1.
__global__ void sweep(Matrix matrix, int first, const double* x, double* next) {
  const int row = first + blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 2;
  for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k) sum -= matrix.values[k] * x[matrix.columns[k]];
  next[row] = sum * 0.25;
}

template <class Value>
Value* upload(const std::vector<Value>& values) {
  Value* copy = nullptr;
  CALL(cudaMalloc(&copy, values.size() * sizeof(Value)));
  CALL(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return copy;
}

int main(int argc, char** /*argv*/) {
  std::vector<int> starts{0};
  std::vector<int> columns;
  for (int row = 0; row < rows; ++row) {
    columns.insert(columns.end(), {(row + 1) % rows, (row + rows / 2) % rows});
    starts.push_back(2 * row + 2);
  }
  std::vector<double> result(rows);
  const Matrix matrix{upload(starts), upload(columns), upload(std::vector<double>(2 * rows, -1))};
  double* const x[2] = {upload(result), upload(result)};

  cudaStream_t main_stream, side_stream;
  cudaEvent_t fork, join;
  for (cudaStream_t* stream : {&main_stream, &side_stream}) CALL(cudaStreamCreate(stream));
  for (cudaEvent_t* event : {&fork, &join}) CALL(cudaEventCreate(event));
  const auto sweep_twice = [&] {
    for (const int from : {0, 1}) {
      CALL(cudaEventRecord(fork, main_stream));
      CALL(cudaStreamWaitEvent(side_stream, fork));
      sweep<<<rows / 256, 128, 0, main_stream>>>(matrix, 0, x[from], x[1 - from]);
      sweep<<<rows / 256, 128, 0, side_stream>>>(matrix, rows / 2, x[from], x[1 - from]);
      CALL(cudaEventRecord(join, side_stream));
      CALL(cudaStreamWaitEvent(main_stream, join));
    }
  };
  if (argc > 1) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CALL(cudaStreamBeginCapture(main_stream, cudaStreamCaptureModeGlobal));
    sweep_twice();
    CALL(cudaStreamEndCapture(main_stream, &graph));
    CALL(cudaGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < pairs_of_sweeps; ++i) CALL(cudaGraphLaunch(runnable, main_stream));
  } else {
    for (int i = 0; i < pairs_of_sweeps; ++i) sweep_twice();
  }
  CALL(cudaStreamSynchronize(main_stream));
  CALL(cudaMemcpy(result.data(), x[0], rows * sizeof(double), cudaMemcpyDeviceToHost));
  for (const double value : result) EXPECT(value == 1 - std::ldexp(1, -2 * pairs_of_sweeps));
  std::puts("solved");
}
