#include "backends/reference/numbers.h"

#include <algorithm>
#include <utility>

namespace gannet::reference {
namespace {

template <class T>
T floor_remainder(T remainder, T divisor) {
  return remainder != 0 && (remainder < T{0}) != (divisor < T{0}) ? remainder + divisor : remainder;
}

/// Arithmetic goes through unsigned numbers, which wrap.
template <class T>
T combine_integers(Binary::Kind kind, T a, T b) {
  using enum Binary::Kind;
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (kind) {
    case Add: return x + y;
    case Sub: return x - y;
    case Mul: return x * y;
    case Prelu: return std::cmp_less(a, 0) ? x * y : x;
    case SquaredDifference: return (x - y) * (x - y);
    case Max: return std::max(a, b);
    case Min: return std::min(a, b);
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ShiftLeft: return y < 64 ? x << y : 0;
    case ShiftRight: return y < 64 ? a >> y : a >> 63 >> 1;
    case Pow: {
      if (std::cmp_less(b, 0) && x != 1 && x + 1 != 0) return 0;
      std::uint64_t power = 1;
      for (std::uint64_t base = x, rest = y; rest != 0; base *= base, rest /= 2)
        power *= rest % 2 != 0 ? base : 1;
      return power;
    }
    default: break;
  }
  require(b != 0, "division by zero");
  const bool negates = std::cmp_equal(b, -1);
  const T remainder = negates ? 0 : a % b;
  if (kind == Remainder) return remainder;
  if (kind == FloorMod) return floor_remainder(remainder, b);
  return negates ? static_cast<T>(0 - x)
                 : a / b - (kind == FloorDiv && floor_remainder(remainder, b) != remainder ? 1 : 0);
}

}  // namespace

double combine(Binary::Kind kind, double a, double b) {
  using enum Binary::Kind;
  switch (kind) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case FloorDiv: return std::floor(a / b);
    case FloorMod: return floor_remainder(std::fmod(a, b), b);
    case Remainder: return std::fmod(a, b);
    case Max: return a > b || std::isnan(a) ? a : b;
    case Min: return a < b || std::isnan(a) ? a : b;
    case Pow: return std::pow(a, b);
    case Atan2: return std::atan2(a, b);
    case SquaredDifference: return (a - b) * (a - b);
    default: return a >= 0 ? a : a * b;
  }
}

std::int64_t combine(Binary::Kind kind, std::int64_t a, std::int64_t b) {
  return combine_integers(kind, a, b);
}

std::uint64_t combine(Binary::Kind kind, std::uint64_t a, std::uint64_t b) {
  return combine_integers(kind, a, b);
}

}  // namespace gannet::reference
