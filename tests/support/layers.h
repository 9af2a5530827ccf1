#pragma once

#include "support/draw.h"

namespace gannet::test {

/// Adds `op`, a Conv, TransposeConv or FullyConnected, with random weights of shape `filter`. The scales
/// mostly keep the results in range, and sometimes go to extremes.
Value add_weighted(Draw& draw, Network& network, const Op& op, Value input, const Shape& filter);

/// A window that a filter of this extent fits, whatever the image's size.
Window draw_window(Draw& draw, int filter_size, bool dilates);

}  // namespace gannet::test
