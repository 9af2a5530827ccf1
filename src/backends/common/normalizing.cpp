#include "backends/common/normalizing.h"

#include <bit>
#include <cmath>

namespace gannet {
namespace {

constexpr int distance_integer_bits = 5;
constexpr int distance_fraction_bits = 31 - distance_integer_bits;

const Curve& exponential_curve() {
  static const Curve curve{-10, 0, [](double x) { return std::exp(x); }};
  return curve;
}

}  // namespace

SoftmaxArithmetic::SoftmaxArithmetic(const Softmax& op, const TensorType& input)
    : multiplier_(std::min(std::ldexp(double{op.beta} * input.quantization.scale(), distance_fraction_bits),
                           0x1p31 - 1)),
      radius_(static_cast<std::int32_t>(
          std::ldexp((1 << distance_integer_bits) - 1, distance_fraction_bits - multiplier_.left_shift()))) {}

std::int32_t SoftmaxArithmetic::exponential(std::int32_t distance) const {
  return distance > radius_ ? 0 : exp_of_negative(multiplier_(-distance), distance_integer_bits);
}

std::int32_t SoftmaxArithmetic::exponent(std::int32_t distance) const {
  static_assert(log_fraction_bits == distance_fraction_bits - 4);
  return distance > radius_ ? std::numeric_limits<std::int32_t>::min() : multiplier_(-distance);
}

std::int32_t SoftmaxArithmetic::logarithm(std::int32_t distance, std::int32_t log_of_sum) const {
  return rounding_shift_right(saturate<std::int32_t>(std::int64_t{exponent(distance)} - log_of_sum),
                              log_fraction_bits);
}

Multiplier SoftmaxArithmetic::normalizer(std::int64_t sum) {
  // sum = (1 + fraction) * 2^octaves, with 19 fraction bits.
  const int octaves = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sum))) - 20;
  const std::int64_t mantissa = octaves <= 12 ? sum << (12 - octaves) : sum >> (octaves - 12);
  Multiplier normalizer;
  normalizer.mantissa = reciprocal_of_one_plus(wrap(mantissa - (std::int64_t{1} << 31)));
  normalizer.exponent = -(octaves + 31 - 8);
  return normalizer;
}

WideSoftmaxArithmetic::WideSoftmaxArithmetic(const Softmax& op, const TensorType& input)
    : to_curve(input.quantization.scale() * op.beta / (10.0 / 65535)), curve(exponential_curve()) {}

std::int32_t WideSoftmaxArithmetic::exponential(std::int32_t distance) const {
  return curve(saturate<std::int16_t>(std::int64_t{to_curve(-distance)} + 32767));
}

WideSoftmaxArithmetic::Share::Share(std::int64_t sum) {
  static const Curve reciprocal{0, 1, [](double x) { return 1 / (1 + x); }};
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sum)));
  const std::int64_t mantissa = ((sum << 17 >> (bits - 1)) + 1) / 2;
  factor = reciprocal(saturate<std::int16_t>(mantissa - 65536 - 32768));
  shift = std::min(bits - 2, 31);
}

UnitLength::UnitLength(std::int64_t sum_of_squares, DataType type)
    : spare_bits(type == DataType::UInt8 ? 7 : 0),
      multiplier(inverse_square_root(saturate<std::int32_t>(sum_of_squares))) {
  multiplier.exponent += 7 - spare_bits;
}

}  // namespace gannet
