#pragma once

#include <functional>
#include <random>
#include <vector>

#include "gannet/gannet.h"

namespace gannet::test {

/// Seeded random sizes, types and tensors, with a taste for extremes.
class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  int integer(int low, int high) { return std::uniform_int_distribution{low, high}(random_); }

  bool one_in(int chances) { return integer(1, chances) == 1; }

  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[integer(0, static_cast<int>(options.size()) - 1)];
  }

  /// Uniform in the exponent.
  float scale(float low, float high);
  Shape shape(int rank, int largest);
  Activation activation();

  /// Int16 and 8 bits get `scale`, or else a random one. 8 bits get a random zero point too.
  TensorType type(DataType data_type, const Shape& shape = Shape::any(), float scale = 0);
  Tensor tensor(const TensorType& type);

  /// For 8-bit types. Half the time, most elements are near the zero point, as trained weights are.
  Tensor weights(const TensorType& type);
  std::vector<Tensor> inputs(const Network& network);

 private:
  std::mt19937 random_;
};

/// `count` times `GANNET_DRAWS`.
int scaled_count(int count);

/// Calls `body` once for each of that many seeds.
void for_each_draw(int count, const std::function<void(Draw&)>& body);

}  // namespace gannet::test
