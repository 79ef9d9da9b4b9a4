#include "emulate/gpu/gemm.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <Eigen/Core>
#include <atomic>
#include <cstring>

#include "traces/ptx/instructions/matrix/tile.hpp"

namespace portent::emulation {
namespace {

/// The side of the part of the result that one thread computes at a time.
constexpr std::int64_t panel = 512;

/// One matrix of a batch, with its rows and columns as the product sees them.
struct Matrix {
  const GemmOperand& operand;
  const ptx::Buffer& buffer;
  std::uint64_t address;

  std::byte* at(std::int64_t row, std::int64_t column) const {
    const std::int64_t element =
        operand.is_transposed ? row * operand.leading + column : column * operand.leading + row;
    return buffer.memory + (address - buffer.address) + element * operand.type.bytes();
  }
  Eigen::MatrixXd part(std::int64_t row, std::int64_t rows, std::int64_t column, std::int64_t columns) const {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&](Eigen::Index i, Eigen::Index j) {
      return number_at(at(row + i, column + j), operand.type);
    });
  }
};

Matrix matrix_of(const Gpu& gpu, const Gemm& gemm, const GemmOperand& operand, std::int64_t index, std::int64_t rows,
                 std::int64_t columns) {
  std::uint64_t address = address_of(operand.start) + index * operand.stride * operand.type.bytes();
  if (gemm.has_tables) {
    require(gpu.memory.find(address_of(operand.start), gemm.batch * sizeof address) != nullptr);
    std::memcpy(&address, static_cast<const std::byte*>(operand.start) + index * sizeof address, sizeof address);
  }
  if (operand.is_transposed) std::swap(rows, columns);
  require(operand.leading >= rows);
  const ptx::Buffer* const buffer = gpu.memory.find(
      address, rows * columns == 0 ? 0 : ((columns - 1) * operand.leading + rows) * operand.type.bytes());
  require(buffer != nullptr);
  return {operand, *buffer, address};
}

void compute_panel(const Gemm& gemm, const std::array<Matrix, 3>& matrices, std::int64_t row, std::int64_t column,
                   double alpha, double beta) {
  const auto& [a, b, c] = matrices;
  const std::int64_t rows = std::min(panel, gemm.m - row);
  const std::int64_t columns = std::min(panel, gemm.n - column);
  // With a beta of 0 the result may hold anything, NaN too.
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(rows, columns);
  if (beta != 0) sums = beta * c.part(row, rows, column, columns);
  for (std::int64_t k = 0; k < gemm.k; k += panel) {
    const std::int64_t depth = std::min(panel, gemm.k - k);
    sums.noalias() += alpha * a.part(row, rows, k, depth) * b.part(k, depth, column, columns);
  }
  for (std::int64_t j = 0; j < columns; ++j) {
    for (std::int64_t i = 0; i < rows; ++i) {
      const std::uint64_t bits = ptx::bits_of_value(sums(i, j), gemm.c.type);
      std::memcpy(c.at(row + i, column + j), &bits, gemm.c.type.bytes());
    }
  }
}

/// False if the budget ends first.
bool compute(Gpu& gpu, const Gemm& gemm, const std::vector<std::array<Matrix, 3>>& batch, double alpha, double beta) {
  const Budget::Clock::time_point start = Budget::Clock::now();
  const Budget::Clock::time_point deadline = gpu.budget.deadline();
  const std::int64_t down = (gemm.m + panel - 1) / panel;
  const std::int64_t panels = down * ((gemm.n + panel - 1) / panel);
  std::atomic<bool> is_whole = true;
  tbb::parallel_for(std::int64_t{0}, panels * gemm.batch, [&](std::int64_t i) {
    if (Budget::Clock::now() > deadline) is_whole = false;
    if (is_whole) compute_panel(gemm, batch[i / panels], i % down * panel, i % panels / down * panel, alpha, beta);
  });
  gpu.budget.charge_since(start);
  return is_whole;
}

/// A trace has the rows of a framework's product as m, and those are cuBLAS's columns.
Kernel kernel_of(const Gemm& gemm) {
  const bool is_single = gemm.a.type == ptx::f32_type && !gemm.allows_tf32;
  const auto size = [](std::int64_t value) { return Quantity::measured(static_cast<double>(value)); };
  const Precision precision = is_single ? Precision::fp32 : ptx::precision_of(gemm.a.type);
  return {.name = fmt::format("cuBLAS {} GEMM {} x {} x {}{}", name_of(precision), gemm.m, gemm.n, gemm.k,
                              gemm.batch > 1 ? fmt::format(", {} at once", gemm.batch) : ""),
          .operation = Operation{.precision = precision,
                                 .m = size(gemm.n),
                                 .n = size(gemm.m),
                                 .k = size(gemm.k),
                                 .batch = size(gemm.batch),
                                 .library = "cuBLAS"}};
}

}  // namespace

double number_at(const void* place, const ptx::Type& type) {
  if (type == ptx::f32_type) return *static_cast<const float*>(place);
  std::uint64_t bits = 0;
  std::memcpy(&bits, place, type.bytes());
  return ptx::value_of_bits(bits, type);
}

void run_gemm(Gpu& gpu, Stream& stream, const Gemm& gemm, double alpha, double beta) {
  require(std::min({gemm.m, gemm.n, gemm.k, gemm.batch}) >= 0);
  if (gemm.m * gemm.n * gemm.batch == 0) return;
  std::vector<std::array<Matrix, 3>> batch;
  batch.reserve(gemm.batch);
  for (std::int64_t i = 0; i < gemm.batch; ++i) {
    batch.push_back({matrix_of(gpu, gemm, gemm.a, i, gemm.m, gemm.k), matrix_of(gpu, gemm, gemm.b, i, gemm.k, gemm.n),
                     matrix_of(gpu, gemm, gemm.c, i, gemm.m, gemm.n)});
  }
  const Kernel kernel = kernel_of(gemm);
  const bool is_whole = compute(gpu, gemm, batch, alpha, beta);
  if (!is_whole) gpu.budget.exceed(kernel.name);
  for (const auto& [a, b, c] : batch)
    gpu.memory.note_write(c.buffer, !is_whole || DeviceMemory::is_stale(a.buffer) || DeviceMemory::is_stale(b.buffer));
  if (gemm.k == 0) return;

  const auto [traced, is_new] = gpu.history.library_calls.try_emplace(kernel.name);
  if (is_new) traced->second = gpu.trace(kernel);
  const auto touch = [&](const Matrix& matrix, std::int64_t elements) {
    return Touch{matrix.buffer.address, static_cast<double>(elements * gemm.batch * matrix.operand.type.bytes())};
  };
  const auto& [a, b, c] = batch.front();
  gpu.memory.touch({touch(a, gemm.m * gemm.k), touch(b, gemm.k * gemm.n), touch(c, gemm.m * gemm.n)});
  gpu.add_launch(stream, traced->second, {});
}

}  // namespace portent::emulation
