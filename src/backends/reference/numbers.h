#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/require.h"
#include "gannet/ops/elementwise.h"

namespace gannet::reference {

/// A `Binary` on plain numbers. Floats are computed in double, which rounds the basic operations alike.
double combine(Binary::Kind kind, double a, double b);
std::int64_t combine(Binary::Kind kind, std::int64_t a, std::int64_t b);
std::uint64_t combine(Binary::Kind kind, std::uint64_t a, std::uint64_t b);

/// The type of the `combine` that serves `T`.
template <class T>
using Widest = std::conditional_t<std::is_floating_point_v<T>, double,
                                  std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

template <class T>
T combine_as(Binary::Kind kind, T a, T b) {
  return static_cast<T>(combine(kind, Widest<T>{a}, Widest<T>{b}));
}

}  // namespace gannet::reference
