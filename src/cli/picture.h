#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/elements.h"

namespace gannet::cli {

/// real = (pixel - mean) / deviation. Each list is empty, has one number, or has one for each channel.
struct Normalization {
  std::vector<float> means;
  std::vector<float> deviations;
};

/// Decodes a picture, turns it upright, and fits it to an input of type `wanted`.
Reading fit_picture(std::span<const std::byte> file, const TensorType& wanted,
                    const Normalization& normalization);

}  // namespace gannet::cli
