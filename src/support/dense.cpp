#include "support/dense.hpp"

#include <cmath>

namespace tonewise {

Matrix zeros(std::size_t rows, std::size_t columns) { return Matrix(rows, std::vector<double>(columns)); }

Matrix inverse(Matrix matrix) {
  std::size_t const size = matrix.size();
  Matrix result = zeros(size, size);
  for (std::size_t i = 0; i < size; ++i) result[i][i] = 1;
  for (std::size_t column = 0; column < size; ++column) {
    for (std::size_t row = column + 1; row < size; ++row) {
      if (std::abs(matrix[row][column]) <= std::abs(matrix[column][column])) continue;
      matrix[row].swap(matrix[column]);
      result[row].swap(result[column]);
    }
    for (std::size_t row = 0; row < size; ++row) {
      double const factor = matrix[row][column] / matrix[column][column];
      for (std::size_t i = 0; i < size && row != column; ++i) {
        matrix[row][i] -= factor * matrix[column][i];
        result[row][i] -= factor * result[column][i];
      }
    }
  }
  for (std::size_t row = 0; row < size; ++row) {
    for (double& value : result[row]) value /= matrix[row][row];
  }
  return result;
}

std::vector<double> times(Matrix const& matrix, std::vector<double> const& vector) {
  std::vector<double> result;
  for (auto const& row : matrix) result.push_back(dot(row, vector));
  return result;
}

}  // namespace tonewise
