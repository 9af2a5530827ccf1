#include "backends/reference/sigmoid.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gannet::reference {
namespace {

/// The logistic function of i / 24, with 16 fraction bits. Each knot is moved as those of a `Curve` are.
const std::array<std::int64_t, 256>& logistic_knots() {
  static const auto knots = [] {
    const auto exact = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
    std::array<std::int64_t, 256> table{};
    for (int i = 0; i < 255; ++i)
      table[i] = std::llround(exact(i) + (exact(i + 0.5) - (exact(i) + exact(i + 1)) / 2) / 2);
    table.back() = 65535;
    return table;
  }();
  return knots;
}

}  // namespace

Sigmoid::Sigmoid(float input_scale, bool is_tanh) : is_tanh_(is_tanh) {
  // Into units of 1 / (3 * 4096), by a multiplier of 15 bits.
  double factor = double{input_scale} * 3 * 4096;
  for (; factor <= 32767.0 / 2 && shift_ <= 30; ++shift_) factor *= 2;
  multiplier_ = static_cast<std::int64_t>(std::min(factor, 0x1p31));
}

std::int32_t Sigmoid::operator()(std::int32_t stored) const {
  const std::int64_t x = (stored * multiplier_ + (std::int64_t{1} << shift_) / 2) >> shift_;
  // tanh(x) = 2 logistic(2x) - 1, so its pieces are half as long.
  const int bits = is_tanh_ ? 8 : 9;
  const std::int64_t piece = std::abs(x) >> bits;
  const auto& knots = logistic_knots();
  std::int64_t upper = is_tanh_ ? 0xFFFF << 8 : 0x7FFF << 10;
  if (piece < 255)
    upper = (knots[piece] << bits) + std::abs(x) % (1 << bits) * (knots[piece + 1] - knots[piece]);
  if (is_tanh_)
    return static_cast<std::int32_t>((x >= 0 ? upper - (1 << 23) + 128 : (1 << 23) - upper + 127) >> 8);
  return static_cast<std::int32_t>((x >= 0 ? upper + 512 : (1 << 25) - upper + 511) >> 10);
}

}  // namespace gannet::reference
