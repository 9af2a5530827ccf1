#pragma once

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// Whether broadcasting `shape` to `result` only repeats it whole, as with one number for each channel.
bool repeats_whole(const Shape& shape, const Shape& result);

/// How many copies of `period` elements reach the `wanted` length, in whole vectors if that is not much
/// longer.
Index copies_to_fill(Index wanted, Index period, Index element_size);

/// Fills `bytes` of `to` with copies of `period`.
void lay_side_by_side(std::span<const std::byte> period, std::byte* to, Index bytes);

/// Runs `kernel` over two inputs that broadcast, in runs that are as long as can be.
Task broadcast_task(const Site& site, const RunFunction& kernel);

}  // namespace gannet::cpu
