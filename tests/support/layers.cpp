#include "support/layers.h"

#include <algorithm>
#include <cmath>

namespace gannet::test {

Value add_weighted(Draw& draw, Network& network, const Op& op, Value input, const Shape& filter) {
  const TensorType source = network.type(input);
  const bool has_bias = !draw.one_in(4);
  const float depth = std::sqrt(static_cast<float>(filter.count(1, filter.rank())));
  if (!source.is_quantized()) {
    const Tensor drawn = draw.tensor({DataType::Float32, filter});
    std::vector<float> weights;
    for (const float weight : drawn.as<float>()) weights.push_back(weight / depth);
    const Value bias = has_bias ? network.constant(draw.tensor({DataType::Float32, {filter[0]}})) : Value{};
    return network.add(op, {input, network.constant(Tensor::of(filter, weights)), bias});
  }

  const TensorType result = draw.type(source.data_type);
  const float usual = result.quantization.scale() / source.quantization.scale() / depth / 100;
  const bool extreme = draw.one_in(4);
  const auto draw_scale = [&] {
    return usual * (extreme && draw.one_in(3) ? draw.scale(1e-9F, 1e5F) : draw.scale(0.2F, 2));
  };
  const bool is_wide = source.data_type == DataType::Int16;
  TensorType weights = draw.type(source.data_type, filter, draw_scale());
  if (is_wide || draw.one_in(2)) {
    std::vector<float> scales(filter[0]);
    std::ranges::generate(scales, draw_scale);
    weights = {DataType::Int8, filter, Quantization::per_channel(scales, 0)};
  } else if (source.data_type == DataType::UInt8 && draw.one_in(2)) {
    weights.quantization.zero_points[0] = draw.integer(126, 129);
  }
  std::vector<std::int32_t> biases(filter[0]);
  for (std::int32_t& bias : biases)
    bias = extreme ? draw.integer(-(1 << 30), 1 << 30) >> draw.integer(0, 20) : draw.integer(-9999, 9999);
  std::vector<std::int64_t> wide_biases;
  for (const std::int64_t bias : biases) wide_biases.push_back(bias * 255);
  const Value bias = has_bias ? network.constant(is_wide ? Tensor::of({filter[0]}, wide_biases)
                                                         : Tensor::of({filter[0]}, biases))
                              : Value{};
  return network.add(op, {input, network.constant(draw.weights(weights)), bias}, result);
}

Window draw_window(Draw& draw, int filter_size, bool dilates) {
  Window window{.padding = draw.one_in(2) ? Padding::Same : Padding::Explicit};
  const int stride = draw.pick({1, 1, 2});
  for (int axis = 0; axis < Window::max_axes; ++axis) {
    window.strides[axis] = draw.one_in(6) ? draw.integer(1, 4) : stride;
    window.dilations[axis] = dilates && draw.one_in(6) ? draw.integer(2, 3) : 1;
    const int reach = (filter_size - 1) * window.dilations[axis];
    window.before[axis] = draw.integer(0, reach);
    window.after[axis] = draw.integer(reach - window.before[axis], reach);
  }
  return window;
}

}  // namespace gannet::test
