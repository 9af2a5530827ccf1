#include "support/draw.h"

#include <gtest/gtest.h>

#include "core/quantization.h"
#include "core/type_switch.h"

namespace gannet::test {

float Draw::scale(float low, float high) {
  return std::exp(std::uniform_real_distribution{std::log(low), std::log(high)}(random_));
}

Shape Draw::shape(int rank, int largest) {
  Shape result;
  while (result.rank() < rank) result.push_back(integer(1, largest));
  return result;
}

Activation Draw::activation() {
  return pick<Activation>({{}, {}, Activation::relu(), Activation::relu6(), {-1, 1}, {1, 3}});
}

TensorType Draw::type(DataType data_type, const Shape& shape, float scale) {
  if (data_type == DataType::Int16)
    return {data_type, shape, {(scale > 0 ? scale : this->scale(0.01F, 0.2F)) / 256, 0}};
  if (!is_byte(data_type)) return {data_type, shape};
  const auto [min, max] = bounds_of(data_type);
  return {data_type,
          shape,
          {scale > 0 ? scale : this->scale(0.01F, 0.2F),
           pick({min, min, integer(min, max), integer(min, max), max})}};
}

Tensor Draw::tensor(const TensorType& type) {
  const bool extremes = one_in(8);
  return with_type(TypeList<float, Half, std::int8_t, std::uint8_t, std::int16_t, std::int32_t>{},
                   type.data_type, [&]<class T>() {
                     std::vector<T> elements(type.shape.count());
                     for (T& element : elements) {
                       if constexpr (std::is_integral_v<T>) {
                         const auto [min, max] =
                             sizeof(T) < 4 ? bounds_of(type.data_type) : Bounds{-5000, 5000};
                         element = static_cast<T>(extremes ? pick({min, max, max}) : integer(min, max));
                       } else {
                         element = T{std::uniform_real_distribution<float>{-2, 2}(random_)};
                       }
                     }
                     return Tensor::of(type.shape, elements, type.quantization);
                   });
}

Tensor Draw::weights(const TensorType& type) {
  if (one_in(2)) return tensor(type);
  const Bounds bounds = bounds_of(type.data_type);
  const int spread = integer(1, 64);
  const int lowest = pick({-spread, -spread, 0, spread});
  const int sign = pick({-1, 1});
  std::vector<std::byte> elements(type.shape.count());
  for (std::byte& element : elements) {
    element = static_cast<std::byte>(
        one_in(300) ? integer(bounds.min, bounds.max)
                    : bounds.clamp(type.quantization.zero_point() + sign * integer(lowest, spread)));
  }
  return {type, std::span<const std::byte>{elements}};
}

std::vector<Tensor> Draw::inputs(const Network& network) {
  std::vector<Tensor> tensors;
  for (const Port& port : network.graph().inputs) tensors.push_back(tensor(network.type(port.value)));
  return tensors;
}

int scaled_count(int count) {
  const char* factor = std::getenv("GANNET_DRAWS");  // NOLINT(concurrency-mt-unsafe)
  return static_cast<int>(std::ceil(count * (factor != nullptr ? std::stod(factor) : 1)));
}

void for_each_draw(int count, const std::function<void(Draw&)>& body) {
  const int seeds = scaled_count(count);
  for (int seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Draw draw(seed);
    body(draw);
  }
}

}  // namespace gannet::test
